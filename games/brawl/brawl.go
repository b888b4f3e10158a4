// Package brawl is a platformer seen from the side. Rag dolls run and jump about
// a workbench, and knock the stuffing out of each other with the toys on it.
//
// This file has the rules, item.go those of grabbing and throwing, and zap.go those
// of the ray. level.go builds the bench, bot.go plays, and web/ draws it.
package brawl

import (
	"embed"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

//go:embed *.go
var source embed.FS

// Game is brawl.
var Game = game.Define(game.Spec[State, Input]{
	Name:     "brawl",
	TickRate: second,
	Seats:    seats,
	Init:     start,
	Step:     step,
	Bot:      play,
	Show:     show,
	Standing: standing,
	Options:  options{Seconds: 150, Score: 20},
	Events:   []any{grabbed{}, thrown{}, bounced{}, hit{}, knockedOut{}, zapped{}},
	Source:   source,
})

// Lengths are in doll widths and times in ticks. Y points up.
const (
	second = 60
	seats  = 8
	items  = 8

	perSecond  = fixed.One / second
	gravity    = 42 * perSecond / second
	runSpeed   = 8 * perSecond
	groundGrip = runSpeed / 5 // the most that a doll's speed changes in a tick
	airGrip    = runSpeed / 8
	jumpSpeed  = 35 * perSecond / 2 // enough for the next shelf up
	fallSpeed  = 20 * perSecond
	harmless   = 6 * perSecond // an item that lands slower than this is spent
	hardBounce = 3 * perSecond // the least that is worth a sound

	grace      = 6 // how late a jump may be after an edge, or a press early
	fullHealth = 10
	ghostTime  = 3 * second / 2
	shieldTime = 2 * second
	finale     = 2 * second
)

// State is a match of brawl.
type State struct {
	Ledges [len(ledges)]ledge // never changes; it is here for the view to draw

	Bodies     [seats]physics.Body
	Dolls      [seats]Doll
	ItemBodies [items]physics.Body
	Items      [items]Item
	Trails     [seats]game.Trail // of the dolls' bodies

	Clock  uint16 // ticks left of the match
	Target uint8  // the score that wins
	Winner uint8  // the seat that reached it, plus one
}

// Doll is all that there is to a player besides the body.
type Doll struct {
	Hand   fixed.Vec // from the body's centre
	Pace   fixed.Num // the part of its speed that is from running
	Reel   fixed.Num // the part of its speed that is from being hit
	Facing int8      // -1 or 1
	Holds  uint8     // the item in the hand, plus one
	Ledge  uint8     // the one it last stood on

	// The keys that are down.
	Run, Aim int8
	Jump     bool

	// Ticks left.
	Footing   uint8 // in which it can jump; grace while it stands
	WantsJump uint8
	WantsItem uint8
	Ghost     uint8 // until it respawns
	Shield    uint8 // until it can be hit
	Charging  uint8 // until it can zap

	Health   uint8
	Attacker uint8 // the seat that last hit it, plus one
	Score    uint8
	Deaths   uint8
}

// Item is all that there is to a toy besides the body.
type Item struct {
	Kind    uint8 // its place in toys
	Holder  uint8 // a seat plus one, or zero for nobody
	Thrower uint8 // likewise; it hurts only while it has one
}

// Input is a stick and three buttons.
type Input struct {
	X    int8       `net:"-1..1"`
	Y    int8       `net:"-1..1"` // aims, 1 being up; -1 also drops through a shelf
	Jump bool       // the longer it is held, the higher
	Use  game.Press // grabs, or throws what is held
	Zap  game.Press
	Lag  game.Lag `net:"0..30"` // half a second
}

// options are what a queue can set. The match ends at whichever comes first.
type options struct {
	Seconds uint16 `net:"1..180"`
	Score   uint8  `net:"1..99"`
}

// The events that the view hears of.
type (
	grabbed struct{ Seat, Item uint8 }
	thrown  struct{ Seat, Item uint8 }
	bounced struct {
		Item  uint8
		At    fixed.Vec
		Speed fixed.Num
	}
	hit struct {
		Seat, By, Item uint8
		At             fixed.Vec
	}
	knockedOut struct {
		Seat, By uint8 // the same, for one who fell unaided
		Fell     bool
		At       fixed.Vec
	}
	zapped struct {
		Seat, Victim uint8 // the latter plus one, or zero for a miss
		From, To     fixed.Vec
	}
)

func start(m *game.Match, s *State) {
	o := game.Options[options](m)
	s.Ledges, s.Clock, s.Target = ledges, o.Seconds*second, o.Score
	for i, home := range homes {
		s.Items[i].Kind, s.ItemBodies[i] = home.kind, toys[home.kind].body
		s.ItemBodies[i].Pos = home.at
	}
}

func step(t *game.Tick[Input], s *State) {
	for seat := range t.Leaves() {
		leave(s, seat)
	}
	for seat := range t.Joins() {
		s.Bodies[seat] = dollBody(seat)
		respawn(s, seat)
	}
	for seat, in := range t.Inputs() {
		move(&s.Bodies[seat], &s.Dolls[seat], in)
		use(t, s, seat, in)
		zap(t, s, seat, in)
	}
	setLayers(s)
	world.Step(func(c physics.Contact) { collide(t, s, c) }, s.Bodies[:], s.ItemBodies[:])
	for seat := range t.Seats() {
		carry(s, seat)
	}
	referee(t, s)
	for seat := range s.Trails {
		s.Trails[seat].Keep(t, &s.Bodies[seat])
	}
}

// move runs and jumps. Nothing that another player does takes the keys away,
// not even a knock-out: news of it comes late, and would pull the doll back.
// For the same reason a hit moves a doll by a set, short way, whatever its keys.
func move(body *physics.Body, d *Doll, in Input) {
	grip := airGrip
	if d.Footing == grace {
		grip = groundGrip
	}
	d.Pace += (fixed.Num(in.X)*runSpeed - d.Pace).Clamp(-grip, grip)
	d.Reel = d.Reel * 3 / 4
	body.Vel.X = d.Pace + d.Reel
	if in.X != 0 {
		d.Facing = in.X
	}

	if in.Jump && !d.Jump {
		d.WantsJump = grace
	}
	if d.WantsJump > 0 && d.Footing > 0 {
		body.Vel.Y, d.WantsJump, d.Footing = jumpSpeed, 0, 0
	} else if !in.Jump && body.Vel.Y > 0 {
		body.Vel.Y -= 2 * gravity
	}
	body.Vel.Y = max(body.Vel.Y, -fallSpeed)

	d.Run, d.Aim, d.Jump = in.X, in.Y, in.Jump
	countDown(&d.WantsJump)
	countDown(&d.Footing)
}

// collide handles a contact. Dolls pass through each other and through spent
// items, so a doll meets only a ledge or an item that was thrown at it.
func collide(t *game.Tick[Input], s *State, c physics.Contact) {
	const dolls = 0 // the first group given to the world
	switch {
	case c.A.Group != dolls:
		bounce(t, s, c)
	case c.B.Group != physics.Level:
		strike(t, s, c.A.Index, c.B.Index, c.Point)
	case c.Normal.Y > fixed.Half && c.A.Body.Vel.Y <= gravity:
		s.Dolls[c.A.Index].Footing, s.Dolls[c.A.Index].Ledge = grace, uint8(c.B.Index)
	}
}

// strike lets a thrown item hurt a doll, once.
func strike(t *game.Tick[Input], s *State, seat, i int, at fixed.Vec) {
	d, body, item := &s.Dolls[seat], &s.Bodies[seat], &s.Items[i]
	if item.Thrower == 0 || d.Ghost > 0 {
		return // it has hit another in this tick, or the doll has been hit
	}
	toy, by := &toys[item.Kind], item.Thrower-1
	item.Thrower = 0
	d.Reel += toy.shove * fixed.Num(toward(body.Pos.X-at.X))
	game.Emit(t, hit{uint8(seat), by, uint8(i), at})
	hurt(t, s, seat, by, toy.damage)
}

func hurt(t *game.Tick[Input], s *State, seat int, by, damage uint8) {
	d := &s.Dolls[seat]
	if d.Attacker, d.Health = by+1, d.Health-min(d.Health, damage); d.Health == 0 {
		knockOut(t, s, seat)
	}
}

// knockOut makes a doll a ghost, and gives a point to whoever last hit it.
func knockOut(t *game.Tick[Input], s *State, seat int) {
	d, by := &s.Dolls[seat], uint8(seat)
	if d.Attacker != 0 && s.Winner == 0 {
		by = d.Attacker - 1
		if s.Dolls[by].Score++; s.Dolls[by].Score >= s.Target {
			s.Winner, s.Clock = by+1, min(s.Clock, finale)
		}
	}
	game.Emit(t, knockedOut{uint8(seat), by, d.Health > 0, s.Bodies[seat].Pos})
	letGo(s, seat)
	d.Health, d.Ghost, d.Deaths = 0, ghostTime, min(d.Deaths, 254)+1
}

// referee keeps the time, and brings back what is out.
func referee(t *game.Tick[Input], s *State) {
	for seat := range t.Seats() {
		d, fell := &s.Dolls[seat], s.Bodies[seat].Pos.Y < pit
		if fell && d.Ghost == 0 {
			knockOut(t, s, seat)
		}
		if fell || d.Ghost == 1 {
			respawn(s, seat)
		}
		countDown(&d.Ghost)
		countDown(&d.Shield)
		countDown(&d.Charging)
	}
	for i := range s.Items {
		if body := &s.ItemBodies[i]; body.Pos.Y < pit && s.Items[i].Holder == 0 {
			body.Teleport(homes[i].at)
			body.Vel, body.Spin, s.Items[i].Thrower = fixed.Vec{}, 0, 0
		}
	}
	if s.Clock--; s.Clock == 0 {
		t.End()
	}
}

func respawn(s *State, seat int) {
	d, body, spawn := &s.Dolls[seat], &s.Bodies[seat], spawns[seat]
	*d = Doll{
		Facing: 1, Ledge: spawn.ledge, Jump: d.Jump, Footing: grace,
		Health: fullHealth, Shield: shieldTime, Score: d.Score, Deaths: d.Deaths,
	}
	if spawn.x > 0 {
		d.Facing = -1
	}
	body.Teleport(fixed.V(fixed.Int(spawn.x), ledges[spawn.ledge].Top+dollHeight/2))
	body.Vel = fixed.Vec{}
}

// leave empties a seat, so that its next player is credited with nothing.
func leave(s *State, seat int) {
	letGo(s, seat)
	s.Bodies[seat], s.Dolls[seat], s.Trails[seat] = physics.Body{}, Doll{}, game.Trail{}
	for i := range s.Dolls {
		if s.Dolls[i].Attacker == uint8(seat+1) {
			s.Dolls[i].Attacker = 0
		}
	}
	for i := range s.Items {
		if s.Items[i].Thrower == uint8(seat+1) {
			s.Items[i].Thrower = 0
		}
	}
}

// show draws the other dolls in the past, since a jump or a turn cannot be
// guessed, and with them whatever they hold.
func show(v *game.View, s *State) {
	for seat := range s.Bodies {
		if seat == v.Seat() {
			v.Pawn(&s.Bodies[seat])
		} else {
			v.Interpolated(&s.Bodies[seat], &s.Dolls[seat])
		}
	}
	for i := range s.Items {
		switch holder := int(s.Items[i].Holder); {
		case holder == 0:
			v.Free(&s.ItemBodies[i], &s.Items[i])
		case holder != v.Seat()+1:
			v.Interpolated(&s.ItemBodies[i], &s.Items[i])
		}
	}
}

func standing(_ *game.Match, s *State, seat int) game.Standing {
	d := &s.Dolls[seat]
	return game.Standing{
		Points:  int(d.Score),
		Figures: map[string]int{"knockouts": int(d.Score), "deaths": int(d.Deaths)},
	}
}

func countDown(ticks *uint8) {
	if *ticks > 0 {
		*ticks--
	}
}

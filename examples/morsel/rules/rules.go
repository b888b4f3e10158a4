// Package rules is morsel: eat crumbs to grow, and swallow whoever is smaller.
// A match never ends. Each player's result is the most that they weighed.
package rules

import (
	"embed"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

//go:embed *.go
var source embed.FS

// Game is what the server and every browser run.
var Game = game.Define(game.Spec[State, Input]{
	Name: "morsel", TickRate: second, Seats: seats, Source: source,
	Init: start, Step: step, Bot: play, Show: show, Standing: standing,
	PlayerData: look{},
	Commands:   []any{upgrade{}},
	Events:     []any{swallowed{}},
})

// Times are in ticks, and weights in crumbs.
const (
	second = 30
	seats  = 64

	newborn, heaviest = 10, 2000
	crumbsALevel      = 25
	topRank           = 4

	shieldTime, deadTime, dashTime = 4 * second, 2 * second, 3 * second
)

// The upgrades.
const (
	swift  = iota // moves faster
	magnet        // reaches further for crumbs
	spring        // dashes sooner
	upgrades
)

// State is all that changes.
type State struct {
	Bodies [seats]physics.Body
	Blobs  [seats]Blob
	Crumbs [cells][cells]Crumb
	Side   fixed.Num // of the square, whose corner is the origin
}

// A Blob is a player, apart from their body.
type Blob struct {
	Weight  uint16
	Ranks   [upgrades]uint8
	Picks   uint8 // upgrades earned and yet to be chosen
	Growth  uint8 // crumbs toward the next
	Shield  uint8 // ticks in which it neither swallows nor is swallowed
	Dash    uint8 // ticks until it can
	Dead    uint8 // ticks until it is born again
	Best    uint16
	Victims uint16
}

// Input is a stick and a button.
type Input struct {
	X, Y int8 `net:"-7..7"`
	Dash game.Press
}

type (
	// A look is chosen in the lobby, and only the view reads it.
	look struct {
		Skin uint8 `net:"0..5"`
	}
	upgrade struct {
		Kind uint8 `net:"0..2"`
	}
	swallowed struct {
		Seat, By uint8
		At       fixed.Vec
	}
)

var world = physics.NewWorld(fixed.Vec{},
	physics.Surface{}.Loop(fixed.V(0, 0), fixed.V(side, 0), fixed.V(side, side), fixed.V(0, side)))

func start(m *game.Match, s *State) {
	s.Side = side
	scatter(m, s)
}

func step(t *game.Tick[Input], s *State) {
	for seat := range t.Leaves() {
		s.Bodies[seat], s.Blobs[seat] = physics.Body{}, Blob{}
	}
	for seat := range t.Joins() {
		hatch(t, s, seat)
	}
	for seat, wish := range game.Commands[upgrade](t) {
		if b := &s.Blobs[seat]; b.Picks > 0 && b.Ranks[wish.Kind] < topRank {
			b.Picks--
			b.Ranks[wish.Kind]++
		}
	}
	for seat, in := range t.Inputs() {
		if b := &s.Blobs[seat]; b.Dead == 0 {
			live(t, s, seat, in)
		} else if b.Dead--; b.Dead == 0 {
			hatch(t, s, seat)
		}
	}
	world.Step(func(c physics.Contact) {
		if c.B.Body != nil {
			swallow(t, s, c.A.Index, c.B.Index)
			swallow(t, s, c.B.Index, c.A.Index)
		}
	}, s.Bodies[:])
}

// hatch starts a new life. Its place does not come from t.Rand, so that one wrong
// guess about a far-off death does not move every later birth on the player's screen.
func hatch(t *game.Tick[Input], s *State, seat int) {
	b, body := &s.Blobs[seat], &s.Bodies[seat]
	*b = Blob{Weight: newborn, Picks: 1, Shield: shieldTime, Best: max(b.Best, newborn), Victims: b.Victims}
	*body = physics.Body{Radius: radius(newborn), Restitution: fixed.Half, Drag: fixed.One / 8, Upright: true}
	r := game.Rand(t.Now()*seats + uint32(seat))
	body.Teleport(fixed.V(r.Between(cell, side-cell), r.Between(cell, side-cell)))
}

func live(t *game.Tick[Input], s *State, seat int, in Input) {
	b, body := &s.Blobs[seat], &s.Bodies[seat]
	b.Shield, b.Dash = max(b.Shield, 1)-1, max(b.Dash, 1)-1
	if t.Away(seat) {
		b.Shield = shieldTime // a reload costs nothing
	}
	b.eat(graze(t.Now(), s, body.Pos, body.Radius+fixed.Ratio(int(b.Ranks[magnet]), 3)))
	if t.Now()%second == 0 {
		b.Weight -= b.Weight / 100 // nobody stays a giant by resting
	}
	body.Radius += (radius(b.Weight) - body.Radius) / 8
	body.Mass = fixed.Int(int(b.Weight))

	stick := fixed.V(fixed.Ratio(int(in.X), 7), fixed.Ratio(int(in.Y), 7)).Limit(fixed.One)
	push := fixed.Ratio(10+int(b.Ranks[swift]), 360).Div(body.Radius.Sqrt())
	if bool(in.Dash) && b.Dash == 0 && !stick.IsZero() {
		stick, push, b.Dash = stick.Unit(), 20*push, dashTime-b.Ranks[spring]*second/2
	}
	body.Vel = body.Vel.Add(stick.Scale(push))
}

func (b *Blob) eat(crumbs int) {
	b.Weight = uint16(min(int(b.Weight)+crumbs, heaviest))
	b.Best = max(b.Best, b.Weight)
	growth, earned := int(b.Growth)+crumbs, int(b.Picks+b.Ranks[swift]+b.Ranks[magnet]+b.Ranks[spring])
	b.Picks += uint8(min(growth/crumbsALevel, upgrades*topRank-earned))
	b.Growth = uint8(growth % crumbsALevel)
}

// outweighs reports whether b would swallow another that it touched.
func (b *Blob) outweighs(other *Blob) bool {
	return other.Weight > 0 && b.Shield == 0 && other.Shield == 0 && 2*b.Weight >= 3*other.Weight
}

func swallow(t *game.Tick[Input], s *State, by, seat int) {
	eater, meal := &s.Blobs[by], &s.Blobs[seat]
	if !eater.outweighs(meal) {
		return
	}
	game.Emit(t, swallowed{uint8(seat), uint8(by), s.Bodies[seat].Pos})
	eater.eat(int(meal.Weight) / 2)
	eater.Victims++
	s.Bodies[seat], *meal = physics.Body{}, Blob{Dead: deadTime, Best: meal.Best, Victims: meal.Victims}
}

// radius keeps a blob's area in step with its weight.
func radius(weight uint16) fixed.Num { return fixed.Ratio(int(weight), 4*newborn).Sqrt() }

// show leaves everybody predicted, since they collide.
func show(v *game.View, s *State) { v.Pawn(&s.Bodies[v.Seat()]) }

func standing(_ *game.Match, s *State, seat int) game.Standing {
	b := s.Blobs[seat]
	return game.Standing{Points: int(b.Best), Figures: map[string]int{"swallowed": int(b.Victims)}}
}

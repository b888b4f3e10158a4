// Package bumper is a ball game seen from above. Two teams of round players
// shove each other, and bump and kick the ball into the other team's goal.
//
// This file has the rules. pitch.go builds the level, bot.go plays, and web/
// draws it.
package bumper

import (
	"embed"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

//go:embed *.go
var source embed.FS

// Game is bumper.
var Game = game.Define(game.Spec[State, Input]{
	Name:     "bumper",
	TickRate: second,
	Seats:    seats,
	Init:     start,
	Step:     step,
	Bot:      play,
	Show:     show,
	Standing: standing,
	Options:  options{Seconds: 120, Goals: 5},
	Events:   []any{kick{}, bump{}, goal{}, cheered{}},
	Commands: []any{cheer{}},
	Source:   source,
})

// Lengths are in player widths, and times in ticks.
const (
	second = 60
	seats  = 8

	acceleration = fixed.One / 54 // with the players' drag, a top speed of 5.5 a second
	kickSpeed    = 24 * fixed.One / second
	kickRecharge = second / 3
	hardBump     = fixed.One / 25 // the least impulse that is worth a sound
	countdown    = 3 * second
	celebration  = 2 * second
)

// State is a match of bumper.
type State struct {
	Pitch   pitch // never changes; it is here for the view to draw
	Players [seats]physics.Body
	Ball    physics.Body

	Phase phase
	Pause uint8  // ticks left of a kick-off or a celebration
	Clock uint16 // ticks left of the match
	Score [2]uint8

	Recharge  [seats]uint8 // ticks until each can kick again
	Hush      [seats]uint8 // ticks until each can cheer again
	Goals     [seats]uint8
	LastTouch uint8 // the seat that a goal would be put down to
	Shot      uint8 // ticks left in which a touch only deflects the last kick
}

type phase uint8

const (
	kickOff phase = iota
	playing
	celebrating
)

// Input is a stick and a button.
type Input struct {
	X, Y int8 `net:"-7..7"`
	Kick game.Press
}

// options are what a queue can set. The match ends at whichever comes first.
type options struct {
	Seconds uint16 `net:"1..180"`
	Goals   uint8  `net:"1..99"`
}

// The events that the view hears of.
type (
	kick struct {
		Seat uint8
		Hit  bool
		At   fixed.Vec
	}
	bump struct {
		A, B  uint8 // seats, theBall or aWall
		At    fixed.Vec
		Force fixed.Num
	}
	goal struct {
		Team, Seat uint8
		Own        bool
	}
	cheered struct{ Seat, Mood uint8 }
)

// cheer is the one command: a face for the others to see.
type cheer struct {
	Mood uint8 `net:"0..3"`
}

func start(m *game.Match, s *State) {
	s.Pitch, s.Ball = thePitch, ball
	s.Clock = game.Options[options](m).Seconds * second
	s.Pause = countdown
}

func step(t *game.Tick[Input], s *State) {
	for seat := range t.Leaves() {
		s.Players[seat], s.Goals[seat] = physics.Body{}, 0
		if teamSize(&t.Match, 0) == 0 || teamSize(&t.Match, 1) == 0 {
			t.End()
		}
	}
	for seat := range t.Joins() {
		s.Players[seat] = player
		s.Players[seat].Teleport(kickOffSpot(&t.Match, seat))
	}
	for seat, c := range game.Commands[cheer](t) {
		if s.Hush[seat] == 0 {
			s.Hush[seat] = second
			game.Emit(t, cheered{uint8(seat), c.Mood})
		}
	}
	for seat, in := range t.Inputs() {
		countDown(&s.Hush[seat])
		countDown(&s.Recharge[seat])
		if s.Phase != kickOff {
			control(t, s, seat, in)
		}
	}
	world.Step(func(c physics.Contact) { collide(t, s, c) }, s.Players[:], physics.One(&s.Ball))
	referee(t, s)
}

// control moves a player, and kicks the ball straight away from them.
func control(t *game.Tick[Input], s *State, seat int, in Input) {
	me := &s.Players[seat]
	stick := fixed.V(fixed.Ratio(int(in.X), 7), fixed.Ratio(int(in.Y), 7)).Limit(fixed.One)
	me.Vel = me.Vel.Add(stick.Scale(acceleration))

	if in.Kick && s.Recharge[seat] == 0 {
		s.Recharge[seat] = kickRecharge
		hit := inReach(me, &s.Ball)
		if hit {
			s.Ball.Vel = s.Ball.Pos.Sub(me.Pos).Unit().Scale(kickSpeed).Add(me.Vel)
			s.LastTouch, s.Shot = uint8(seat), second
		}
		game.Emit(t, kick{uint8(seat), hit, s.Ball.Pos})
	}
}

func inReach(player, ball *physics.Body) bool {
	return player.Pos.Dist(ball.Pos) <= player.Radius+ball.Radius+thePitch.KickReach
}

// What a bump can name besides a seat.
const (
	theBall = seats + iota
	aWall
)

func collide(t *game.Tick[Input], s *State, c physics.Contact) {
	name := func(r physics.Ref) uint8 {
		switch r.Body {
		case nil:
			return aWall
		case &s.Ball:
			return theBall
		}
		return uint8(r.Index)
	}
	a, b := name(c.A), name(c.B)
	if b == theBall && s.Shot == 0 {
		s.LastTouch = a
	}
	if c.Impulse >= hardBump {
		game.Emit(t, bump{a, b, c.Point, c.Impulse})
	}
}

// referee keeps the time and the score.
func referee(t *game.Tick[Input], s *State) {
	countDown(&s.Pause)
	countDown(&s.Shot)
	switch {
	case s.Phase == kickOff && s.Pause == 0:
		s.Phase = playing
	case s.Phase == playing && s.Ball.Pos.X.Abs() > thePitch.Half.X+s.Ball.Radius:
		score(t, s)
	case s.Phase == celebrating && s.Pause == 0:
		if max(s.Score[0], s.Score[1]) >= game.Options[options](t).Goals {
			t.End()
			return
		}
		lineUp(&t.Match, s)
	}
	// Once it has started, the clock stops for nothing, so a match has a known length.
	if s.Phase != kickOff || s.Score != [2]uint8{} {
		if s.Clock--; s.Clock == 0 {
			t.End()
		}
	}
}

func score(t *game.Tick[Input], s *State) {
	team := 0
	if s.Ball.Pos.X < 0 {
		team = 1
	}
	own := side(&t.Match, int(s.LastTouch)) != team
	if !own {
		s.Goals[s.LastTouch]++
	}
	s.Score[team]++
	s.Phase, s.Pause = celebrating, celebration
	game.Emit(t, goal{uint8(team), s.LastTouch, own})
}

func lineUp(m *game.Match, s *State) {
	s.Phase, s.Pause = kickOff, countdown/3*2
	s.Ball.Teleport(fixed.Vec{})
	s.Ball.Vel = fixed.Vec{}
	for seat := range m.Seats() {
		s.Players[seat].Teleport(kickOffSpot(m, seat))
		s.Players[seat].Vel = fixed.Vec{}
	}
}

// show leaves everybody predicted, so that a bump is drawn where the edges
// touch. Another player's kick is heard of late, with the ball long gone, so
// the ball is allowed to catch up from much further than a player is.
func show(v *game.View, s *State) {
	v.Pawn(&s.Players[v.Seat()])
	v.SnapBeyond(&s.Ball, thePitch.Half.X, 0)
}

func standing(m *game.Match, s *State, seat int) game.Standing {
	return game.Standing{
		Points:  int(s.Score[side(m, seat)]),
		Figures: map[string]int{"goals": int(s.Goals[seat])},
	}
}

func countDown(ticks *uint8) {
	if *ticks > 0 {
		*ticks--
	}
}

package netcode_test

import (
	"slices"
	"testing"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

type (
	puckState   struct{ Puck physics.Body }
	puckOptions struct {
		Free bool
		Snap fixed.Num // both the distance and the angle
	}
	// A nudge is what a nearby player does to the puck. A distant player learns of it late.
	nudge struct {
		Move, Push fixed.Vec
		Turn       fixed.Num
	}
)

// The puck slides to a stop, and bounces off a wall at X = 4.
var puckGame = game.Define(game.Spec[puckState, testgame.Input]{
	Name: "puck", TickRate: 60, Seats: 2, Options: puckOptions{}, Commands: []any{nudge{}},
	Init: func(_ *game.Match, s *puckState) { s.Puck = physics.Circle(fixed.Half) },
	Step: func(t *game.Tick[testgame.Input], s *puckState) {
		p := &s.Puck
		for _, n := range game.Commands[nudge](t) {
			p.Pos, p.Vel, p.Angle = p.Pos.Add(n.Move), p.Vel.Add(n.Push), p.Angle+n.Turn
		}
		p.Pos = p.Pos.Add(p.Vel)
		if p.Pos.X > fixed.Int(4) {
			p.Vel.X = -p.Vel.X.Abs()
		}
		p.Vel = p.Vel.Sub(p.Vel.Limit(fixed.One / 1024))
	},
	Show: func(v *game.View, s *puckState) {
		o := game.Options[puckOptions](v)
		v.SnapBeyond(&s.Puck, o.Snap, o.Snap)
		if o.Free {
			v.Free(&s.Puck)
		}
	},
})

// watchPuck returns the puck as a far player draws it, through a second after each
// nudge and until all is still.
func watchPuck(t *testing.T, options map[string]any, nudges ...nudge) (drawn []physics.Body) {
	w := newWorld(t, puckGame, options)
	far, near := w.join(rtt(250*ms)), w.join(rtt(20*ms))
	far.onDraw = func(f sim.Frame) { drawn = append(drawn, sim.As[puckState](f.State()).Puck) }
	for _, n := range nudges {
		w.run(second)
		m := sim.Message{Kind: 1}
		copy(m.Data[:], sim.Bytes(&n))
		near.Command(m)
	}
	w.run(10 * netcode.Second)
	if last, truth := drawn[len(drawn)-1], sim.As[puckState](w.room.Frame().State()).Puck; last != truth {
		t.Errorf("it ends drawn as %+v, and is %+v", last, truth)
	}
	return drawn
}

func longestSteps(drawn []physics.Body) (move, turn fixed.Num) {
	for i, b := range drawn[1:] {
		move, turn = max(move, b.Pos.Dist(drawn[i].Pos)), max(turn, (b.Angle-drawn[i].Angle).Abs())
	}
	return move, turn
}

func TestABodysPlaceAndAngleGlideOrSnapAtTheLimitsThatTheGameSets(t *testing.T) {
	for _, c := range []struct {
		limit  float64
		amount fixed.Num
		snaps  bool
	}{{0, fixed.Ratio(3, 2), false}, {0, fixed.Int(3), true}, {0.5, fixed.Ratio(3, 2), true}, {3, fixed.Int(3), false}} {
		move, turn := longestSteps(watchPuck(t, map[string]any{"snap": c.limit}, nudge{Move: fixed.V(0, c.amount), Turn: c.amount}))
		if c.snaps && (move != c.amount || turn != c.amount) || !c.snaps && max(move, turn) > fixed.One/4 {
			t.Errorf("%+v: it moved by up to %v in a frame, and turned by %v", c, move, turn)
		}
	}
}

func TestAFreeBodyFliesOnThroughASmallErrorAndIsSetRightAtRest(t *testing.T) {
	throw := nudge{Push: fixed.V(-fixed.One/6, 0)}
	inFlightAside := func(drawn []physics.Body) bool {
		return slices.ContainsFunc(drawn, func(b physics.Body) bool { return b.Pos.Y != 0 && b.Vel.X < -fixed.One/50 })
	}
	free, small, large := map[string]any{"free": true}, nudge{Move: fixed.V(0, fixed.One)}, nudge{Move: fixed.V(0, fixed.Int(9))}
	if inFlightAside(watchPuck(t, free, throw, small)) || !inFlightAside(watchPuck(t, nil, throw, small)) {
		t.Error("a small error moved a free body in flight, or did not move a predicted one")
	}
	farOff := watchPuck(t, free, throw, large)
	if move, _ := longestSteps(farOff); !inFlightAside(farOff) || move > fixed.Ratio(6, 10) {
		t.Errorf("a large error was left until rest, or was corrected in steps of %v", move)
	}
}

func TestABodyThatWasKickedUnseenFollowsItsRealPath(t *testing.T) {
	drawn := watchPuck(t, map[string]any{"snap": 20.0}, nudge{Push: fixed.V(fixed.Ratio(2, 5), fixed.Ratio(1, 5))})
	// By the time that the client learns of the kick, the puck has bounced off the wall.
	if furthest := slices.MaxFunc(drawn, func(a, b physics.Body) int { return int(a.Pos.X - b.Pos.X) }).Pos.X; furthest < fixed.Ratio(7, 2) {
		t.Errorf("it was drawn turning back at %v, want 3.5 or further", furthest)
	}
}

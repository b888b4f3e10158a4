package lab

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/presentation"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/pkg/physics"
)

// A screen is what the first client shows, in any of the modes.
type screen struct {
	predictor *presentation.Presenter
	runner    *sim.Runner
	record    *sim.Record
	scratch   sim.Frame
	drawn     sim.Frame

	// stubborn is the pawn of a client that never reconciles, as of a tick.
	stubborn   physics.Body
	stubbornAt sim.Tick
}

func newScreen(g *sim.Game, p *presentation.Presenter) screen {
	return screen{predictor: p, runner: g.NewRunner(), record: g.NewRecord(), scratch: g.NewFrame(), drawn: g.NewFrame()}
}

// pawn returns the player's body in a frame, or an absent one if the game's
// Show names none.
func (s *screen) pawn(f sim.Frame) *physics.Body {
	if body, _ := s.predictor.Pawn(f); body != nil {
		return body
	}
	return &physics.Body{}
}

func (s *screen) draw(now netcode.Time, mode Mode) {
	s.drawn.Set(s.predictor.Draw(now))
	if mode == NoPredict {
		s.drawn.Set(s.predictor.Confirmed())
	}
}

// believe returns where the client has its pawn when it reaches a tick, which
// is no older than its newest snapshot. It takes the ticks in order.
func (s *screen) believe(tick sim.Tick, mode Mode) physics.Body {
	p := s.predictor
	predicted := *s.pawn(p.Predicted(tick))
	if mode == NoReconcile && s.stubbornAt == tick.Add(-1) && tick != p.Confirmed().Tick() {
		s.stepStubborn()
	}
	// Even such a client obeys a respawn.
	if s.stubbornAt != tick || s.stubborn.Teleports != predicted.Teleports || !s.stubborn.Present() {
		s.stubborn, s.stubbornAt = predicted, tick
	}
	if mode == NoPredict {
		return *s.pawn(p.Confirmed())
	}
	return s.stubborn
}

// stepStubborn moves the pawn on from where it was, among the others as they
// are predicted.
func (s *screen) stepStubborn() {
	s.scratch.Set(s.predictor.Predicted(s.stubbornAt))
	*s.pawn(s.scratch) = s.stubborn
	s.stubbornAt++
	s.record.Repeat(s.scratch)
	input, _ := s.predictor.Key(s.stubbornAt)
	copy(s.record.Input(0), input)
	s.runner.Step(s.scratch, s.record)
	s.stubborn = *s.pawn(s.scratch)
}

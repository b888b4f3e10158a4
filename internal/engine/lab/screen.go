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

	// uncorrected is the pawn of a client that never reconciles, as of a tick.
	uncorrected   physics.Body
	uncorrectedAt sim.Tick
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

// believedPawn returns where the client has its pawn when it reaches a tick, which
// is no older than its newest snapshot. It takes the ticks in order.
func (s *screen) believedPawn(tick sim.Tick, mode Mode) physics.Body {
	p := s.predictor
	predicted := *s.pawn(p.Predicted(tick))
	if mode == NoReconcile && s.uncorrectedAt == tick.Add(-1) && tick != p.Confirmed().Tick() {
		s.stepUncorrected()
	}
	// Even a client that never reconciles obeys a respawn.
	if s.uncorrectedAt != tick || s.uncorrected.Teleports != predicted.Teleports || !s.uncorrected.Present() {
		s.uncorrected, s.uncorrectedAt = predicted, tick
	}
	if mode == NoPredict {
		return *s.pawn(p.Confirmed())
	}
	return s.uncorrected
}

// stepUncorrected moves the pawn on from where it was, among the others as they
// are predicted.
func (s *screen) stepUncorrected() {
	s.scratch.Set(s.predictor.Predicted(s.uncorrectedAt))
	*s.pawn(s.scratch) = s.uncorrected
	s.uncorrectedAt++
	s.record.Repeat(s.scratch)
	input, _ := s.predictor.IssuedInput(s.uncorrectedAt)
	copy(s.record.Input(0), input)
	s.runner.Step(s.scratch, s.record)
	s.uncorrected = *s.pawn(s.scratch)
}

package presentation

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
)

// A spectatorView draws every body between two snapshots. A spectator has no input that
// must show at once, so nothing is predicted and nothing needs correcting.
type spectatorView struct {
	drawn    sim.Frame
	position netcode.Subticks
}

// tick returns the tick of the drawn frame. Its bodies are part of the way to that tick.
func (s *spectatorView) tick() sim.Tick { return (s.position + netcode.OneTick - 1).Tick() }

func (s *spectatorView) draw(game *sim.Game, snapshots *netcode.FrameRing) sim.Frame {
	m := snapshotMoment(snapshots, s.position)
	s.drawn.Set(m.to)
	s.drawn.Header().Tick = s.tick()
	for _, at := range game.Bodies {
		*bodyIn(s.drawn, at) = m.body(at)
	}
	return s.drawn
}

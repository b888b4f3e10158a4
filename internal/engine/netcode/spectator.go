package netcode

import (
	"slices"

	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// A spectator gets the same snapshots as a player, and only acknowledges them. With no
// input to show at once, it predicts nothing, and draws every body between two of them.

// Spectator is the seat of a predictor that only watches.
const Spectator = -1

// Watch makes a place for a spectator, and returns a number that stands for it as a
// seat's does. A handover leaves spectators behind.
func (r *Room) Watch() int {
	i := r.game.Seats
	for i < len(r.seats) && r.seats[i].peer != nil {
		i++
	}
	if i == len(r.seats) {
		r.seats = append(r.seats, seat{})
	}
	r.seats[i].peer = newPeer(r.game.TickRate, r.sender.every)
	return i
}

// Unwatch frees such a place.
func (r *Room) Unwatch(i int) { r.seats[i].peer = nil }

func onlyWatching(p *wire.Input) error {
	if len(p.Inputs)+len(p.Commands) > 0 {
		return ErrWatching
	}
	return nil
}

// A gallery is a spectator's view.
type gallery struct {
	drawn sim.Frame
	at    span
}

// watch takes the place of predicting.
func (p *Predictor) watch(now Time) {
	if confirmed := p.Confirmed(); p.present != confirmed.Tick() {
		p.basis, p.present = confirmed.Tick(), confirmed.Tick()
		p.Present().Set(confirmed)
	}
	p.gallery.at = p.playback.advance(now, p.basis)
}

// tick is that of the frame being drawn, which the bodies are part of the way to.
func (g *gallery) tick() sim.Tick { return (g.at + oneTick - 1).tick() }

func (g *gallery) draw(game *sim.Game, frames *frameRing) sim.Frame {
	m := frames.moment(g.at)
	g.drawn.Set(m.to)
	g.drawn.Header().Tick = g.tick()
	for _, at := range game.Bodies {
		*bodyIn(g.drawn, at) = m.body(at)
	}
	return g.drawn
}

// due counts the notices, from the oldest, whose moment is on screen.
func (g *gallery) due(notices []Notice) int {
	if n := slices.IndexFunc(notices, func(n Notice) bool { return n.Event.Tick.Sub(g.tick()) > 0 }); n >= 0 {
		return n
	}
	return len(notices)
}

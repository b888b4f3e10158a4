package authority

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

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
		return netcode.ErrWatching
	}
	return nil
}

package authority

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// Watch adds a spectator, and returns a slot number to use wherever a seat's number is
// expected. Spectators are not part of a handover.
func (r *Room) Watch() int {
	i := r.game.Seats
	for i < len(r.seats) && r.seats[i].peer != nil {
		i++
	}
	if i == len(r.seats) {
		r.seats = append(r.seats, seat{})
	}
	r.seats[i].peer = newPeer(r.game.TickRate, r.sender.snapshotEvery)
	return i
}

// Unwatch removes the spectator in a slot.
func (r *Room) Unwatch(i int) { r.seats[i].peer = nil }

func checkSpectatorPacket(p *wire.Input) error {
	if len(p.Inputs)+len(p.Commands) > 0 {
		return netcode.ErrWatching
	}
	return nil
}

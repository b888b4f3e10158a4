package lobby

import (
	"context"

	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// maxToldOfRematch is the most finishers of a match who are told of each other's requests. Each of
// them reads the ticket of every other.
const maxToldOfRematch = 16

// rematches tells a visitor and the other players of their last match who wants to play it again.
type rematches struct{ *Visitor }

// awaited returns the room whose players alone a ticket is still waiting for, or "".
func (v rematches) awaited(ctx context.Context, held cluster.Holding) string {
	terms := held.Ticket.Terms()
	if !terms.IsRematch() {
		return ""
	}
	waited, err := v.Store.Queues.Waited(ctx, held)
	if err != nil || waited >= cluster.RematchWait {
		return ""
	}
	return terms.Group
}

// invite has the other finishers of a match look for the player's request. Each renewal of the ticket
// does so again, which makes up for a failure or a lost hint.
func (v rematches) invite(ctx context.Context, room string) {
	others, _ := v.otherFinishers(ctx, room)
	for _, player := range others {
		v.Hints.Hint(bus.Player(player.ID))
	}
}

// read returns the other finishers of a match whose tickets ask to play it again.
func (v rematches) read(ctx context.Context, room string) session.RematchRead {
	others, err := v.otherFinishers(ctx, room)
	read := session.RematchRead{Room: room, Err: err}
	for _, player := range others {
		held, err := v.Store.Players.Holding(ctx, player.ID)
		if err != nil {
			return session.RematchRead{Err: err}
		}
		if held.Ticket.Terms().Group == room {
			read.Players = append(read.Players, player)
		}
	}
	return read
}

// otherFinishers returns nobody if the player did not finish the match, or too many others did.
func (v rematches) otherFinishers(ctx context.Context, roomID string) (others []control.Player, _ error) {
	room, err := v.Store.Rooms.Get(ctx, roomID)
	if err != nil || room == nil {
		return nil, err
	}
	finishers := finishersOf(room)
	if len(finishers) > maxToldOfRematch || teamOf(v.Member.ID, finishers) == nil {
		return nil, nil
	}
	for _, s := range finishers {
		if s.Player != v.Member.ID {
			others = append(others, control.Player{ID: s.Player, Name: s.Name})
		}
	}
	return others, nil
}

package gateway

import (
	"context"
	"strings"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// watch answers with an assignment that joins a room as a spectator. Whoever knows a
// room's id may watch it: that is as hard to guess as a password, and only its
// players and the operators are told it.
func (s *session) watch(ctx context.Context, m control.Message) *control.Problem {
	gone := control.Problemf(control.NotFound, "that match is over, or the link is wrong")
	if m.Room == "" || len(m.Room) > control.MaxSession || strings.ContainsAny(m.Room, "{}") {
		return gone
	}
	switch room, err := s.Store.Rooms.Get(ctx, m.Room); {
	case err != nil:
		return s.unavailable("find that match", err)
	case room == nil || room.State == cluster.Ended:
		return gone
	case room.Queue.Spectators == 0:
		return control.Problemf(control.NoPlace, "matches of %s cannot be watched", room.Queue.Name)
	default:
		s.outbox.message(control.Message{Type: control.Assigned, ID: m.ID, Assignment: s.admission(room, token.Seat{Index: -1, Watching: true})})
		return nil
	}
}

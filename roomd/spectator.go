package roomd

import (
	"fmt"
	"slices"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A spectator watches through the relay, and lasts only as long as that stream. It has
// no seat, keeps no room alive, and after a move or a crash it simply joins again.
type spectator struct {
	room   *room
	player string
	place  int // in the room's core
	stream *stream
}

func (r *room) addSpectator(st *stream, player, token string) {
	if i := slices.IndexFunc(r.spectators, func(s *spectator) bool { return s.player == player }); i >= 0 {
		r.spectators[i].dismiss(left(r.record.Room, control.Replaced, "you are now watching from another window or device"))
	}
	if most := r.record.Queue.Spectators; len(r.spectators) >= most {
		r.pod.metrics.drop("too_many_spectators")
		st.tell(left(r.record.Room, control.NoPlace, fmt.Sprintf("this match already has all the spectators that it takes, which is %d", most)))
		return
	}
	st.spectator = &spectator{r, player, r.core.Watch(), st}
	r.spectators = append(r.spectators, st.spectator)
	r.pod.metrics.spectators.Inc()
	st.tell(r.joined(token))
}

func (s *spectator) remove() {
	r := s.room
	r.core.Unwatch(s.place)
	r.spectators, s.stream.spectator = slices.DeleteFunc(r.spectators, func(other *spectator) bool { return other == s }), nil
	r.pod.metrics.spectators.Dec()
}

func (s *spectator) dismiss(last control.Message) {
	s.stream.tell(last)
	s.remove()
}

func (r *room) dismissSpectators(last control.Message) {
	for len(r.spectators) > 0 {
		r.spectators[0].dismiss(last)
	}
}

func (s *spectator) receive(packet []byte) {
	if err := s.room.core.Receive(s.place, netcode.Relay, packet); err != nil {
		s.room.pod.metrics.drop(err.Error())
	}
}

// send passes a packet of the core's to a seat's client, or to a spectator.
func (r *room) send(to int, via netcode.Links, packet []byte) {
	if to < len(r.seats) {
		r.seats[to].send(via, packet)
		return
	}
	for _, s := range r.spectators {
		if s.place == to && !s.stream.send(packet) {
			r.pod.metrics.drop("relay_backlog")
		}
	}
}

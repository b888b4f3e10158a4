package gateway

import (
	"context"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// While a room moves, a session has a stream to each pod, and sends game packets on
// both. So the client has only to open a second data channel.

// channels returns what a seat's stream has to say. A nil seat says nothing.
func (s *seat) channels() (news, last <-chan control.Message) {
	if s == nil {
		return nil, nil
	}
	return s.stream.news, s.stream.last
}

// followMove acts on news from the pod that has the room, or from the next.
func (s *session) followMove(ctx context.Context, m control.Message) {
	switch {
	case m.Type == control.Moving:
		s.dropNext()
		join := s.seat.join
		join.Resume, join.Silent, join.Data = true, false, nil
		// Without it the player goes there after the move, as after any break.
		if s.next, _ = s.open(ctx, func(p cluster.Pod) bool { return p.Instance == m.Host }, join, true); s.next != nil {
			s.standby.Store(s.next.stream)
		}
	case m.Type == control.Joined && s.next == nil: // the move was over before this was read
		s.seat.join.Token = m.Token
	case m.Type == control.Joined:
		s.next.join.Token = m.Token
		s.outbox.message(control.Message{Type: control.Moving, Room: m.Room, Host: m.Host})
	case s.next != nil && m.Host == s.next.pod.Instance:
		s.seat, s.next = s.next, s.seat
		s.stream.Store(s.seat.stream)
		s.settle()
	case m.Host == s.seat.pod.Instance:
		s.settle()
	default:
		s.finish(ctx, control.Message{Type: control.Detached, Room: m.Room})
	}
}

// settle ends a move, and tells the client where the room is.
func (s *session) settle() {
	s.dropNext()
	s.outbox.message(control.Message{Type: control.Moved, Room: s.seat.join.Room, Host: s.seat.pod.Instance, Token: s.seat.join.Token})
}

func (s *session) dropNext() {
	if s.next != nil {
		s.standby.Store(nil)
		s.next.stream.close()
		s.next = nil
	}
}

// streamEnded takes a stream's last word, after any news that came before it: a pod
// may say that its room has moved, and be gone the next moment.
func (s *session) streamEnded(ctx context.Context, ended *seat, last control.Message) {
	for s.seat != nil && len(s.seat.stream.news) > 0 {
		s.followMove(ctx, <-s.seat.stream.news)
	}
	switch {
	case ended == s.next && last.Type == control.Detached:
		s.settle()
	case ended == s.seat || ended == s.next:
		s.finish(ctx, last)
	}
}

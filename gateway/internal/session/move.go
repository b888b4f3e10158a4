package session

import (
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// While a room moves, a session has a stream to each pod, and game packets go on both. So
// the client has only to open a second data channel.
//
//  1. The source says moving, and names the target.
//  2. The session looks the target up, and opens a standby stream to it.
//  3. The target says joined, and the client is told that the room is moving.
//  4. The source says moved, and names the pod that has the room. If the move failed, that
//     is the source itself.
//
// A player whose standby stream cannot be opened goes to the target after the move, as
// after any break.

// followMove takes a pod's news while the player is seated.
func (s *seat) followMove(e PodSaid) {
	switch m := e.Message; {
	case m.Type == control.Moving:
		s.startMove(m.Host)
	case m.Type == control.Joined && s.standby.is(e.Stream):
		s.standbyJoined(m)
	case m.Type == control.Joined: // The move was over before the target's answer came.
		s.current.join.Token = m.Token
	case m.Type == control.Moved:
		s.moved(m.Host)
	}
}

func (s *seat) startMove(host string) {
	s.closeStandby()
	s.enter(findingTarget)
	s.out.add(FindHost{Query: s.newQuery(), Host: host})
}

func (s *seat) targetFound(target cluster.Pod) {
	if target.ID == "" {
		s.enter(seated)
		return
	}
	join := s.current.join
	join.Resume = true
	join.Silent = false
	join.Data = nil // The target gets the player with the rest of the room.
	s.standby = s.openStream(target, join, s.current.claim, true)
	s.enter(moving)
}

func (s *seat) standbyJoined(joined control.Message) {
	s.standby.join.Token = joined.Token
	s.out.send(control.Message{Type: control.Moving, Room: joined.Room, Host: joined.Host})
}

func (s *seat) moved(host string) {
	switch {
	case s.standby != nil && host == s.standby.pod.Instance:
		wasLeaving := s.current.leaving
		s.current, s.standby = s.standby, s.current
		s.endMove()
		if wasLeaving { // The request reached the source only after it had handed the room over.
			s.leave()
		}
	case host == s.current.pod.Instance:
		s.endMove()
	default:
		s.finish(s.current.claim, detached(s.room()), byCluster)
	}
}

// endMove keeps only the current stream, and tells the client that the room is there.
func (s *seat) endMove() {
	s.closeStandby()
	s.enter(seated)
	s.out.send(control.Message{Type: control.Moved, Room: s.room(), Host: s.current.pod.Instance, Token: s.current.join.Token})
}

func (s *seat) closeStandby() {
	s.closeStream(s.standby, byCluster)
	s.standby = nil
}

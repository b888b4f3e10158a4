package session

import (
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/deadlines"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A seatState is a stage in the life of a session's seat. docs/gateway.md draws them.
//
// A join leads to locating from any state but releasing. A stream's last word leads to
// releasing if the seat is gone, to locating if its pod has died, and otherwise to noSeat.
type seatState int

const (
	noSeat seatState = iota

	// These are the steps of a join, in join.go.
	locating     // The directory is being asked where the room is.
	connecting   // The join is on its way to a pod, which has yet to answer.
	awaitingHeir // The room's pod is lost, and the directory is being polled for an heir.
	restoring    // The heir is being asked to restore the room.

	seated

	// These are the steps of a move, in move.go.
	findingTarget // The pod that the room is moving to is being looked up.
	moving        // There is a stream to each pod.

	releasing // The seat is gone, and the player is being freed before they are told so.
)

func (s seatState) joining() bool { return s >= locating && s <= restoring }

// busy reports whether requests must wait for the state to pass.
func (s seatState) busy() bool { return s.joining() || s == releasing }

// A stream is one stay in a seat, through one pod.
type stream struct {
	id    StreamID
	pod   cluster.Pod
	join  control.Message // as the pod was sent it, but with the newest token
	claim token.Seat      // with the pod that the stream leads to

	leaving bool // The pod has been asked to take the seat back.
}

func (st *stream) is(id StreamID) bool { return st != nil && st.id == id }

// A seat is the part of a session that plays or watches a match.
type seat struct {
	out        *output
	onReleased func(room string)

	state   seatState
	current *stream // or nil. During a join it may still be that of the join before.
	standby *stream // or nil. It leads to the pod that the room is moving to.
	offers  offers
	backlog []Event

	attempt  attempt         // while joining
	lastWord control.Message // while releasing

	awaited    Query // or zero if no answer is wanted
	lastQuery  Query
	lastStream StreamID
	route      Route // as the driver last heard it
}

func newSeat(out *output, onReleased func(room string)) *seat {
	return &seat{out: out, onReleased: onReleased, offers: newOffers(out)}
}

// room returns the room that the session has a stream to, or "".
func (s *seat) room() string {
	if s.current == nil {
		return ""
	}
	return s.current.claim.Room
}

func (s *seat) deadline() time.Time {
	return deadlines.Earliest(s.joinDeadline(), s.offers.deadline())
}

func (s *seat) tick(now time.Time) {
	s.offers.tick(now)
	s.tickJoin(now)
}

// request takes a [Join], or a [Request] that concerns the seat.
func (s *seat) request(now time.Time, event Event) {
	join, isJoin := event.(Join)
	switch {
	case isJoin && s.state.joining() && s.attempt.repeatedBy(join):
		s.attempt.merge(join)
	case isJoin && s.state.joining() && len(s.backlog) == 0:
		s.startJoin(now, join) // The client no longer wants the join before.
	default:
		s.backlog = s.out.postpone(s.backlog, event)
	}
}

// advance serves the requests that need wait no longer, and keeps the packets' route in
// step with the streams.
func (s *seat) advance(now time.Time) {
	for len(s.backlog) > 0 && !s.state.busy() {
		next := s.backlog[0]
		s.backlog = s.backlog[1:]
		switch e := next.(type) {
		case Join:
			s.startJoin(now, e)
		case Request:
			s.serve(now, e.Message)
		}
	}
	var route Route
	if s.current != nil {
		route.Current = s.current.id
	}
	if s.standby != nil {
		route.Standby = s.standby.id
	}
	if route != s.route {
		s.route = route
		s.out.add(route)
	}
}

var errNotJoined = control.Problemf(control.BadRequest, "join a seat first")

// serve takes a leave, a say or an offer.
func (s *seat) serve(now time.Time, m control.Message) {
	switch {
	case s.state == noSeat:
		s.out.refuse(m, errNotJoined)
	case m.Type == control.Leave:
		s.leave()
	case s.current.claim.Watching:
		s.out.refuse(m, errNotJoined)
	case m.Type.IsChat():
		s.say(m)
	case s.standby != nil && m.Host == s.standby.pod.Instance:
		s.offers.send(now, s.standby, m)
	default:
		s.offers.send(now, s.current, m)
	}
}

// leave asks the pod to take the seat back. The pod's answer ends the stream.
func (s *seat) leave() {
	if s.current != nil {
		s.current.leaving = true
		s.out.add(Tell{s.current.id, control.Message{Type: control.Leave}})
	}
}

// say passes a chat message to the room, which limits their rate.
func (s *seat) say(m control.Message) {
	text, problem := checkChat(m.Text)
	if problem != nil {
		s.out.refuse(m, problem)
		return
	}
	s.out.add(Tell{s.current.id, control.Message{Type: m.Type, ID: m.ID, Text: text}})
}

func (s *seat) handle(now time.Time, result seatResult) {
	switch e := result.(type) {
	case Located:
		if s.accept(e.Query) {
			s.located(now, e)
		}
	case HeirAnswered:
		if s.accept(e.Query) {
			s.heirAnswered(now, e.Restored)
		}
	case HostFound:
		if s.accept(e.Query) {
			s.targetFound(e.Pod)
		}
	case PodSaid:
		s.podSaid(e)
	case StreamEnded:
		s.streamEnded(now, e)
	case Signalled:
		s.offers.signalled(e)
	case Unseated:
		s.released()
	}
}

// newQuery returns the query whose answer is awaited from now on.
func (s *seat) newQuery() Query {
	s.lastQuery++
	s.awaited = s.lastQuery
	return s.awaited
}

// accept reports whether an answer is the awaited one, which is then awaited no longer.
func (s *seat) accept(q Query) bool {
	if q != s.awaited {
		return false
	}
	s.awaited = 0
	return true
}

// enter changes the state. Whatever the state before had asked is no longer awaited.
func (s *seat) enter(state seatState) {
	s.state = state
	s.awaited = 0
}

func (s *seat) podSaid(e PodSaid) {
	switch {
	case !s.current.is(e.Stream) && !s.standby.is(e.Stream): // The stream has been closed since.
	case e.Message.Type == control.Answer || e.Message.Type == control.Failed:
		s.offers.replied(e.Stream, e.Message)
	case e.Message.Type == control.Finished:
		s.finishedEarly(e.Message)
	case s.state.joining():
		s.podSaidWhileJoining(e)
	default:
		s.followMove(e)
	}
}

// finishedEarly notes that the player has their result, and that their pod has freed them. The
// streams stay, since they may watch on. Any later join for the seat has that result's token.
func (s *seat) finishedEarly(m control.Message) {
	if m.Result == nil {
		return
	}
	for _, st := range []*stream{s.current, s.standby} {
		if st != nil {
			st.join.ResultToken = m.ResultToken
		}
	}
	if s.state.joining() && s.attempt.continues(s.current) {
		s.attempt.join.ResultToken = m.ResultToken
	}
	s.onReleased(m.Room)
}

func (s *seat) streamEnded(now time.Time, e StreamEnded) {
	var ended *stream
	switch {
	case s.current.is(e.Stream):
		ended = s.current
		s.current = nil
	case s.standby.is(e.Stream):
		ended = s.standby
		s.standby = nil
	default:
		return
	}
	if e.Last.Type == control.Ended {
		s.closeStream(ended, byMatchEnd)
	} else {
		s.closeStream(ended, byPlayer) // This only has the pod forget a stream that is over.
	}
	switch {
	case s.state.joining():
		s.streamEndedWhileJoining(now, ended, e)
	case s.current != nil && e.Last.Type == control.Detached:
		s.endMove() // The standby has failed, and the room's own pod still serves.
	case e.Last.Type != control.Detached:
		s.finish(ended.claim, e.Last, byPlayer)
	case e.How == PodGone:
		s.finish(ended.claim, e.Last, byCluster)
		s.rejoin(now, ended)
	default:
		s.finish(ended.claim, e.Last, byCluster)
	}
}

func (s *seat) openStream(pod cluster.Pod, join control.Message, claim token.Seat, standby bool) *stream {
	s.lastStream++
	claim.Pod = pod.ID
	s.out.add(Open{Stream: s.lastStream, Pod: pod, Join: join, Standby: standby})
	return &stream{id: s.lastStream, pod: pod, join: join, claim: claim}
}

func (s *seat) closeStream(st *stream, why cause) {
	if st != nil {
		s.out.add(Close{Stream: st.id, ByCluster: why == byCluster, Delivered: why == byMatchEnd})
		s.offers.abandon(st.id)
	}
}

func (s *seat) closeStreams(why cause) {
	s.closeStream(s.standby, why)
	s.closeStream(s.current, why)
	s.current, s.standby = nil, nil
}

// finish closes the streams, and gives the client the last word on a seat. If the seat is
// gone, the player is freed first, since they may queue again before the pod has freed them.
func (s *seat) finish(claim token.Seat, last control.Message, why cause) {
	s.closeStreams(why)
	stillHeld := last.Type == control.Detached ||
		last.Code == control.Replaced || last.Code == control.WrongBuild || last.Code == control.BadToken
	if stillHeld || claim.Watching {
		s.enter(noSeat)
		s.out.send(last)
		return
	}
	s.enter(releasing)
	s.lastWord = last
	s.out.add(Unseat{claim})
}

// released sends the last word that was waiting for the player to be freed, if there is one.
func (s *seat) released() {
	if s.state != releasing {
		return
	}
	s.enter(noSeat)
	// The client sent these before it heard the last word. Passed on now, they could tell a
	// restored copy of the room that the client is still playing.
	s.backlog = slices.DeleteFunc(s.backlog, func(waiting Event) bool {
		join, isJoin := waiting.(Join)
		return isJoin && join.Resume && join.Claim.Room == s.lastWord.Room
	})
	s.onReleased(s.lastWord.Room)
	s.out.send(s.lastWord)
	s.lastWord = control.Message{}
}

// close ends the seat's part in a session. A last word that is on its way is still sent.
func (s *seat) close(why cause) {
	if s.leaveIsWaiting() {
		s.leave()
	}
	s.backlog = nil
	s.closeStreams(why)
	if s.state != releasing {
		s.enter(noSeat)
	}
}

// leaveIsWaiting reports whether the backlog has a leave that is meant for the current stream.
func (s *seat) leaveIsWaiting() bool {
	if !s.attempt.continues(s.current) {
		return false
	}
	for _, event := range s.backlog {
		request, isRequest := event.(Request)
		if !isRequest {
			return false // It is a join, so any later leave is for another stream.
		}
		if request.Type == control.Leave {
			return true
		}
	}
	return false
}

func detached(room string) control.Message {
	return control.Message{Type: control.Detached, Room: room}
}

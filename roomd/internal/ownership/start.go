package ownership

import (
	"errors"

	"github.com/tickyard/tickyard/internal/cluster"
)

var (
	errNotPlacedHere = errors.New("the room is not placed on this pod")
	errStopping      = errors.New("this pod is stopping")
)

// A start takes a room that a matchmaker has placed on the pod from Starting to Running:
//
//  1. Read its record, which must name this process.
//  2. Mark it as running, after which no matchmaker places it elsewhere.
//  3. Begin its match.
type start struct{ room *room }

func beginStart(p *Pod, e StartAsked) {
	if r := p.byID[e.Room]; r != nil {
		awaitRunning(r, e.Caller)
		return
	}
	s := start{p.add(e.Room, Starting)}
	s.room.callers = []Caller{e.Caller}
	p.emit(ReadRoom{Room: e.Room, Request: whileIn(s.room, s.recordRead)})
}

// awaitRunning answers a call for a room that the pod already has.
func awaitRunning(r *room, caller Caller) {
	if r.state != Starting {
		r.pod.answer(caller, nil)
	} else if caller != nil {
		r.callers = append(r.callers, caller)
	}
}

func isPlacedOn(p *Pod, record *cluster.Room) bool {
	return record != nil && record.State == cluster.Placed && record.Instance == p.config.Self.Instance
}

func (s start) recordRead(record *cluster.Room, err error) {
	r, p := s.room, s.room.pod
	switch {
	case err != nil:
		r.forget(err)
	case !isPlacedOn(p, record):
		r.forget(errNotPlacedHere)
	case p.ended.has(record):
		r.forget(ErrEnded)
		endAgain(p, record)
	case !p.hasBuildOf(record):
		r.forget(errOtherBuild)
	case p.drain.stopping || p.lease.taken:
		r.forget(errStopping)
	default:
		s.admit(record)
	}
}

func (s start) admit(record *cluster.Room) {
	r := s.room
	if err := r.pod.checkMemory(record, r.pod.config.MemoryBudget); err != nil {
		r.pod.emit(Warning{Room: r.id, Message: "declined a room", Err: err})
		r.forget(err)
		return
	}
	running := *record
	running.State = cluster.Running
	r.record = &running
	s.markRunning()
}

func (s start) markRunning() {
	r := s.room
	r.confirmedAt = r.pod.now
	r.pod.emit(MarkRunning{Record: r.record, Request: whileIn(r, s.marked)})
}

func (s start) marked(owned bool, err error) {
	r := s.room
	switch {
	case err != nil:
		// The write may have been applied, and then nobody else would ever start the room.
		r.answerCallers(err)
		r.after(retryEvery, s.markRunning)
	case !owned:
		r.forget(errNotPlacedHere)
	default:
		r.open()
		r.pod.emit(Begin{Room: r.id})
		r.pod.emit(RoomStarted{r.record})
		r.run()
	}
}

package ownership

import (
	"errors"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/roomd/internal/match"
)

const (
	// GatherFor is how long a move waits for the slowest player's links. A player who has no
	// data channel by then plays through their gateway until they do.
	GatherFor = 3 * time.Second
	// callWithin is how long a paused copy waits for its source's next call.
	callWithin  = 3 * time.Second
	gatherEvery = 10 * time.Millisecond
)

var (
	errUnavailable = errors.New("it has restarted, or is draining")
	errHasRoom     = errors.New("it already has that room")
	errNoStandby   = errors.New("it is not expecting that room")
	errOnItsWay    = errors.New("the room is on its way here")
)

// A standby is the target's side of a [move]. It takes a room from Standby to Running, in
// the three calls that the source makes. If a call does not come, the copy is discarded.
type standby struct {
	room *room
	// caller is the source's call that is being answered. It is nil between calls.
	caller Caller
	// deadline ends the wait for the next call, or for the players during a gather.
	deadline   time.Time
	urgent     bool
	takingOver bool // The match may already be playing, so it must not be discarded.
}

func beginStandby(p *Pod, e PrepareAsked) {
	record := e.Arrival.Room
	if err := makeWayFor(p, record); err != nil {
		p.answer(e.Caller, err)
		return
	}
	r := p.add(record.Room, Standby)
	r.record = record
	r.confirmedAt = p.now
	r.standby = &standby{room: r, caller: e.Caller}
	r.open()
	p.emit(Expect{Room: r.id, Arrival: e.Arrival, Request: whileIn(r, r.standby.prepared)})
}

// makeWayFor discards a copy that an earlier try has left. It returns an error if the pod
// cannot take the room.
func makeWayFor(p *Pod, record *cluster.Room) error {
	switch {
	case record == nil || record.Instance != p.config.Self.Instance || p.drain.active() || p.lease.taken:
		return errUnavailable
	case !p.hasBuildOf(record):
		return errOtherBuild
	}
	if old := p.byID[record.Room]; old != nil && old.state == Standby {
		old.standby.discard()
	}
	if p.byID[record.Room] != nil {
		return errHasRoom
	}
	return p.checkMemory(record, p.config.MemoryBudget)
}

func (s *standby) prepared(_ Done, err error) {
	s.answer(err)
	if err != nil {
		s.discard()
	}
}

// answer finishes the source's call, and waits for its next one.
func (s *standby) answer(err error) {
	s.room.pod.answer(s.caller, err)
	s.caller = nil
	s.deadline = s.room.pod.now.Add(callWithin)
	s.room.after(callWithin, s.discard)
}

// awaitingCall returns the standby of a room that is between two of its source's calls, or nil.
func awaitingCall(p *Pod, id string) *standby {
	r := p.byID[id]
	if r == nil || r.state != Standby || r.standby.caller != nil || p.now.After(r.standby.deadline) {
		return nil
	}
	return r.standby
}

// gather waits until the players have the links here that they have on the source.
func gather(p *Pod, e GatherAsked) {
	s := awaitingCall(p, e.Room)
	if s == nil {
		p.answer(e.Caller, errNoStandby)
		return
	}
	s.caller = e.Caller
	s.urgent = e.Urgent
	s.deadline = p.now.Add(GatherFor)
	s.room.timer = timer{}
	s.check()
}

func (s *standby) check() {
	s.room.pod.emit(CheckGathering{Room: s.room.id, Request: whileIn(s.room, s.checked)})
}

// checked goes ahead without some links when the time is up. But it does not leave behind a
// player who is playing well on their data channel and has not heard of the move.
func (s *standby) checked(g match.Gathering, err error) {
	switch {
	case err != nil || g.Complete:
		s.answer(err)
	case s.room.pod.now.Before(s.deadline):
		s.room.after(gatherEvery, s.check)
	case g.Told || s.urgent:
		s.answer(nil)
	default:
		s.answer(errOutOfReach)
	}
}

func takeOver(p *Pod, e HandOverAsked) {
	var s *standby
	if record := e.Arrival.Room; record != nil {
		s = awaitingCall(p, record.Room)
	}
	if s == nil || s.room.record.Owner != e.Arrival.Room.Owner {
		p.answer(e.Caller, errNoStandby)
		return
	}
	s.caller = e.Caller
	s.takingOver = true
	s.room.timer = timer{}
	p.emit(TakeOver{Room: s.room.id, Arrival: e.Arrival, Request: whileIn(s.room, s.tookOver)})
}

func (s *standby) tookOver(_ Done, err error) {
	s.takingOver = false
	s.answer(err)
	if err != nil {
		s.discard()
		return
	}
	s.room.pod.emit(RoomArrived{s.room.record})
	s.room.run()
}

func (s *standby) discard() {
	if !s.takingOver {
		s.room.pod.answer(s.caller, errNoStandby)
		s.room.forget(errNoStandby)
	}
}

// yieldToRestore discards the copy in favour of a restore, if the source has died in
// mid-move and this pod has been made the room's heir.
func (s *standby) yieldToRestore(e RestoreAsked) {
	r, p := s.room, s.room.pod
	recordRead := func(record *cluster.Room, _ error) {
		if r.state == Standby && record != nil && record.Heir == p.config.Self.ID {
			s.discard()
		}
		if current := p.byID[r.id]; current != nil && current.state == Standby {
			p.answer(e.Caller, errOnItsWay)
			return
		}
		beginRestore(p, e)
	}
	p.emit(ReadRoom{Room: r.id, Request: Request[*cluster.Room]{recordRead}})
}

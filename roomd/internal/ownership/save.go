package ownership

import (
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/deadlines"
	"github.com/tickyard/tickyard/roomd/internal/match"
)

const (
	// saveEvery is how old a room's checkpoint may get while its seats do not change.
	saveEvery = 900 * time.Millisecond
	// Those checkpoints fall due on a beat that the pod's rooms share, since a batch costs about
	// as much as several rooms do. Each pod has its own beat, so Redis has an even load.
	saveBeat = saveEvery / 3
	// saveRound is the least time between two batches of checkpoints.
	saveRound = 100 * time.Millisecond
)

// saving is what the saver keeps for each room.
type saving struct {
	dueAt time.Time
	// holders and witnessed are the Playing and Witnessed of the last capture's [match.Status].
	holders   []string
	witnessed bool
	// These are set while such a write is under way.
	reasserting, recording, reportingEarly bool
	// publishedRoster is the version of the roster that Redis has.
	publishedRoster int
	offered         bool
}

// A saver writes the checkpoints of the rooms that are due, one batch at a time. Each
// checkpoint is fenced, so its reply also says whether the room is still the pod's. Only
// then does the pod write what follows from the room's state: early results, departures and free seats.
type saver struct {
	pod         *Pod
	busy        bool
	nextRoundAt time.Time
	firstBeat   time.Time
}

func (s *saver) deadline() (due time.Time) {
	if s.busy {
		return time.Time{}
	}
	for _, r := range s.pod.rooms {
		if r.canWrite() {
			due = deadlines.Earliest(due, r.saving.dueAt)
		}
	}
	if !due.IsZero() && due.Before(s.nextRoundAt) {
		return s.nextRoundAt
	}
	return due
}

// A batch is one round of checkpoints.
type batch struct {
	rooms   []*room
	records []*cluster.Room // as they were sent
	sentAt  time.Time
}

func (s *saver) saveIfDue() {
	p := s.pod
	if !deadlines.Due(s.deadline(), p.now) {
		return
	}
	if s.firstBeat.IsZero() {
		s.firstBeat = p.now
	}
	lastBeat := p.now.Add(-p.now.Sub(s.firstBeat) % saveBeat)
	b := batch{sentAt: p.now}
	for _, r := range p.rooms {
		if r.canWrite() && !p.now.Before(r.saving.dueAt) {
			r.saving.dueAt = lastBeat.Add(saveEvery)
			b.rooms = append(b.rooms, r)
			b.records = append(b.records, r.record)
		}
	}
	s.busy = true
	s.nextRoundAt = p.now.Add(saveRound)
	p.emit(Save{Records: b.records, Request: Request[[]Saved]{func(results []Saved, _ error) { s.saved(b, results) }}})
}

func (s *saver) saved(b batch, results []Saved) {
	var seats publication
	for i, result := range results {
		r := b.rooms[i]
		if !stillOwns(r, b.records[i].Owner) {
			continue
		}
		if !result.Captured {
			r.saveSoon()
			continue
		}
		r.saving.holders = result.Playing
		r.saving.witnessed = result.Witnessed
		switch {
		case !result.Answered:
		case result.Ownership == cluster.Owned:
			r.confirmedAt = b.sentAt
			if result.Proven { // It has run here for long enough to show that it did not cause them.
				r.clearCrashes()
			}
			s.recordEarlyResults(r, result)
			s.recordDepartures(r, firstDepartures(result.Departures))
			seats.add(r, result.Status)
		case result.Ownership == cluster.Unknown && r.mayReassert(result.Witnessed):
			s.reassert(r)
		default:
			r.lose()
		}
	}
	s.publish(seats)
}

// stillOwns reports whether a reply to a write under an owner still says anything about the
// room. It does not once a move has begun to change that owner.
func stillOwns(r *room, owner cluster.Owner) bool { return r.canWrite() && r.record.Owner == owner }

// recordDepartures writes those that the stored checkpoint has. So a restored room never
// seats a player whose departure is on record. A failed write is repeated after the next checkpoint.
func (s *saver) recordDepartures(r *room, departures []match.Departure) {
	if len(departures) == 0 || r.saving.recording {
		return
	}
	r.saving.recording = true
	recorded := func(_ Done, err error) {
		r.saving.recording = false
		if err == nil && r.state != Gone {
			s.pod.emit(DeparturesRecorded{Room: r.id, Number: departures[len(departures)-1].Number})
			r.saveSoon() // More may have been waiting for these.
		}
	}
	s.pod.emit(RecordDepartures{Room: r.id, Departures: departures, Request: Request[Done]{recorded}})
}

// reassert writes back a room that Redis has lost.
func (s *saver) reassert(r *room) {
	if r.saving.reasserting {
		return
	}
	r.saving.reasserting = true
	s.pod.emit(NoteUnlisted{r.id})
	owner := r.record.Owner
	reasserted := func(owned bool, err error) {
		r.saving.reasserting = false
		switch {
		case err != nil || !stillOwns(r, owner):
		case owned:
			s.pod.emit(NoteUnlisted{r.id}) // More players may have lost their links meanwhile.
			r.saveSoon()
		default:
			r.lose()
		}
	}
	s.pod.emit(Reassert{Record: r.record, Holders: r.saving.holders, Request: Request[bool]{reasserted}})
}

// A publication is the news for the matchmakers from one batch.
type publication struct {
	seatings []Seating
	rooms    []*room
	rosters  []int
}

func (n *publication) add(r *room, status match.Status) {
	if !r.record.Queue.Backfill {
		return
	}
	open := status.TakesPeople && !r.pod.drain.active()
	seating := Seating{Record: r.record, Offer: open, Withdraw: !open && r.saving.offered}
	if status.RosterVersion != r.saving.publishedRoster {
		seating.Holders = status.Holders
		seating.Latecomers = status.Latecomers
	}
	if seating.Offer || seating.Withdraw || seating.Holders != nil {
		n.seatings = append(n.seatings, seating)
		n.rooms = append(n.rooms, r)
		n.rosters = append(n.rosters, status.RosterVersion)
	}
}

// publish ends a batch. The next batch waits for it, so that rosters reach Redis in order.
func (s *saver) publish(n publication) {
	if len(n.seatings) == 0 {
		s.busy = false
		return
	}
	published := func(_ Done, err error) {
		s.busy = false
		for i, r := range n.rooms {
			r.saving.offered = n.seatings[i].Offer || (err != nil && r.saving.offered)
			if err == nil {
				r.saving.publishedRoster = n.rosters[i]
			}
		}
	}
	s.pod.emit(PublishSeats{Rooms: n.seatings, Request: Request[Done]{published}})
}

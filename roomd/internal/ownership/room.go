package ownership

import (
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/roomd/internal/match"
)

// A State is where a room is in its life on one pod.
type State string

// The states. A room comes in as Starting or Standby, and leaves as Gone.
const (
	Starting   State = "starting"    // The pod is claiming it, as new or from a lost pod.
	Running    State = "running"     // The pod owns it, steps it and saves it.
	MovingOut  State = "moving out"  // It is on its way to another pod.
	TakingBack State = "taking back" // A move failed late. It plays on while the pod claims it again.
	Standby    State = "standby"     // It is a paused copy of a room that is moving here.
	Ending     State = "ending"      // It no longer plays here, and the pod is writing what it left.
	Gone       State = "gone"
)

// A room is this pod's copy of a room. A room that leaves and comes back gets a new copy.
type room struct {
	pod *Pod
	id  string

	state State
	// transitions counts the changes of state. A reply is ignored if the state has changed
	// since its request.
	transitions int
	// timer belongs to the present state.
	timer timer

	// record is the room under this pod's ownership. It is replaced and never changed, since
	// effects share it. It is nil until a starting room has been read.
	record *cluster.Room
	// confirmedAt is when the pod last asked a question that Redis answered with "it is yours".
	confirmedAt time.Time
	opened      bool          // It has a match.
	ending      *match.Ending // nil until the match is over
	callers     []Caller      // They wait for a starting room to run.

	move     *move    // while it is moving out or being taken back
	standby  *standby // while it is on standby
	saving   saving
	draining draining
	delivery *delivery // once the match is over
}

// enter changes the room's state, which cancels all that the last state was waiting for.
func (r *room) enter(state State) {
	r.state = state
	r.transitions++
	r.timer = timer{}
}

// whileIn returns a request that goes on with a step, unless the room has changed state by then.
func whileIn[T any](r *room, step func(T, error)) Request[T] {
	asked := r.transitions
	return Request[T]{func(value T, err error) {
		if r.transitions == asked {
			step(value, err)
		}
	}}
}

// after takes a step later, unless the room has changed state by then.
func (r *room) after(delay time.Duration, step func()) { r.timer = timer{r.pod.now.Add(delay), step} }

func (r *room) open() {
	r.opened = true
	r.pod.emit(Open{Record: r.record, Events: MatchEvents{r}})
}

// run makes the room Running, or Ending if its match ended on the way there.
func (r *room) run() {
	r.enter(Running)
	r.move = nil
	r.standby = nil
	r.answerCallers(nil)
	r.saveSoon()
	if r.ending != nil {
		beginEnd(r)
	}
}

func (r *room) answerCallers(err error) {
	for _, caller := range r.callers {
		r.pod.answer(caller, err)
	}
	r.callers = nil
}

// playing reports whether the room's match is being stepped here, as far as the pod knows.
func (r *room) playing() bool {
	switch {
	case r.ending != nil:
		return false
	case r.state == MovingOut:
		return r.move.stage < handingOver
	}
	return r.state == Running || r.state == TakingBack
}

// canWrite reports whether the room's record names the owner that Redis should have.
func (r *room) canWrite() bool {
	return r.state == Running || (r.state == MovingOut && r.move.stage < transferring)
}

// isOwnerOf reports whether a record, which may be nil, lists the room as running under this pod.
func (r *room) isOwnerOf(record *cluster.Room) bool {
	return record != nil && record.Owner == r.record.Owner && record.State != cluster.Ended
}

func (r *room) saveSoon() { r.saving.dueAt = r.pod.now }

// clearCrashes resets the count of crashes, which the next checkpoint stores.
func (r *room) clearCrashes() {
	if r.record.Crashes > 0 {
		cleared := *r.record
		cleared.Crashes = 0
		r.record = &cleared
	}
}

// mayReassert reports whether the pod may write the room into a directory that has no such
// room. Redis may have lost it. But Redis also forgets a room that ended OutcomeLife ago,
// and that one must stay ended. So after that long, only a room whose players have stayed
// with it all along is written back.
func (r *room) mayReassert(witnessed bool) bool {
	if wallTimeBetween(r.confirmedAt, r.pod.now) < cluster.OutcomeLife {
		return true
	}
	return witnessed && !r.pod.wokeAt.After(r.confirmedAt)
}

// matchEnded notes the outcome. It is written once the room's owner is certain.
func (r *room) matchEnded(e match.Ending) {
	r.ending = &e
	r.delivery = &delivery{sentAt: r.pod.now, unacknowledged: e.Players}
	switch {
	case r.state == Running:
		beginEnd(r)
	case r.state == MovingOut && r.canWrite():
		r.move.giveUp(ErrEnded)
	}
}

// evict closes a playing room that the pod cannot keep.
func (r *room) evict() {
	r.close(Close{Reason: control.ServerStopped, Again: true})
}

// close ends the match. The room hears of that as it does of any other ending.
func (r *room) close(c Close) {
	c.Room = r.id
	c.Request = Request[Done]{func(Done, error) {}}
	r.pod.emit(c)
}

// lose drops a room that is no longer this pod's, and writes nothing about it.
func (r *room) lose() {
	r.pod.emit(Warning{Room: r.id, Message: "dropped a room that has ended or has a newer owner"})
	if r.state == MovingOut {
		r.move.order.done(errNotOwner)
	}
	r.forget(errNotOwner)
}

// forget makes the room Gone. why is the answer for whoever still waits for it to run.
func (r *room) forget(why error) {
	r.enter(Gone)
	r.answerCallers(why)
	r.pod.remove(r)
	if r.opened {
		r.pod.emit(Drop{Room: r.id})
		r.pod.emit(Forget{Room: r.id})
	}
}

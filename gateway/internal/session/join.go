package session

import (
	"errors"
	"fmt"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/deadlines"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A join finds a room and opens a stream to it:
//
//  1. locating: the directory says which pod has the room, and whether it has an heir.
//  2. restoring: if it has one and the client hears nothing, the heir is asked to restore it.
//  3. connecting: the join goes to the pod, whose answer goes to the client.
//
// A frozen pod never answers, so the directory is polled until it does. A pod that has died
// gets an heir within moments, so the join waits for that in awaitingHeir. Each poll leads
// back to step 2.

const (
	// joinTimeout bounds a whole join.
	joinTimeout = 8 * time.Second
	// heirTimeout is how long a join waits for the heir of a pod that it has lost.
	heirTimeout = 2 * time.Second
	// pollAfter is how long a pod has to answer a join before the polling starts.
	pollAfter = 100 * time.Millisecond
	// A silent pod may keep its lease for seconds, but a lost pod's heir is due at any moment.
	pollSilentEvery = 100 * time.Millisecond
	pollLostEvery   = 25 * time.Millisecond
)

// An attempt is a join that is under way.
type attempt struct {
	join     control.Message // for the pod
	claim    token.Seat
	location Location // the latest
	stream   StreamID // the last that was opened for it, or zero
	deadPod  string   // an instance that it has found gone, or ""
	// mayBeLate is set if the directory could not say whether the seat was set aside in mid-match.
	mayBeLate bool

	giveUpAt time.Time
	pollAt   time.Time // zero unless it is connecting and has yet to poll
	heirBy   time.Time // zero until it first awaits an heir
}

// continues reports whether the attempt is for the same stay in the same seat as a stream.
func (a *attempt) continues(st *stream) bool {
	return st != nil && a.isFor(st.claim, st.join)
}

func (a *attempt) isFor(claim token.Seat, join control.Message) bool {
	sameSeat := claim.Room == a.claim.Room && claim.Index == a.claim.Index && claim.Watching == a.claim.Watching
	return sameSeat && join.Session == a.join.Session && join.Build == a.join.Build && followed(join) == followed(a.join)
}

// followed returns the seat whose view a spectator's join asks for, or -1.
func followed(join control.Message) int {
	if join.Follow == nil {
		return -1
	}
	return *join.Follow
}

// repeatedBy reports whether a join only asks again, as a client does while it hears nothing.
func (a *attempt) repeatedBy(j Join) bool {
	return a.isFor(j.Claim, j.Message) && (j.Resume == a.join.Resume || a.claim.Watching)
}

// merge has one answer serve a repeated join too.
func (a *attempt) merge(j Join) {
	if j.Silent {
		a.noteSilence()
	}
}

// noteSilence records that the client cannot be hearing from its room. A spectator's
// silence does not count, because the players decide which copy of a room lives.
func (a *attempt) noteSilence() { a.join.Silent = !a.claim.Watching }

// mayRestore reports whether the join is a reason to restore its room on the heir. It is not
// while the client still hears from the room, whose pod may only have lost Redis.
func (a *attempt) mayRestore() bool { return a.join.Silent || !a.join.Resume }

// lastWord returns what to tell the client of a room that has ended.
func (a *attempt) lastWord(ended *cluster.Room) control.Message {
	if ended.Missed(a.claim.Player) && !a.join.Resume {
		return control.TooLateFor(a.claim.Room)
	}
	return ended.Outcome.MessageWith(a.claim.Room, ended.Outcome.Early.Of(a.claim))
}

// startJoin leaves the current stream open for now, since it may be working.
func (s *seat) startJoin(now time.Time, j Join) {
	s.attempt = attempt{
		claim: j.Claim, giveUpAt: now.Add(joinTimeout),
		join: control.Message{
			Type: control.Join, Room: j.Claim.Room, Token: j.Token, Build: j.Build, Session: j.Session,
			Resume: j.Resume || j.Claim.Watching, Follow: j.Follow, ResultToken: j.ResultToken,
		},
	}
	s.attempt.merge(j)
	lastPod := j.Claim.Pod
	if s.room() == j.Claim.Room {
		lastPod = s.current.pod.ID // The client's token may be an old one.
	}
	s.enter(locating)
	s.out.add(Locate{Query: s.newQuery(), Claim: j.Claim, LastPod: lastPod})
}

// rejoin does for a player whose pod has died what their client would do after its back-off,
// which in a browser is up to half a second. The client's own join then shares the answer.
func (s *seat) rejoin(now time.Time, lost *stream) {
	if lost.claim.Watching || lost.leaving {
		return
	}
	join := lost.join
	join.Resume = true
	join.Silent = true
	s.startJoin(now, Join{Message: join, Claim: lost.claim})
	s.attempt.deadPod = lost.pod.Instance
}

// located takes the directory's first answer, or that of a poll. Where the directory has no
// answer, a room may well be playing on without Redis, or unknown to one that has restarted.
func (s *seat) located(now time.Time, e Located) {
	a := &s.attempt
	first := s.state == locating
	unlisted := e.Room == nil && !e.Unreadable
	switch {
	case first && unlisted && !a.join.Resume:
		s.finish(a.claim, cluster.Outcome{Reason: "the match is over"}.Message(a.claim.Room), byPlayer)
		return
	case e.Room != nil && e.Room.State == cluster.Ended:
		s.finish(a.claim, a.lastWord(e.Room), byPlayer)
		return
	case e.Err != nil:
		s.failJoin(e.Err)
		return
	}
	if first {
		a.join.Data = e.Latecomer
		a.mayBeLate = e.Unreadable && !a.join.Resume
	}
	if first || e.Room != nil {
		a.location = e.Location
	}
	if a.location.Gone {
		a.noteSilence()
	}
	if a.location.Heir.ID != "" && a.mayRestore() {
		s.enter(restoring)
		s.out.add(AskHeir{Query: s.newQuery(), Room: a.claim.Room, Heir: a.location.Heir})
		return
	}
	s.goToPod(now)
}

// heirAnswered goes to the heir if it now runs the room. An heir refuses while the room's
// own pod is alive.
func (s *seat) heirAnswered(now time.Time, restored bool) {
	a := &s.attempt
	if restored {
		a.location = Location{Pod: a.location.Heir}
		s.connect(now)
		return
	}
	s.goToPod(now)
}

// goToPod takes the join to the pod that has the room, unless that is known to be futile.
func (s *seat) goToPod(now time.Time) {
	a := &s.attempt
	pod := a.location.Pod
	inFleet := pod.ID != ""
	switch {
	case s.current.is(a.stream) && (!inFleet || pod.Instance == s.current.pod.Instance):
		s.enter(connecting) // The join is already there.
		s.poll()
	case !inFleet && !a.location.Gone:
		s.failJoin(errors.New("its pod is not in the fleet"))
	case !inFleet || pod.Instance == a.deadPod:
		s.awaitHeir(now)
	default:
		s.connect(now)
	}
}

func (s *seat) connect(now time.Time) {
	a := &s.attempt
	why := byPlayer
	if a.continues(s.current) && s.current.pod.Instance != a.location.Pod.Instance {
		why = byCluster
	}
	s.closeStreams(why)
	s.current = s.openStream(a.location.Pod, a.join, a.claim, false)
	a.stream = s.current.id
	a.pollAt = now.Add(pollAfter)
	s.enter(connecting)
}

func (s *seat) awaitHeir(now time.Time) {
	if s.attempt.heirBy.IsZero() {
		s.attempt.heirBy = now.Add(heirTimeout)
	}
	s.enter(awaitingHeir)
	s.poll()
}

func (s *seat) poll() {
	pause := pollSilentEvery
	if s.state == awaitingHeir {
		pause = pollLostEvery
	}
	s.attempt.pollAt = time.Time{}
	s.out.add(Poll{Query: s.newQuery(), Room: s.attempt.claim.Room, After: pause})
}

// podSaidWhileJoining ends the join at the pod's joined. The stream of an earlier join is
// about to be replaced, so its news is ignored.
func (s *seat) podSaidWhileJoining(e PodSaid) {
	if e.Stream != s.attempt.stream || e.Message.Type != control.Joined {
		return
	}
	s.current.join.Token = e.Message.Token
	s.enter(seated)
	// A gateway may have freed the player for a result that never reached them, and that the
	// restore has undone.
	if restored := e.Message.Epoch > 1; restored && !s.current.claim.Watching && !e.Message.SeatFinished {
		s.out.add(Reseat{s.current.claim})
	}
}

func (s *seat) streamEndedWhileJoining(now time.Time, ended *stream, e StreamEnded) {
	a := &s.attempt
	if e.How == PodGone && a.continues(ended) {
		a.deadPod = ended.pod.Instance
		a.noteSilence()
	}
	switch {
	case e.Last.Code == control.SeatLost && ended.id == a.stream && a.mayBeLate:
		s.failJoin(errors.New("the directory did not answer, and the pod knows nothing of a latecomer without it"))
	case e.Last.Type != control.Detached && a.continues(ended):
		s.finish(ended.claim, e.Last, byPlayer)
	case ended.id != a.stream || s.state == restoring: // The join does not depend on that stream.
	case e.How == ByPod:
		s.finish(ended.claim, e.Last, byPlayer)
	case e.How == Unreachable:
		s.failJoin(fmt.Errorf("pod %s: %w", ended.pod.ID, e.Err))
	default: // The pod is gone, or may be dying. If it is neither, the poll leads back to it.
		s.awaitHeir(now)
	}
}

func (s *seat) joinDeadline() time.Time {
	a := &s.attempt
	switch s.state {
	case connecting:
		return deadlines.Earliest(a.giveUpAt, a.pollAt)
	case awaitingHeir:
		return deadlines.Earliest(a.giveUpAt, a.heirBy)
	case locating, restoring:
		return a.giveUpAt
	default:
		return time.Time{}
	}
}

func (s *seat) tickJoin(now time.Time) {
	switch {
	case !deadlines.Due(s.joinDeadline(), now):
	case s.state == awaitingHeir:
		s.failJoin(errors.New("its pod is lost, and no other has taken it over yet"))
	case deadlines.Due(s.attempt.giveUpAt, now):
		s.failJoin(fmt.Errorf("no pod answered within %s", joinTimeout))
	default:
		s.poll()
	}
}

// failJoin has the client try again. A failure to reach one room is no excuse for leaving
// another, so only a stream that the join would have continued is closed by the cluster.
func (s *seat) failJoin(err error) {
	why := byPlayer
	if s.attempt.continues(s.current) {
		why = byCluster
	}
	s.out.add(Report{Doing: "reach a room", Err: err})
	s.finish(s.attempt.claim, detached(s.attempt.claim.Room), why)
}

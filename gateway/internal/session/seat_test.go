package session

import (
	"errors"
	"testing"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

var (
	podA    = cluster.Pod{ID: "a", Instance: "a1", OffersOnStream: true}
	podB    = cluster.Pod{ID: "b", Instance: "b1"}
	running = &cluster.Room{Site: cluster.Site{State: cluster.Running}}

	onA          = Location{Room: running, Pod: podA}
	onAWithHeirB = Location{Room: running, Pod: podA, Heir: podB}
	onDeadA      = Location{Room: running, Pod: podA, Gone: true}
	joined       = control.Message{Type: control.Joined, Token: "renewed"}
)

func joinRoom() Join {
	return Join{
		Message: control.Message{Type: control.Join, Token: "token", Session: "session"},
		Claim:   token.Seat{Player: "ada", Room: "room", Pod: "a", Ticket: "ticket-1"},
	}
}

func resume(silent bool) Join {
	j := joinRoom()
	j.Resume = true
	j.Silent = silent
	return j
}

func offer(id int, host string) Request {
	return Request{control.Message{Type: control.Offer, ID: id, Host: host}}
}

func (s *transcript) located(l Location) Located { return Located{Query: s.query, Location: l} }

func podSays(stream StreamID, kind control.Type, host string) PodSaid {
	return PodSaid{stream, control.Message{Type: kind, Host: host}}
}

func lost(stream StreamID, how Ending) StreamEnded {
	return StreamEnded{Stream: stream, How: how, Last: detached("room"), Err: errors.New("reset")}
}

// inSeat returns a session that plays through stream 1 to pod a.
func inSeat(t *testing.T) *transcript {
	t.Helper()
	s := welcomed(t)
	s.on(joinRoom(), "Locate")
	s.on(s.located(onA), "open 1 to a: join", "route to 1")
	s.on(PodSaid{1, joined})
	s.expectNoDeadline()
	return s
}

// inMove returns a session that also has the standby stream 2 to pod b.
func inMove(t *testing.T) *transcript {
	t.Helper()
	s := inSeat(t)
	s.on(podSays(1, control.Moving, "b1"), "FindHost")
	s.on(HostFound{s.query, podB}, "open 2 to b: join resume (standby)", "route to 1 and 2")
	s.on(podSays(2, control.Joined, "b1"), "send moving b1")
	return s
}

func TestThePlayerIsFreedOfThatSeatAloneBeforeTheyHearThatItIsGone(t *testing.T) {
	s := inSeat(t)
	s.on(StreamEnded{Stream: 1, Last: control.Message{Type: control.Ended}}, "close 1", "unseat ticket-1", "route to 0")
	s.on(Unseated{}, "send ended")
}

func TestAJoinThatCrossedTheLastWordIsNotPassedOn(t *testing.T) {
	s := inSeat(t)
	s.on(StreamEnded{Stream: 1, Last: control.Message{Type: control.Ended, Room: "room"}}, "close 1", "unseat ticket-1", "route to 0")
	s.on(resume(true))
	s.on(Unseated{}, "send ended")
}

func TestAPlayerWhoseSeatAnotherConnectionTookIsNotFreed(t *testing.T) {
	replaced := control.Message{Type: control.Left, Problem: control.Problem{Code: control.Replaced}}
	inSeat(t).on(StreamEnded{Stream: 1, Last: replaced}, "close 1", "send left replaced", "route to 0")
}

func TestAStoppingGatewayDeliversAResultThoughRedisDoesNotAnswer(t *testing.T) {
	s := inSeat(t)
	s.on(StreamEnded{Stream: 1, Last: control.Message{Type: control.Ended}}, "close 1", "unseat ticket-1", "route to 0")
	s.on(Stopping{})
	s.after(CloseTimeout, "send ended", "Closed")
}

func TestThePodHearsWhoseDoingAClosedStreamIs(t *testing.T) {
	inSeat(t).on(HungUp{}, "close 1", "route to 0", "Closed")
	inSeat(t).on(Stopping{}, "close 1 by cluster", "route to 0", "Closed")
	inMove(t).on(lost(1, ByPod), "close 1", "close 2 by cluster", "send detached", "route to 0")
}

func TestAFailedJoinOfAnotherRoomIsNoExcuseForLeavingThisOne(t *testing.T) {
	s := inSeat(t)
	other := joinRoom()
	other.Claim.Room = "other"
	s.on(other, "Locate")
	s.on(s.located(Location{Room: running}), "Report", "close 1", "send detached", "route to 0")
}

func TestARoomThatTheDirectoryLacksIsOverUnlessThePlayerWasInIt(t *testing.T) {
	s := welcomed(t)
	s.on(joinRoom(), "Locate")
	s.on(s.located(Location{Pod: podA}), "unseat ticket-1")
	s.on(Unseated{}, "send left room_closed")

	s.on(resume(false), "Locate")
	s.on(s.located(Location{Pod: podA}), "open 1 to a: join resume", "route to 1")
}

func TestALatecomerTriesAgainWhileTheDirectoryDoesNotAnswer(t *testing.T) {
	seatLost := control.Message{Type: control.Left, Problem: control.Problem{Code: control.SeatLost}}
	s := welcomed(t)
	s.on(joinRoom(), "Locate")
	s.on(s.located(Location{Pod: podA, Unreadable: true}), "open 1 to a: join", "route to 1")
	s.on(StreamEnded{Stream: 1, Last: seatLost}, "close 1", "Report", "send detached", "route to 0")

	s.on(joinRoom(), "Locate")
	s.on(s.located(onA), "open 2 to a: join", "route to 2")
	s.on(StreamEnded{Stream: 2, Last: seatLost}, "close 2", "unseat ticket-1", "route to 0")
}

func TestALeaveWaitsForItsJoinAndSurvivesAHangUp(t *testing.T) {
	s := welcomed(t)
	s.on(joinRoom(), "Locate")
	s.on(request(control.Leave))
	s.on(s.located(onA), "open 1 to a: join", "route to 1")
	s.on(HungUp{}, "tell 1: leave", "close 1", "route to 0", "Closed")
}

func TestAfterACrashTheSessionGoesToTheHeirWithoutWaitingForItsClient(t *testing.T) {
	s := inSeat(t)
	s.on(lost(1, PodGone), "close 1", "send detached", "Locate", "route to 0")
	s.on(s.located(onDeadA), "poll in 25ms")
	s.on(resume(false)) // The client's own retry shares the answer.
	s.on(s.located(onAWithHeirB), "ask heir b")
	s.on(HeirAnswered{s.query, true}, "open 2 to b: join resume silent", "route to 2")
	s.on(PodSaid{2, joined})
	s.expectNoDeadline()
}

func TestAJoinIsNotHeldForEverForAnHeir(t *testing.T) {
	s := inSeat(t)
	s.on(lost(1, PodGone), "close 1", "send detached", "Locate", "route to 0")
	s.on(s.located(onDeadA), "poll in 25ms")
	s.after(heirTimeout, "Report", "send detached")
	s.on(s.located(onAWithHeirB))
}

func TestOnlyAProvenCrashMakesTheSessionRejoinAndOnlyForAPlayerWhoIsStaying(t *testing.T) {
	inSeat(t).on(lost(1, LinkLost), "close 1", "send detached", "route to 0")

	s := inSeat(t)
	s.on(request(control.Leave), "tell 1: leave")
	s.on(lost(1, PodGone), "close 1", "send detached", "route to 0")
}

func TestAJoinToAFrozenPodWatchesForItsHeir(t *testing.T) {
	s := inSeat(t)
	s.on(resume(true), "Locate")
	s.on(s.located(onA), "close 1", "open 2 to a: join resume silent", "route to 2")
	s.after(pollAfter, "poll in 100ms")
	s.on(resume(true))
	s.on(s.located(onA), "poll in 100ms")
	s.on(s.located(onAWithHeirB), "ask heir b")
	s.on(HeirAnswered{s.query, true}, "close 2 by cluster", "open 3 to b: join resume silent", "route to 3")
}

func TestAJoinThatNoPodAnswersIsGivenUp(t *testing.T) {
	s := welcomed(t)
	s.on(joinRoom(), "Locate")
	s.on(s.located(onA), "open 1 to a: join", "route to 1")
	s.after(pollAfter, "poll in 100ms")
	s.after(joinTimeout-pollAfter, "Report", "close 1 by cluster", "send detached", "route to 0")
}

func TestNeitherASpectatorNorAPlayerWhoStillHearsTheRoomHasItRestored(t *testing.T) {
	spectator := resume(true)
	spectator.Claim.Watching = true
	for _, j := range []Join{spectator, resume(false)} {
		s := welcomed(t)
		s.on(j, "Locate")
		s.on(s.located(onAWithHeirB), "open 1 to a: join resume", "route to 1")
	}
}

func TestAJoinGoesToTheRoomsOwnPodIfTheHeirRefuses(t *testing.T) {
	s := welcomed(t)
	s.on(joinRoom(), "Locate")
	s.on(s.located(onAWithHeirB), "ask heir b")
	s.on(HeirAnswered{s.query, false}, "open 1 to a: join", "route to 1")
}

func TestAMoveEndsOnThePodThatHasTheRoom(t *testing.T) {
	inMove(t).on(podSays(1, control.Moved, "b1"), "close 1 by cluster", "send moved b1", "route to 2")
	inMove(t).on(podSays(1, control.Moved, "a1"), "close 2 by cluster", "send moved a1", "route to 1")
	inMove(t).on(lost(2, PodGone), "close 2", "send moved a1", "route to 1")
	inSeat(t).on(podSays(1, control.Moved, "b1"), "close 1 by cluster", "send detached", "route to 0")
}

func TestALeaveThatCrossesAMoveFollowsTheRoom(t *testing.T) {
	s := inMove(t)
	s.on(request(control.Leave), "tell 1: leave")
	s.on(podSays(1, control.Moved, "b1"), "close 1 by cluster", "send moved b1", "tell 2: leave", "route to 2")
}

func TestAPlayerWhoJoinsARestoredRoomHoldsItsSeatAgain(t *testing.T) {
	s := welcomed(t)
	s.on(resume(false), "Locate")
	s.on(s.located(onA), "open 1 to a: join resume", "route to 1")
	s.on(PodSaid{1, control.Message{Type: control.Joined, Epoch: 2}}, "Reseat")
}

func TestAMoveDoesNotWaitForTheLobby(t *testing.T) {
	s := inMove(t)
	s.on(request(control.PartyCreate), "Listen", "ChangeParty")
	s.on(podSays(1, control.Moved, "b1"), "close 1 by cluster", "send moved b1", "route to 2")
}

func TestAnOfferTakesTheStreamOnlyToAPodThatExpectsItThere(t *testing.T) {
	s := inMove(t)
	s.on(offer(1, "a1"), "tell 1: offer #1")
	s.on(offer(2, "b1"), "signal b: offer #2")
	s.on(Signalled{ID: 2, Err: errors.New("NATS is down")}, "Report", "send error offer unavailable #2")
	s.on(PodSaid{1, control.Message{Type: control.Answer, ID: 1}}, "send answer #1")
	s.expectNoDeadline()
}

func TestEveryOfferOnAStreamGetsExactlyOneReply(t *testing.T) {
	s := inSeat(t)
	s.on(offer(1, "a1"), "tell 1: offer #1")
	s.after(offerTimeout, "Report", "send error offer unavailable #1")
	s.on(PodSaid{1, control.Message{Type: control.Answer, ID: 1}})

	s.on(offer(2, "a1"), "tell 1: offer #2")
	s.on(lost(1, LinkLost), "close 1", "send error offer unavailable #2", "send detached", "route to 0")
	s.on(offer(3, "a1"), "send error offer bad_request #3")
}

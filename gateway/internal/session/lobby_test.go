package session

import (
	"errors"
	"testing"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

var (
	errRedis = errors.New("no answer from Redis")
	pair     = cluster.Party{Code: "ABCDEF", Members: make([]cluster.Member, 2)}
	banned   = &control.Problem{Code: control.Banned}
)

func waiting(players int) control.Message {
	return control.Message{Type: control.Queued, Queue: "duel", Waiting: players}
}

func assignedToRoom() control.Message {
	return control.Message{Type: control.Assigned, Assignment: &control.Assignment{Room: "room", Token: "token"}}
}

// inQueue returns a session that has its own ticket.
func inQueue(t *testing.T) *transcript {
	t.Helper()
	s := welcomed(t)
	s.on(request(control.Queue), "Listen", "ReadParty")
	s.on(PartyRead{}, "Draft")
	s.on(Drafted{}, "Enqueue")
	s.on(Enqueued{News: waiting(1)}, "send queued 1 waiting")
	return s
}

// onLeadersTicket returns a session whose party's leader has queued.
func onLeadersTicket(t *testing.T) *transcript {
	t.Helper()
	s := connect(t)
	s.on(Greeted{Welcome: welcome, Party: pair}, "Listen", "send welcome", "ReadParty")
	s.on(PartyRead{Party: pair}, "ReadHolding")
	s.on(HoldingRead{News: waiting(2)}, "send queued 2 waiting")
	return s
}

func TestNothingIsAnsweredBeforeTheWelcome(t *testing.T) {
	s := connect(t)
	s.on(request(control.Cancel))
	s.on(Announced{Text: "hello"})
	s.on(Greeted{Welcome: welcome}, "send welcome", "send announcement hello", "send cancelled")
	s.expectNoDeadline()
}

func TestATicketIsRenewedUntilItsMatchIsFoundAndOnlyNewsIsSent(t *testing.T) {
	s := inQueue(t)
	s.after(refreshEvery, "Recheck")
	s.on(Rechecked{}, "Enqueue again")
	s.on(Enqueued{News: waiting(1)})

	s.on(Hinted{}, "Recheck")
	s.on(Rechecked{}, "Enqueue again")
	s.on(Enqueued{News: waiting(2)}, "send queued 2 waiting")

	s.on(Hinted{}, "Recheck")
	s.on(Rechecked{}, "Enqueue again")
	s.on(Enqueued{News: assignedToRoom()}, "send assigned")
	s.expectNoDeadline()
}

func TestATicketOutlastsAnOutageOfRedis(t *testing.T) {
	s := inQueue(t)
	s.after(refreshEvery, "Recheck")
	s.on(Rechecked{}, "Enqueue again")
	s.on(Enqueued{News: Refusal(control.Message{Type: control.Queue}, Unavailable("queue you"))})
	s.after(refreshEvery, "Recheck")
}

func TestHintsThatComeTogetherCostOneRefresh(t *testing.T) {
	s := inQueue(t)
	s.on(Hinted{}, "Recheck")
	s.on(Hinted{})
	s.on(Hinted{})
	s.on(Rechecked{}, "Enqueue again")
	s.on(Enqueued{News: waiting(1)}, "Recheck")
	s.on(Rechecked{}, "Enqueue again")
	s.on(Enqueued{News: waiting(1)})
}

func TestACancelIsRefusedIfRedisFailsOrAMatchIsFound(t *testing.T) {
	s := inQueue(t)
	s.on(request(control.Cancel), "Withdraw own")
	s.on(Withdrawn{Err: errRedis}, "Report", "send error cancel unavailable")
	s.on(request(control.Cancel), "Withdraw own")
	s.on(Withdrawn{TooLate: true}, "send error cancel already_matched")
	s.on(request(control.Cancel), "Withdraw own")
	s.on(Withdrawn{}, "send cancelled")
	s.expectNoDeadline()
}

func TestAChangeOfPartyEndsTheWait(t *testing.T) {
	s := inQueue(t)
	s.on(request(control.PartyJoin), "ChangeParty")
	s.on(PartyChanged{Party: pair}, "send party", "Withdraw own")
	s.on(Withdrawn{}, "send cancelled party_changed")
}

func TestAMemberHearsThatTheLeaderHasStoppedWaiting(t *testing.T) {
	s := onLeadersTicket(t)
	s.on(Hinted{}, "ReadParty")
	s.on(PartyRead{Party: pair}, "ReadHolding")
	s.on(HoldingRead{}, "send cancelled party_changed")
}

func TestTooManyWaitingRequestsAreRefused(t *testing.T) {
	s := welcomed(t)
	s.on(request(control.Watch), "Watch")
	for range maxBacklog {
		s.on(request(control.Watch))
	}
	s.on(request(control.Watch), "drop too_many_messages", "send error watch too_fast")
}

func TestAnIdlePlayerIsToldOfAnArrangedMatchEvenIfRedisFailsAtFirst(t *testing.T) {
	s := welcomed(t)
	s.on(Arranged{Room: "room"}, "Listen", "ReadHolding")
	s.on(HoldingRead{Err: errRedis})
	s.after(refreshEvery, "ReadHolding")
	s.on(HoldingRead{News: assignedToRoom()}, "send assigned arranged")
	s.expectNoDeadline()
}

func TestALateNoticeDoesNotOfferASeatThatAnotherConnectionAskedFor(t *testing.T) {
	s := welcomed(t)
	s.on(Arranged{Room: "earlier"}, "Listen", "ReadHolding")
	s.on(HoldingRead{News: assignedToRoom()})
	s.expectNoDeadline()
}

func TestAReleasedGoClientDoesNotForfeitAnArrangedSeat(t *testing.T) {
	s := welcomed(t)
	s.on(Arranged{Room: "room"}, "Listen", "ReadHolding")
	s.on(HoldingRead{News: assignedToRoom()}, "send assigned arranged")
	decline := joinRoom()
	decline.Session = "declined" // as the first release sends it
	s.on(decline)
	s.on(request(control.Leave), "send error leave bad_request")

	// Once its program has asked for the seat, the client may give it back.
	s.on(request(control.Queue), "ReadParty")
	s.on(decline, "Locate")
}

func TestAHangUpWithdrawsOnlyThePlayersOwnTicket(t *testing.T) {
	s := inQueue(t)
	s.on(HungUp{}, "Withdraw own")
	s.on(Withdrawn{}, "Closed")

	s = onLeadersTicket(t)
	s.on(HungUp{}, "Depart")
	s.on(Departed{}, "Closed")
}

func TestATicketThatLandsAfterTheHangUpIsWithdrawn(t *testing.T) {
	s := welcomed(t)
	s.on(request(control.Queue), "Listen", "ReadParty")
	s.on(PartyRead{}, "Draft")
	s.on(Drafted{}, "Enqueue")
	s.on(HungUp{})
	s.on(Enqueued{News: waiting(1)}, "send queued 1 waiting", "Withdraw own")
}

func TestAPlayerWhoLeavesTheirPartyAndHangsUpAtOnceHasLeft(t *testing.T) {
	s := connect(t)
	s.on(request(control.PartyLeave))
	s.on(HungUp{})
	s.on(Greeted{Welcome: welcome, Party: pair}, "Listen", "ChangeParty")
	s.on(PartyChanged{}, "send party", "Closed")
}

func TestAStoppingGatewayLeavesTheTicketInItsQueue(t *testing.T) {
	inQueue(t).on(Stopping{}, "Closed")
}

func TestAClosingSessionDoesNotWaitLongForRedis(t *testing.T) {
	s := inQueue(t)
	s.on(HungUp{}, "Withdraw own")
	s.after(CloseTimeout, "Closed")
	s.on(Withdrawn{})
}

func TestABannedPlayerKeepsNothing(t *testing.T) {
	connect(t).on(Greeted{Ban: banned}, "Expelled", "send error hello banned", "Closed")

	s := onLeadersTicket(t)
	s.on(Banned{Why: banned}, "Expelled", "send error hello banned", "Withdraw")
	s.on(Withdrawn{}, "Depart for good")
	s.on(Departed{}, "Closed")

	inSeat(t).on(Banned{Why: banned}, "Expelled", "send error hello banned", "tell 1: leave", "close 1", "route to 0", "Closed")
}

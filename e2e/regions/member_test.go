package regions

import (
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func (p *player) say(text string) {
	p.stage.t.Helper()
	p.call(control.Message{Type: control.SayToParty, ID: 1, Text: text})
}

// stayAway closes the player's connection, and opens the next after a while.
func (p *player) stayAway(d time.Duration) {
	p.travelTime = d
	p.goTo(p.region, "")
	p.travelTime = 0
}

func TestAHostKeepsTheirRoomThroughAMinuteAwayButNotForEver(t *testing.T) {
	s := newStage(t)
	host := s.formParty("casual", s.connect("host", eu, nearEU))[0]
	code := host.party.Code
	host.stayAway(90 * time.Second)
	s.Run(time.Minute)

	friend := s.connect("friend", us, nearUS)
	friend.join(code)
	expect.Equal(t, "the host", friend.party.Members[0].ID, "host")
	expect.Equal(t, "whether the host is away", friend.party.Members[0].Away, true)
	s.await("the host to be back", 35*time.Second, func() bool { return !friend.party.Members[0].Away })
	expect.Equal(t, "the members that the host finds", len(host.party.Members), 2)

	host.stayAway(time.Hour)
	s.await("the lead to pass on", cluster.LeaderLease, func() bool { return friend.party.Members[0].ID == "friend" })
}

func TestAMemberWhoIsAwayShowsAndLeavesAfterTheirLease(t *testing.T) {
	s := newStage(t)
	members := s.formParty("", s.connect("ada", eu, nearEU), s.connect("gone", eu, nearEU))
	ada := members[0]
	members[1].stayAway(time.Hour)
	s.await("the member to be away", time.Second, func() bool { return ada.party.Members[1].Away })
	s.await("the member to leave", cluster.PartyLease, func() bool { return len(ada.party.Members) == 1 })
}

func TestALeaderSeesWhoIsStillPlayingAndRemovesThem(t *testing.T) {
	s := newStage(t)
	busy := s.connect("busy", eu, nearEU)
	s.expectMatch(eu, time.Second, busy.queue("casual"))
	leader := s.formParty("", s.connect("leader", eu, nearEU), busy)[0]
	s.await("the member to show as playing", 5*time.Second, func() bool { return leader.party.Members[1].Playing })

	busy.ask(control.Message{Type: control.PartyRemove, Member: "leader"}).expectRefusal(control.NotLeader, "only leader")
	leader.call(control.Message{Type: control.PartyRemove, Member: "busy"})
	s.await("the member to be told", time.Second, func() bool { return busy.party == nil })
	s.expectMatch(eu, time.Second, leader.queue("casual"))
}

func TestAPartysChatGoesOnInTheRegionThatItMovesTo(t *testing.T) {
	s := newStage(t)
	members := s.formParty("casual", s.connect("ada", eu, nearEU), s.connect("kim", asia, nearAsia))
	ada, kim := members[0], members[1]
	ada.say("one")
	kim.say("two")
	s.Run(time.Second)
	s.expectMatch(us, 2*time.Second, ada.queue("casual"), kim)
	kim.say("three")
	late := s.connect("late", eu, nearEU)
	late.join(ada.party.Code)
	ada.say("four")
	s.Run(5 * time.Second)
	for _, p := range members {
		expect.Equal(t, "what "+p.id+" heard", strings.Join(p.heard, ", "), "ada: one, kim: two, kim: three, ada: four")
	}
	expect.Equal(t, "what a latecomer heard", strings.Join(late.heard, ", "), "ada: four")
}

func TestAPartysChatIsLimitedAndIsForMembersOnly(t *testing.T) {
	s := newStage(t)
	ada := s.connect("ada", eu, nearEU)
	say := func(text string) *player {
		return ada.ask(control.Message{Type: control.SayToParty, ID: 1, Text: text})
	}
	say("anybody?").expectRefusal(control.NoParty, "not in a party")
	s.formParty("", ada)
	say(" ").expectRefusal(control.BadRequest, "0 characters")
	say(strings.Repeat("é", control.MaxSaid+1)).expectRefusal(control.BadRequest, "201 characters")
	say("a\nb").expectRefusal(control.BadRequest, "line break")
	s.settle()
	for range control.ChatBurst {
		ada.say("spam")
	}
	say("spam").expectRefusal(control.TooFast, "too fast")
	expect.Equal(t, "the messages that passed", len(ada.heard), control.ChatBurst)
}

func TestATicketSaysWhenItNoLongerWaitsOnlyForARematch(t *testing.T) {
	s := newStage(t)
	ada, bo := s.connect("ada", eu, nearEU), s.connect("bo", eu, nearEU)
	s.expectMatch(eu, time.Second, ada.queue("duel"), bo.queue("duel"))
	room := ada.seat.Room
	s.endMatch(ada, bo)
	ada.ask(control.Message{Type: control.Queue, Queue: "duel", Rematch: room})
	s.Run(cluster.RematchWait - time.Second)
	expect.Equal(t, "the rematch that is waited for", ada.queued.Rematch, room)
	s.await("the ticket to be open to any match", 4*time.Second, func() bool { return ada.queued.Rematch == "" })
}

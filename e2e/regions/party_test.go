package regions

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// formParty has the first player make a party, or a private room of a queue, and the others join it.
func (s *stage) formParty(queue string, members ...*player) []*player {
	s.t.Helper()
	members[0].call(control.Message{Type: control.PartyCreate, Queue: queue})
	for _, m := range members[1:] {
		m.join(members[0].party.Code)
	}
	s.Run(time.Second)
	expect.Equal(s.t, "members", len(members[0].party.Members), len(members))
	return members
}

func (p *player) join(code string) {
	p.stage.t.Helper()
	p.call(control.Message{Type: control.PartyJoin, PartyCode: code})
}

// endMatch ends the match of some players, as their pod would.
func (s *stage) endMatch(players ...*player) {
	stored := s.regions[players[0].region].store
	room := must(stored.Rooms.Get(s.t.Context(), players[0].seat.Room))
	result := control.Result{ID: room.Room, Room: room.Room, Queue: room.Queue.Name, EndedAt: s.Now()}
	for _, p := range players {
		result.Standings = append(result.Standings, control.Standing{Occupant: control.Occupant{Player: p.id, Seat: p.seat.Seat, Team: p.seat.Seat % 2}})
		p.seat = nil
	}
	ok(stored.Rooms.End(s.t.Context(), room, cluster.Outcome{Result: &result}))
}

func TestAPartyPlaysWhereItsWorstRoundTripIsLowest(t *testing.T) {
	for name, queue := range map[string]string{"a party": "", "a private room": "casual"} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			members := s.formParty(queue, s.connect("ada", eu, nearEU), s.connect("kim", asia, nearAsia))
			ada, kim := members[0], members[1]
			kim.call(control.Message{Type: control.PartyJoin, PartyCode: ada.party.Code, Team: new(1)})
			s.Run(time.Second)
			before := ada.party
			ada.parties, kim.parties = nil, nil

			ada.travelTime = time.Second // The leader arrives last, and must still lead.
			ada.queue("casual")
			s.expectMatch(us, 2*time.Second, ada, kim)
			kim.expectMoves("eu asked", "us best")
			for _, told := range append(ada.parties, kim.parties...) {
				if !reflect.DeepEqual(told, before) {
					t.Errorf("a member was told of the party %+v, want only %+v", told, before)
				}
			}
		})
	}
}

func TestACodeLeadsToItsPartyFromAnyRegionWhereverItHasMoved(t *testing.T) {
	s := newStage(t)
	kim := s.formParty("casual", s.connect("kim", asia, nearUS))[0]
	code := kim.party.Code
	if !strings.HasPrefix(code, "EAST-ASIA-") {
		t.Fatalf("the code is %s, want one that names its region", code)
	}
	s.expectMatch(us, time.Second, kim.queue("casual"))
	s.endMatch(kim)
	s.Run(2 * cluster.PartyLease)

	ada := s.connect("ada", eu, nearEU)
	ada.join(strings.ToLower(strings.ReplaceAll(code, "-", "")))
	ada.expectMoves(asia+" asked", "us asked")
	expect.Equal(t, "the code", ada.party.Code, code)

	// The party goes home, and its code no longer leads away from there.
	s.Run(time.Second)
	s.expectMatch(asia, time.Second, kim.ask(control.Message{Type: control.Queue, Queue: "casual", Region: asia}), ada)
	bo := s.connect("bo", us, nearUS)
	bo.join(code)
	bo.expectMoves(asia + " asked")
	expect.Equal(t, "members", len(bo.party.Members), 3)
	expect.Equal(t, "the leader", bo.party.Members[0].ID, "kim")
}

func TestTheCodeOfAPartyThatHasBrokenUpElsewhereComesToAnEnd(t *testing.T) {
	s := newStage(t)
	ada := s.formParty("", s.connect("ada", eu, nearUS))[0]
	code := ada.party.Code
	s.expectMatch(us, time.Second, ada.queue("casual"))
	ada.call(control.Message{Type: control.PartyLeave})

	for _, region := range s.config.RegionNames() {
		late := s.connect("late in "+region, region, nearEU)
		late.join(code)
		late.expectRefusal(control.NoParty, "it may have broken up")
	}
}

func TestAReleasedClientIsToldWhereAPartyIsAndKeepsItsOwnFromMoving(t *testing.T) {
	s := newStage(t)
	members := s.formParty("", s.connect("ada", eu, nearUS), s.connect("released", eu, nil))
	s.expectMatch(eu, time.Second, members[0].queue("casual"), members[1])

	other := s.connect("other", us, nil)
	other.join(members[0].party.Code)
	other.expectRefusal(control.WrongRegion, "that party is in the region eu; join it at http://eu.test")
}

func TestALeaderDoesNotPlayWithoutAMemberWhoIsLate(t *testing.T) {
	s := newStage(t)
	members := s.formParty("", s.connect("ada", eu, nearUS), s.connect("slow", eu, nearUS))
	ada, slow := members[0], members[1]
	slow.travelTime = 8 * time.Second
	ada.queue("casual").expectRefusal(control.PartyChanged, "not all of your party reached the region us")

	s.await("the slow member", 10*time.Second, func() bool { return len(ada.party.Members) == 2 })
	s.expectMatch(us, time.Second, ada.queue("casual"), slow)
}

func TestAMemberWhoCannotReachTheNewRegionMayGoBack(t *testing.T) {
	s := newStage(t)
	members := s.formParty("", s.connect("ada", eu, nearUS), s.connect("stuck", eu, nearUS))
	stuck := members[1]
	stuck.travelTime = time.Hour
	members[0].queue("casual")
	s.await("the redirect", time.Second, func() bool { return stuck.region == us })

	stuck.travelTime = 0
	stuck.goTo(eu, stuck.transfer)
	s.Run(10 * time.Second)
	stuck.expectMoves("us best")
	expect.Equal(t, "their party", stuck.party, nil)
}

func TestAPartyStaysWhileAMemberIsStillPlaying(t *testing.T) {
	s := newStage(t)
	busy := s.connect("busy", eu, nearUS)
	s.expectMatch(eu, time.Second, busy.ask(control.Message{Type: control.Queue, Queue: "casual", Region: eu}))
	leader := s.formParty("", s.connect("leader", eu, nearUS), busy)[0]
	leader.queue("casual").expectRefusal(control.Busy, "busy is in another match")
	busy.expectMoves()
}

func TestAMemberWhoWasAwayFollowsTheirPartyOutOfAClosedRegion(t *testing.T) {
	s := newStage(t)
	members := s.formParty("casual", s.connect("host", eu, nearEU), s.connect("away", eu, nearEU))
	host, away := members[0], members[1]
	away.travelTime = 10 * time.Second
	away.goTo(eu, "")
	away.travelTime = 0
	s.close(eu)
	s.settle()

	s.expectMatch(us, time.Second, host.queue("casual"))
	s.await("the member to follow", 10*time.Second, func() bool { return len(host.party.Members) == 2 })
	away.expectMoves("us closed")
}

func TestARematchStaysInItsRegionAndTheNextMatchDoesNot(t *testing.T) {
	s := newStage(t)
	ada, bo := s.connect("ada", us, nearEU), s.connect("bo", us, nearUS)
	s.expectMatch(us, time.Second, ada.ask(control.Message{Type: control.Queue, Queue: "duel", Region: us}), bo.queue("duel"))
	rematch := control.Message{Type: control.Queue, Queue: "duel", Rematch: ada.seat.Room}
	s.endMatch(ada, bo)
	s.expectMatch(us, 3*time.Second, ada.ask(rematch), bo.ask(rematch))

	rematch.Rematch = ada.seat.Room
	s.endMatch(ada, bo)
	s.expectMatch(eu, time.Second, ada.queue("casual"))
	s.close(us)
	s.settle()
	bo.ask(rematch).expectRefusal(control.Refused, "there can be no rematch")
}

func TestASpectatorsLinkWorksFromAnyRegion(t *testing.T) {
	s := newStage(t)
	kim := s.connect("kim", asia, nearAsia)
	s.expectMatch(asia, time.Second, kim.queue("casual"))

	watcher := s.connect("watcher", eu, nearEU)
	watcher.call(control.Message{Type: control.Watch, Room: kim.seat.Room})
	s.expectMatch(asia, 0, kim, watcher)

	watcher.call(control.Message{Type: control.Watch, Room: control.RoomInRegion(us, "nosuchroomatall2")})
	watcher.expectRefusal(control.NotFound, "that match is over")
}

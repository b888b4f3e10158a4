package services

import (
	"strings"
	"sync"
	"testing"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/client"
)

// later runs a call that waits for a match, and returns a way to get its outcome.
func later(call func() (*client.Match, error)) func() (*client.Match, error) {
	once := sync.OnceValues(call)
	go once() //nolint:errcheck // the caller reads it
	return once
}

func (c *cluster) follow(player *client.Client) func() (*client.Match, error) {
	return later(func() (*client.Match, error) { return player.Follow(c.ctx(), client.PlayOptions{}) })
}

func (c *cluster) ask(player *client.Client, queue string, o client.PlayOptions) func() (*client.Match, error) {
	return later(func() (*client.Match, error) { return player.Play(c.ctx(), queue, o) })
}

func (c *cluster) refusal(player *client.Client, queue string) string {
	_, err := player.Play(c.ctx(), queue, client.PlayOptions{})
	return code(err)
}

func (c *cluster) awaitMembers(player *client.Client, n int) {
	c.t.Helper()
	testenv.Await(c.t, "the party to change", func() bool { return len(player.Party().Members) == n })
}

func team(m *client.Match) int { return m.Seat() % 2 }

func TestAPartyAcrossGatewaysPlaysOnOneTeamWithOrWithoutNATS(t *testing.T) {
	for _, nats := range []bool{true, false} {
		t.Run(map[bool]string{true: "with", false: "without"}[nats], func(t *testing.T) {
			c, gateway, _ := startCluster(t)
			ada, bob := c.dial(gateway, client.Options{}), c.dial(c.gateway(""), client.Options{})
			if !nats {
				c.stopNATS()
			}
			party := must(ada.CreateParty(c.ctx(), client.PartyOptions{}))
			must(bob.JoinParty(c.ctx(), " "+strings.ToLower(party.Code[:3]+"-"+party.Code[3:]), client.PartyOptions{Data: testgame.Look{Skin: 4}}))
			c.awaitMembers(ada, 2)
			if got := c.refusal(bob, "sides") + " " + c.refusal(ada, "pair"); got != "not_leader party_unfit" {
				t.Errorf("refusals: %s", got)
			}

			stranger := c.ask(c.dial(gateway, client.Options{}), "sides", client.PlayOptions{})
			c.awaitWaiting("sides", 1)
			leader, member := c.ask(ada, "sides", client.PlayOptions{}), c.follow(bob)
			last := c.play("sides", c.dial(gateway, client.Options{}))[0]
			a, b := must(leader()), must(member())
			if a.Room() != b.Room() || team(a) != team(b) || team(last) == team(a) || team(must(stranger())) == team(a) {
				t.Errorf("seats %d and %d among %+v", a.Seat(), b.Seat(), a.Players())
			}
			testenv.Await(t, "the member's data", func() bool { return confirmed(a).Skins[b.Seat()] == 4 })

			a.Leave()
			if got := c.refusal(ada, "sides"); got != "busy" {
				t.Errorf("while a member plays on: %s", got)
			}
		})
	}
}

func TestAChangeToAQueuedPartyEndsItsWait(t *testing.T) {
	c, gateway, _ := startCluster(t)
	ada, bob := c.dial(gateway, client.Options{}), c.socket(gateway, "")
	join := control.Message{Type: control.PartyJoin, PartyCode: must(ada.CreateParty(c.ctx(), client.PartyOptions{})).Code}
	for _, change := range []control.Message{join, {Type: control.Cancel}, {Type: control.PartyLeave}} {
		waiting := c.ask(ada, "sides", client.PlayOptions{})
		c.awaitWaiting("sides", 1)
		if change.Type != control.PartyJoin {
			bob.expect(control.Queued)
		}
		bob.send(change)
		if _, err := waiting(); code(err) != client.CodePartyChanged || len(c.waiting("sides")) != 0 {
			t.Errorf("after %s: %v", change.Type, err)
		}
	}
	c.awaitMembers(ada, 1)
}

func TestAPartyOutlastsAConnectionAndPassesOnItsLead(t *testing.T) {
	c, gateway, _ := startCluster(t)
	ada, bob := c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{})
	party := must(ada.CreateParty(c.ctx(), client.PartyOptions{}))
	if _, err := bob.JoinParty(c.ctx(), "{no}*", client.PartyOptions{}); code(err) != client.CodeNoParty {
		t.Errorf("a wrong code: %v", err)
	}
	must(bob.JoinParty(c.ctx(), party.Code, client.PartyOptions{}))
	bob.Close()
	bob = c.dial(gateway, client.Options{Token: bob.Token()})
	if bob.Party().Code != party.Code || ada.LeaveParty(c.ctx()) != nil || ada.Party() != nil {
		t.Fatalf("parties: %+v and %+v", ada.Party(), bob.Party())
	}
	c.awaitMembers(bob, 1)
	c.play("solo", bob)
}

func TestAPrivateRoomStartsWhenItsHostSaysAndTakesNoStranger(t *testing.T) {
	c, gateway, _ := startCluster(t)
	host := c.dial(gateway, client.Options{})
	must(host.CreatePrivateRoom(c.ctx(), "pair", client.PartyOptions{}))
	if got := c.refusal(host, "pair"); got != client.CodePartyUnfit {
		t.Errorf("starting with too few: %s", got)
	}

	room := must(host.CreatePrivateRoom(c.ctx(), "open", client.PartyOptions{Team: new(1)}))
	friend, third := c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{})
	must(friend.JoinParty(c.ctx(), room.Code, client.PartyOptions{Team: new(1)}))
	must(third.JoinParty(c.ctx(), room.Code, client.PartyOptions{}))
	if _, err := c.dial(gateway, client.Options{}).JoinParty(c.ctx(), room.Code, client.PartyOptions{}); code(err) != client.CodePartyFull || third.LeaveParty(c.ctx()) != nil {
		t.Errorf("a fourth: %v", err)
	}
	a := c.play("open", host)[0]
	b := must(friend.Follow(c.ctx(), client.PlayOptions{}))
	if stranger := c.play("open", third)[0]; a.Room() != b.Room() || team(a) != 1 || team(b) != 1 || stranger.Room() == a.Room() {
		t.Errorf("%+v", a.Players())
	}
}

func TestChatIsTextForTheWholeRoomAndIsLimited(t *testing.T) {
	c, gateway, _ := startCluster(t)
	heard := make(chan string, 99)
	listener := c.ask(c.dial(gateway, client.Options{}), "pair", client.PlayOptions{OnSaid: func(from client.Player, text string) { heard <- from.Name + ": " + text }})
	m := c.play("pair", c.dial(gateway, client.Options{Name: "سلمى"}))[0]
	must(listener())
	const text = "<b>안녕</b> 👩‍🚀 =1+1"
	if err := m.Say(c.ctx(), text); err != nil || <-heard != "سلمى: "+text {
		t.Errorf("it did not arrive as it was: %v", err)
	}
	for _, bad := range []string{" ", "a\x1b[2J", strings.Repeat("é", 201)} {
		if got := code(m.Say(c.ctx(), bad)); got != "bad_request" {
			t.Errorf("%.9q: %s", bad, got)
		}
	}
	said := 1
	for m.Say(c.ctx(), "spam") == nil {
		said++
	}
	if said < 5 || said > 15 {
		t.Errorf("%d messages passed", said)
	}
}

func TestAPartyIsNotQueuedWithoutOpponentsOrWithAMemberWhoHasGone(t *testing.T) {
	c, gateway, _ := startCluster(t)
	ada, bob := c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{})
	must(bob.JoinParty(c.ctx(), must(ada.CreateParty(c.ctx(), client.PartyOptions{})).Code, client.PartyOptions{}))
	if got := c.refusal(ada, "long"); got != client.CodePartyUnfit {
		t.Errorf("as large as a match: %s", got)
	}
	waiting := c.ask(ada, "sides", client.PlayOptions{})
	c.awaitWaiting("sides", 1)
	bob.Close()
	if _, err := waiting(); code(err) != client.CodeBusy || c.refusal(ada, "sides") != client.CodeBusy {
		t.Errorf("with a member gone: %v", err)
	}
}

func TestARematchDoesNotSplitAPartyThatIsNew(t *testing.T) {
	c := newCluster(t)
	c.config.Store("queues: [{name: tally, teams: 2, team_size: 2, min_players: 2, wait: 0s, options: {end_at: 60}}]")
	c.matchmaker()
	c.pod(nil)
	gateway := c.gateway("")
	ada, friend := c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{})
	m := c.play("tally", ada, c.dial(gateway, client.Options{}))[0]
	must(m.Result())
	must(friend.JoinParty(c.ctx(), must(ada.CreateParty(c.ctx(), client.PartyOptions{})).Code, client.PartyOptions{}))
	following := c.follow(friend)
	if again := must(ada.Play(c.ctx(), "tally", client.PlayOptions{Rematch: m.Room()})); team(again) != team(must(following())) {
		t.Errorf("%+v", again.Players())
	}
}

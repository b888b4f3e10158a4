package services

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/studio"
)

// hearParty returns options for a guest, and a way to wait for a line of their party's chat.
func hearParty(t *testing.T, name string) (client.Options, func(want string)) {
	var latest atomic.Value
	options := client.Options{Name: name, OnSaidToParty: func(from client.Member, text string) { latest.Store(from.Name + ": " + text) }}
	return options, func(want string) {
		t.Helper()
		testenv.Await(t, name+" to hear "+want, func() bool { return latest.Load() == want })
	}
}

func TestAPartysChatFollowsTheOperatorsPolicyAndOutlastsNATS(t *testing.T) {
	c, gateway, _ := startCluster(t)
	o := c.admin()
	options, awaitLine := hearParty(t, "Bo")
	ada, bo := c.dial(gateway, client.Options{Name: "Ada"}), c.dial(c.gateway(""), options)
	must(bo.JoinParty(c.ctx(), must(ada.CreatePrivateRoom(c.ctx(), "pair", client.PartyOptions{})).Code, client.PartyOptions{}))
	o.expect(200, "POST", "/v1/policy/words", `{"words": ["darn"]}`)
	offIn := func(queue string) func(control.QueueList) bool {
		return func(l control.QueueList) bool {
			for _, q := range l.Items {
				if q.Name == queue {
					return q.ChatOff
				}
			}
			return false
		}
	}
	setPolicy(o, gateway, "chat", `{"on": false, "queue": "solo"}`, offIn("solo"))
	expect.Equal(t, "the error of a message", ada.SayToParty(c.ctx(), "<b>darn</b> 👩‍🚀"), nil)
	awaitLine("Ada: <b>****</b> 👩‍🚀")
	_, err := ada.RenameInParty(c.ctx(), "Darn")
	expect.Equal(t, "a rename to a blocked word", code(err), "bad_request")

	c.stopNATS()
	expect.Equal(t, "the error of a message without NATS", ada.SayToParty(c.ctx(), "still here"), nil)
	awaitLine("Ada: still here")

	setPolicy(o, gateway, "chat", `{"on": false, "queue": "pair"}`, offIn("pair"))
	expectRefusal(t, ada.SayToParty(c.ctx(), "hello"), "chat is turned off")
	must(ada.CreateParty(c.ctx(), client.PartyOptions{}))
	expect.Equal(t, "a message in a party, which has no queue", ada.SayToParty(c.ctx(), "hello"), nil)
	setPolicy(o, gateway, "chat", `{"on": false}`, offIn("sides"))
	expectRefusal(t, ada.SayToParty(c.ctx(), "hello"), "chat is turned off")
}

func TestTheModerateHookSeesAPartysChatAndNewNames(t *testing.T) {
	s := startStudio(t, studio.Spec[profile]{Moderate: func(_ context.Context, text studio.Text) (string, error) {
		if strings.Contains(text.Text, "http") {
			return "", studio.Refuse("Not here.")
		}
		return strings.ToLower(text.Text), nil
	}}, nil)
	options, awaitLine := hearParty(t, "Ada")
	ada := s.dial(s.gateway, options)
	must(ada.CreateParty(s.ctx(), client.PartyOptions{}))
	expectRefusal(t, ada.SayToParty(s.ctx(), "see http"), "Not here.")
	_, err := ada.RenameInParty(s.ctx(), "http")
	expectRefusal(t, err, "Not here.")
	must(ada.RenameInParty(s.ctx(), "Countess"))
	expect.Equal(t, "the error of a message", ada.SayToParty(s.ctx(), "HELLO"), nil)
	awaitLine("countess: hello")
}

func TestARenamedGuestKeepsTheirPlaceTheirTeamAndTheirID(t *testing.T) {
	c, gateway, _ := startCluster(t)
	host, friend := c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{})
	room := must(host.CreatePrivateRoom(c.ctx(), "open", client.PartyOptions{Team: new(1)}))
	must(friend.JoinParty(c.ctx(), room.Code, client.PartyOptions{Team: new(1)}))
	must(host.RenameInParty(c.ctx(), "Ada"))
	must(friend.RenameInParty(c.ctx(), " Bo "))
	_, err := friend.RenameInParty(c.ctx(), " ")
	expect.Equal(t, "an empty name", code(err), "bad_request")
	expect.Equal(t, "the player of the new token", must(c.keys.CheckPlayer(friend.Token())), control.Player{ID: friend.ID(), Name: "Bo"})

	names := map[string]int{}
	for _, p := range c.play("open", host)[0].Players() {
		names[p.Name] = p.Team
	}
	expect.Equal(t, "Ada's team", names["Ada"], 1)
	expect.Equal(t, "Bo's team", names["Bo"], 1)
	expect.Equal(t, "the members after a removal", len(must(host.RemoveFromParty(c.ctx(), friend.ID())).Members), 1)
	testenv.Await(t, "the friend to be told", func() bool { return friend.Party() == nil })
}

func TestAPlayerIsToldOfARequestForARematchAndOfItsEnd(t *testing.T) {
	c := newCluster(t)
	c.config.Store("queues: [{name: tally, teams: 2, team_size: 1, min_players: 2, options: {end_at: 30}}]")
	c.matchmaker()
	c.pod(nil)
	gateway := c.gateway("")
	var told atomic.Value
	bo := c.dial(gateway, client.Options{OnRematch: func(room string, players []client.Member) {
		for _, p := range players {
			room += " " + p.Name
		}
		told.Store(room)
	}})
	ada := c.dial(gateway, client.Options{Name: "Ada"})
	m := c.play("tally", ada, bo)[0]
	must(m.Result())

	ctx, cancel := context.WithCancel(c.ctx())
	defer cancel()
	asking := later(func() (*client.Match, error) { return ada.Play(ctx, "tally", client.PlayOptions{Rematch: m.Room()}) })
	testenv.Await(t, "the request", func() bool { return told.Load() == m.Room()+" Ada" })
	cancel()
	if _, err := asking(); err == nil {
		t.Error("a rematch began, though only one player asked")
	}
	testenv.Await(t, "the request to end", func() bool { return told.Load() == m.Room() })
}

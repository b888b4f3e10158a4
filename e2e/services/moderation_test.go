package services

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/studio"
)

// setPolicy changes the policy, and waits until a gateway's list of queues shows it.
func setPolicy(o operator, gateway *running, part, body string, shown func(control.QueueList) bool) {
	o.expect(200, "POST", "/v1/policy/"+part, body)
	public := operator{o.t, gateway.address, http.Header{}}
	testenv.Await(o.t, "the gateway to apply "+body, func() bool { return shown(read[control.QueueList](public, "/v1/queues")) })
}

func TestOperatorsModerateNamesAndChatAndReadReports(t *testing.T) {
	c, gateway, _ := startCluster(t)
	o := c.admin()
	dial := func(id, name string) *client.Client {
		return c.dial(gateway, client.Options{Token: c.keys.SignPlayer(control.Player{ID: id, Name: name})})
	}
	ada, bo := dial("ada", "Ada"), dial("bo", "Darn Bo")
	o.expect(200, "POST", "/v1/policy/words", `{"words": ["darn"]}`)
	o.expect(200, "POST", "/v1/players/ada/rename", `{"name": "Countess"}`)
	setPolicy(o, gateway, "maintenance", `{"message": "Back at six."}`, func(l control.QueueList) bool { return l.Maintenance == "Back at six." })
	_, err := ada.Play(c.ctx(), "pair", client.PlayOptions{})
	expectRefusal(t, err, "Back at six.")
	signIn := operator{t, gateway.address, http.Header{}}.open("POST", "/v1/guests", `{"name": "DÁRN"}`)
	defer signIn.Body.Close()
	expect.Equal(t, "the status of a sign-in with a blocked name", signIn.StatusCode, http.StatusBadRequest)
	rude := ratings.Contender{Name: "Darn Cy", Matches: 1}
	must(c.store.Records.Ratings.Import(c.ctx(), "rated", ratings.Entry{Player: "cy", Contender: rude}))
	expect.Equal(t, "an older name on the leaderboard", must(ada.Leaderboard(c.ctx(), "rated", 0, 1)).Players[0].Name, "**** Cy")
	setPolicy(o, gateway, "maintenance", `{"message": ""}`, func(l control.QueueList) bool { return l.Maintenance == "" })

	matches := c.play("pair", ada, bo)
	expect.Equal(t, "Ada's message", matches[0].Say(c.ctx(), "hello"), nil)
	expect.Equal(t, "Bo's message", matches[1].Say(c.ctx(), "<b>darn</b> you"), nil)
	expect.Equal(t, "a report on a stranger", code(bo.Report(c.ctx(), "cy", "")), "not_found")
	expect.Equal(t, "the report", bo.Report(c.ctx(), "ada", "<i>rude</i>"), nil)
	report := read[adminapi.Page[adminapi.Report]](o, "/v1/reports?player=ada").Items[0]
	heard := report.Reason
	for _, line := range report.Chat {
		heard += " / " + line.Name + ": " + line.Text
	}
	expect.Equal(t, "the report's text", heard, "<i>rude</i> / Countess: hello / **** Bo: <b>****</b> you")
	o.expect(200, "POST", "/v1/reports/"+report.ID+"/dismiss", "")
	o.expect(404, "GET", "/v1/reports/"+report.ID, "")

	offOnlyIn := func(queue string) func(control.QueueList) bool {
		return func(l control.QueueList) bool {
			for _, q := range l.Items {
				if q.ChatOff != (queue == "" || q.Name == queue) {
					return false
				}
			}
			return true
		}
	}
	setPolicy(o, gateway, "chat", `{"on": false, "queue": "solo"}`, offOnlyIn("solo"))
	must(c.direct.HDel(c.ctx(), "tickyard:{room:"+matches[0].Room()+"}", "queue").Result()) // Chat must not depend on Redis.
	expect.Equal(t, "a message in another queue", matches[0].Say(c.ctx(), "still here"), nil)
	o.expect(200, "POST", "/v1/policy/chat", `{"on": true, "queue": "solo"}`)
	setPolicy(o, gateway, "chat", `{"on": false, "queue": "pair"}`, offOnlyIn("pair"))
	expectRefusal(t, matches[0].Say(c.ctx(), "hello"), "chat is turned off")
	o.expect(200, "POST", "/v1/policy/chat", `{"on": true, "queue": "pair"}`)
	setPolicy(o, gateway, "chat", `{"on": false}`, offOnlyIn(""))
	expectRefusal(t, matches[0].Say(c.ctx(), "hello"), "chat is turned off")
}

func TestTheModerateHookChangesOrRefusesText(t *testing.T) {
	s := startStudio(t, studio.Spec[profile]{Moderate: func(_ context.Context, text studio.Text) (string, error) {
		if strings.Contains(text.Text, "http") || (text.IsName && text.Player.ID == "bo") {
			return "", studio.Refuse("Not here.")
		}
		return strings.ToLower(text.Text), nil
	}}, nil)
	_, err := s.player("bo").Play(s.ctx(), "pair", client.PlayOptions{})
	expectRefusal(t, err, "Not here.")

	heard := make(chan string, 9)
	listener := s.ask(s.player("cy"), "pair", client.PlayOptions{OnSaid: func(from client.Player, text string) { heard <- from.Name + ": " + text }})
	m := s.play("pair", s.player("ada"))[0]
	must(listener())
	expectRefusal(t, m.Say(s.ctx(), "see http://example.com"), "Not here.")
	expect.Equal(t, "the error of a message", m.Say(s.ctx(), "HELLO"), nil)
	expect.Equal(t, "what was heard first", <-heard, "ada: hello")
}

func TestAResultKeepsThePodAndEachPlayersLink(t *testing.T) {
	c, gateway, _ := startCluster(t)
	o := c.admin()
	const order = `{"queue": "solo", "options": {"end_at": 150}, "players": [{"id": "ada"}]}`
	room := decoded[adminapi.Room](o.expect(201, "POST", "/v1/matches", order))
	ada := c.dial(gateway, client.Options{Token: c.keys.SignPlayer(control.Player{ID: "ada"}), NoWebRTC: true})
	c.recorded(ada, must(c.play("solo", ada)[0].Result()).ID)
	result := read[control.Result](o, "/v1/matches/"+room.ID)
	expect.Equal(t, "the pod", result.Pod, room.Pod)
	expect.Equal(t, "the link", result.Standings[0].Connection.Link, "websocket")
	expect.Above(t, "the seconds measured", result.Standings[0].Connection.Seconds, 0)
}

func TestAGivenNameReachesAPartyAndAnArrangedMatch(t *testing.T) {
	s := startStudio(t, studio.Spec[profile]{}, nil)
	o := s.admin()
	o.expect(200, "POST", "/v1/players/cy/rename", `{"name": "Cyrus"}`)
	room := decoded[adminapi.Room](o.expect(201, "POST", "/v1/matches", `{"queue": "solo", "players": [{"id": "cy", "name": "Rude"}]}`))
	expect.Equal(t, "the name in an arranged match", must(s.store.Rooms.Get(s.ctx(), room.ID)).Seats[0].Name, "Cyrus")

	ada, bo := s.player("ada"), s.player("bo")
	party := must(ada.CreatePrivateRoom(s.ctx(), "pair", client.PartyOptions{}))
	must(bo.JoinParty(s.ctx(), party.Code, client.PartyOptions{}))
	o.expect(200, "POST", "/v1/players/bo/rename", `{"name": "Robert"}`)
	testenv.Await(t, "Ada to see Bo in her room", func() bool { return len(ada.Party().Members) == 2 })
	seats := must(s.store.Rooms.Get(s.ctx(), s.play("pair", ada)[0].Room())).Seats
	expect.Equal(t, "the name of one who was renamed in a party", seats[1].Name, "Robert")
}

package services

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/admin"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
)

const operatorToken, readerToken = "an-operators-token", "a-readers-token"

// An operator calls an admin, with some headers.
type operator struct {
	t       *testing.T
	address string
	header  http.Header
}

func (c *cluster) admin() operator {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	settings := admin.Settings{Listener: l, Tokens: []admin.Token{{Name: "ada", Secret: operatorToken, Operator: true}, {Name: "bo", Secret: readerToken}}}
	c.run("", func(ctx context.Context, env process.Env) error { return admin.Run(ctx, env, settings) })
	return operator{c.t, l.Addr().String(), http.Header{"Authorization": {"Bearer " + operatorToken}}}
}

func (o operator) with(name, value string) operator {
	o.header = o.header.Clone()
	o.header.Set(name, value)
	return o
}

func (o operator) open(method, path, body string) *http.Response {
	request := must(http.NewRequestWithContext(o.t.Context(), method, "http://"+o.address+path, strings.NewReader(body)))
	request.Header, request.Close = o.header, true
	return must(http.DefaultClient.Do(request))
}

// expect makes a request that must get a status, and a problem if that is a refusal.
func (o operator) expect(status int, method, path, body string) []byte {
	o.t.Helper()
	response := o.open(method, path, body)
	defer response.Body.Close()
	text := must(io.ReadAll(response.Body))
	if kind := response.Header.Get("Content-Type"); response.StatusCode != status || (status >= 400 && kind != "application/problem+json") {
		o.t.Fatalf("%s %s: %s, %s, %s", method, path, response.Status, kind, text)
	}
	return text
}

func decoded[T any](text []byte) (value T) {
	if err := json.Unmarshal(text, &value); err != nil {
		panic(err)
	}
	return value
}

func read[T any](o operator, path string) T {
	o.t.Helper()
	return decoded[T](o.expect(200, "GET", path, ""))
}

func items[T any](o operator, path string) []T {
	o.t.Helper()
	return read[adminapi.Page[T]](o, path).Items
}

func TestEveryAdminRouteRefusesAllButTheRightToken(t *testing.T) {
	c, gateway, _ := startCluster(t)
	o := c.admin()
	player, seat := c.seatedSocket(gateway)
	paths := read[struct{ Paths map[string]map[string]any }](o, "/openapi.json").Paths
	paths["/openapi.json"], paths["/openapi.yaml"], paths["/v1/nothing"] = map[string]any{"get": nil}, map[string]any{"get": nil}, map[string]any{"delete": nil}
	changes := 0
	for path, methods := range paths {
		for method := range methods {
			method, path := strings.ToUpper(method), strings.Replace(path, "{id}", seat.Room, 1)
			for _, header := range []string{"", "Bearer", "Bearer wrong", "Bearer " + operatorToken[1:], "Basic " + operatorToken, "Bearer " + player.token, "Bearer " + seat.Token, "Bearer " + c.keys.SignService()} {
				o.with("Authorization", header).expect(401, method, path+"?token="+operatorToken, "{}")
			}
			reader := o.with("Authorization", "Bearer "+readerToken)
			if method != "GET" {
				reader.expect(403, method, path, "{}")
				changes++
				continue
			}
			response := reader.open(method, path, "")
			_ = response.Body.Close()
			if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNotFound {
				t.Errorf("a reader's GET %s: %s", path, response.Status)
			}
		}
	}
	if audit := items[adminapi.AuditEntry](o, "/v1/audit"); changes < 12 || len(audit) > 0 {
		t.Errorf("%d changes were tried, and the audit log has %v", changes, audit)
	}
}

func TestAnOperatorSeesEachLinkAndMovesAndClosesARoom(t *testing.T) {
	c := newCluster(t)
	c.matchmaker()
	gateway, o, a := c.gateway(""), c.admin(), c.pod(named("a"))
	stream := o.open("GET", "/v1/events?type=room", "")
	defer stream.Body.Close()
	m := c.play("pair", c.dial(gateway, client.Options{Name: "Ada"}), c.dialFromAfar(gateway, client.Options{Name: "Bo", NoWebRTC: true}))
	room := "/v1/rooms/" + m[0].Room()
	testenv.Await(t, "both links' figures", func() bool {
		relayed, pod := items[adminapi.Sitter](o, "/v1/players?link=websocket"), read[adminapi.Pod](o, "/v1/pods/a")
		return len(relayed) == 1 && relayed[0].Name == "Bo" && relayed[0].RTTMS > 50 && pod.Players == 2 && pod.Relayed == 1 &&
			read[adminapi.RoomDetail](o, room).Players == 2 && a.metric("roomd_inputs_total", "webrtc") > 0 && a.metric("roomd_players", "webrtc") == 1
	})
	if len(items[adminapi.Room](o, "/v1/rooms?queue=pair&pod=a")) != 1 || len(items[adminapi.Room](o, "/v1/rooms?queue=solo")) != 0 || len(items[adminapi.Sitter](o, "/v1/players?name=aD")) != 1 {
		t.Error("a filter is wrong")
	}

	o.expect(409, "POST", room+"/move", "")
	o.expect(404, "POST", room+"/move", `{"to": "b"}`)
	c.pod(named("b"))
	for range 2 {
		if moved := decoded[adminapi.Room](o.expect(200, "POST", room+"/move", `{"to": "b"}`)); moved.Pod != "b" {
			t.Errorf("%+v", moved)
		}
	}
	c.tap(m[0], m[1])
	for range 2 {
		o.expect(200, "POST", room+"/close", `{"reason": "griefing"}`)
	}
	if _, err := m[1].Result(); code(err) != client.CodeRoomClosed || !strings.HasSuffix(err.Error(), "griefing") || len(items[adminapi.Room](o, "/v1/rooms")) > 0 {
		t.Errorf("the player heard %v, or the room is still listed", err)
	}
	var events []string
	for lines := bufio.NewScanner(stream.Body); len(events) < 3 && lines.Scan(); {
		if kind, ok := strings.CutPrefix(lines.Text(), "event: "); ok {
			events = append(events, kind)
		}
	}
	slices.Sort(events)
	if strings.Join(events, " ") != "room.ended room.moved room.started" {
		t.Errorf("the events were %v", events)
	}
}

func TestAPausedQueueKeepsItsPlayersUntilItIsResumed(t *testing.T) {
	c, gateway, _ := startCluster(t)
	o := c.admin()
	o.expect(404, "POST", "/v1/queues/sole/pause", "")
	o.expect(200, "POST", "/v1/queues/solo/pause", "")
	c.play("big", c.dial(gateway, client.Options{})) // so every pass from here on knows
	waiting := c.ask(c.dial(gateway, client.Options{}), "solo", client.PlayOptions{})
	testenv.Await(t, "a turn to leave the ticket", func() bool { q := read[adminapi.Queue](o, "/v1/queues/solo"); return q.Paused && q.Waiting == 1 })
	o.expect(200, "POST", "/v1/queues/solo/resume", "")
	must(waiting())
}

func TestABannedPlayerIsOutOnEveryGatewayAndCannotReturn(t *testing.T) {
	for _, broken := range []string{"nothing", "NATS", "their gateway"} {
		t.Run(broken, func(t *testing.T) {
			c, first, _ := startCluster(t)
			second, o := c.gateway(""), c.admin()
			cheat := c.dial(first, client.Options{})
			m := c.play("pair", cheat, c.dial(second, client.Options{}))
			c.awaitLink(m[0], true)
			otherTab := c.socket(second, cheat.Token())
			map[string]func(){"nothing": func() {}, "NATS": c.stopNATS, "their gateway": first.stop}[broken]()

			o.expect(200, "POST", "/v1/players/"+cheat.ID()+"/ban", `{"reason": "aimbot"}`)
			otherTab.expectError(control.Banned, "aimbot")
			testenv.Await(t, "their seat to be free", func() bool { return len(m[1].Players()) == 1 })
			if broken != "their gateway" && c.awaitEnd(m[0]) != client.CodeBanned {
				t.Errorf("they heard %q", c.awaitEnd(m[0]))
			}
			if _, err := client.Dial(c.ctx(), "http://"+second.address, client.Options{Token: cheat.Token()}); code(err) != client.CodeBanned {
				t.Errorf("coming back: %v", err)
			}
			if bans := items[adminapi.Ban](o, "/v1/bans"); len(bans) != 1 || bans[0].By != "ada" {
				t.Errorf("%+v", bans)
			}
			o.expect(200, "POST", "/v1/players/"+cheat.ID()+"/unban", "")
			c.solo(second, client.Options{Token: cheat.Token()})
		})
	}
}

func TestABanEndsByItself(t *testing.T) {
	c, gateway, _ := startCluster(t)
	o, player := c.admin(), c.dial(gateway, client.Options{})
	o.expect(200, "POST", "/v1/players/"+player.ID()+"/ban", `{"seconds": 1}`)
	testenv.Await(t, "the ban to end", func() bool { return len(items[adminapi.Ban](o, "/v1/bans")) == 0 })
	c.solo(gateway, client.Options{Token: player.Token()})
}

func TestAKickedPlayerLosesTheirSeatOrTicketAndCanPlayAgain(t *testing.T) {
	c, gateway, _ := startCluster(t)
	o, player := c.admin(), c.dial(gateway, client.Options{})
	kick := "/v1/players/" + player.ID() + "/kick"
	o.expect(404, "POST", kick, "")
	o.expect(422, "POST", "/v1/players/%ff/ban", "")
	waiting := c.ask(player, "pair", client.PlayOptions{})
	c.awaitWaiting("pair", 1)
	o.expect(202, "POST", kick, "")
	if _, err := waiting(); code(err) != client.CodeKicked {
		t.Errorf("in the queue: %v", err)
	}
	m := c.play("solo", player)[0]
	o.expect(202, "POST", kick, "")
	if c.awaitEnd(m) != client.CodeKicked {
		t.Errorf("in a match: %v", c.awaitEnd(m))
	}
	m = c.play("solo", player)[0]
	c.tap(m, m)
}

func TestAnAnnouncementReachesItsAudienceOnceHoweverOftenItIsRetried(t *testing.T) {
	c, gateway, _ := startCluster(t)
	o, idle := c.admin(), c.socket(c.gateway(""), "")
	playing, seat := c.seatedSocket(gateway)
	retrying := o.with("Idempotency-Key", "first")
	for range 3 {
		retrying.expect(202, "POST", "/v1/announcements", `{"text": "to the room", "room": "`+seat.Room+`"}`)
	}
	retrying.expect(422, "POST", "/v1/announcements", `{"text": "something else"}`)
	o.expect(422, "POST", "/v1/announcements", `{"txet": "misspelt"}`)
	o.expect(202, "POST", "/v1/announcements", `{"text": "to all"}`)
	heard := []string{playing.expect(control.Announced).Text, playing.expect(control.Announced).Text, idle.expect(control.Announced).Text}
	if !slices.Equal(heard, []string{"to the room", "to all", "to all"}) {
		t.Errorf("they heard %q", heard)
	}
	first := read[adminapi.Page[adminapi.AuditEntry]](o, "/v1/audit?limit=2")
	audit := slices.Concat(first.Items, items[adminapi.AuditEntry](o, "/v1/audit?cursor="+first.Next))
	if len(audit) != 3 || audit[1].Status != 422 || audit[2].By != "ada" || audit[2].Action != "announce" || !strings.Contains(audit[2].Body, seat.Room) {
		t.Errorf("the audit log is %+v", audit)
	}
}

func TestABackendMakesARatedMatchForNamedPlayersAndItsRecordsMoveToAnotherCluster(t *testing.T) {
	c, gateway, _ := startCluster(t)
	o := c.admin().with("Idempotency-Key", "final")
	for body, words := range map[string]string{
		`{"queue": "rated", "players": [{"id": "a"}]}`:                                        "needs 2",
		`{"queue": "rated", "players": [{"id": "a"}, {"id": "a"}]}`:                           "twice",
		`{"queue": "rated", "players": [{"id": "a", "team": 1}, {"id": "b", "team": 1}]}`:     "team 1",
		`{"queue": "solo", "players": [{"id": "a"}], "rated": true}`:                          "not rated",
		`{"queue": "solo", "players": [{"id": "a"}], "options": {"end_in": 1}}`:               "end_in",
		`{"queue": "solo", "players": [{"id": "a", "data": {"skin": 10}}]}`:                   "skin",
		`{"queue": "solo", "players": [{"id": "a", "name": "\u001b[2J and a clear screen"}]}`: "control",
	} {
		if text := o.expect(422, "POST", "/v1/matches", body); !bytes.Contains(text, []byte(words)) {
			t.Errorf("%s: %s", body, text)
		}
	}
	const order = `{"queue": "rated", "rated": true, "options": {"end_at": 180}, "players": [{"id": "studio/1", "name": "Ada", "team": 1}, {"id": "studio/2"}]}`
	room := decoded[adminapi.Room](o.expect(201, "POST", "/v1/matches", order))
	if again := decoded[adminapi.Room](o.expect(201, "POST", "/v1/matches", order)); again.ID != room.ID {
		t.Error("a retry made another match")
	}
	o = o.with("Idempotency-Key", "")
	o.expect(409, "POST", "/v1/matches", order)
	dial := func(id string) *client.Client {
		return c.dial(gateway, client.Options{Token: c.keys.SignPlayer(control.Player{ID: id})})
	}
	ada := dial("studio/1")
	m := c.play("rated", ada, dial("studio/2"))[0]
	if result := c.recorded(ada, must(m.Result()).ID); m.Room() != room.ID || team(m) != 1 || read[control.Result](o, "/v1/matches/"+room.ID).Ticks != 180 || !result.Rated {
		t.Errorf("in %s, on team %d: %+v", m.Room(), team(m), result)
	}
	o.expect(200, "POST", "/v1/players/studio%2F2/ban", "")

	other := &cluster{t: t, keys: c.keys}
	other.startBacking()
	other.matchmaker()
	target := other.admin()
	for round, want := range []adminapi.Imported{{Added: 4}, {Skipped: 4}} {
		var records []adminapi.Record
		for page, more := (adminapi.Page[adminapi.Record]{}), true; more; more = page.Next != "" {
			page = read[adminapi.Page[adminapi.Record]](o, "/v1/records?limit=1&cursor="+page.Next)
			records = append(records, page.Items...)
		}
		if got := decoded[adminapi.Imported](target.expect(200, "POST", "/v1/records", string(must(json.Marshal(adminapi.Import{Items: records}))))); got != want {
			t.Errorf("import %d: %+v", round, got)
		}
	}
	for _, path := range []string{"/v1/players/studio%2F1", "/v1/players/studio%2F2", "/v1/matches?player=studio/1", "/v1/matches/" + room.ID} {
		if was, is := o.expect(200, "GET", path, ""), target.expect(200, "GET", path, ""); !bytes.Equal(was, is) || !bytes.Contains(is, []byte(`"mu"`)) {
			t.Errorf("%s was %s, and is %s", path, was, is)
		}
	}
}

func TestAKickCostsNothingToAnOpponentWhoIsStillLoading(t *testing.T) {
	c, gateway, _ := startCluster(t)
	o := c.admin()
	o.expect(201, "POST", "/v1/matches", `{"queue": "long", "rated": true, "players": [{"id": "ada"}, {"id": "bo"}]}`)
	ada := c.dial(gateway, client.Options{Token: c.keys.SignPlayer(control.Player{ID: "ada"})})
	room := c.play("long", ada)[0].Room()
	o.expect(202, "POST", "/v1/players/ada/kick", "")
	c.recorded(ada, room)
	for _, s := range read[control.Result](o, "/v1/matches/"+room).Standings {
		if s.Left != (s.Player == "ada") || (s.Rank == 1) == s.Left {
			t.Errorf("%+v", s)
		}
	}
}

package loadtest

import (
	"bytes"
	"io"
	"maps"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/fakegateway"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/game"
)

// twoRegions gives each ticket a match of its own, which never ends. The bots are nearer to eu.
type twoRegions struct {
	euRedirects bool          // eu sends every ticket to us.
	euLostAfter time.Duration // It is 0 if eu is never lost.
	usIsEmpty   bool          // us matches nobody.

	euIsLost atomic.Bool
}

func (w *twoRegions) serve(conn *fakegateway.Conn) {
	g, id := testgame.Sim(testgame.Game), control.RoomInRegion(conn.Region, "r")
	isLost := func() bool { return conn.Region == "eu" && w.euIsLost.Load() }
	room := fakegateway.StartRoom(g, func(packet []byte) {
		if !isLost() {
			conn.SendPacket(packet)
		}
	})
	defer room.Stop()
	onText := func(text []byte) {
		m, _ := control.Decode(text)
		switch {
		case isLost(), m.Type == control.Queue && conn.Region == "us" && w.usIsEmpty:
		case m.Type == control.Hello:
			conn.Send(control.Message{Type: control.Welcome, Region: conn.Region, Player: &control.Player{ID: "bot"}, HeartbeatMS: 60_000})
		case m.Type == control.Queue && conn.Region == "eu" && w.euRedirects:
			conn.Send(control.Message{Type: control.Redirect, Region: "us", URL: "http://us.test", Reason: control.ToOtherPlayers})
		case m.Type == control.Queue:
			conn.Send(control.Message{Type: control.Assigned, Assignment: &control.Assignment{Room: id, Game: g.Name, Build: g.Build}})
		case m.Type == control.Join:
			conn.Send(control.Message{Type: control.Joined, Room: id, Epoch: 1})
		case m.Type == control.Leave:
			conn.Send(control.Message{Type: control.Left, Room: id, Problem: control.Problem{Code: control.SeatLeft}})
		}
	}
	conn.Serve(onText, func(packet []byte) { room.Receive(netcode.Relay, packet) })
}

// run plays two bots for 12 s after their ramp, in virtual time.
func (w *twoRegions) run(t *testing.T, s Settings) (r report, probes int) {
	s.URL, s.Games, s.Stderr = fakegateway.URL, []*game.Game{testgame.Game}, io.Discard
	s.Players, s.WebSocket, s.Duration = 2, 1, 12*time.Second
	synctest.Test(t, func(t *testing.T) {
		regions := fakegateway.Start(t, fakegateway.Config{Serve: w.serve})
		regions.Set([]fakegateway.Region{{Name: "eu", MS: 20}, {Name: "us", MS: 90}})
		if w.euLostAfter > 0 {
			time.AfterFunc(w.euLostAfter, func() {
				w.euIsLost.Store(true)
				regions.SetState("eu", fakegateway.Refusing)
			})
		}
		var err error
		if r, err = play(t.Context(), s); err != nil {
			t.Fatal(err)
		}
		probes = regions.Probes()
	})
	return r, probes
}

func TestTheReportSaysWhereBotsPlayed(t *testing.T) {
	const loss = 2 * time.Second
	for _, c := range []struct {
		name     string
		world    *twoRegions
		settings Settings
		want     string
		dropped  int
	}{
		{"in the nearest region", &twoRegions{}, Settings{}, "2 played in eu, 0 played in us; 0 redirects, 0 failovers\n", 0},
		{"in the chosen region", &twoRegions{}, Settings{Region: "us"}, "0 played in eu, 2 played in us; 0 redirects, 0 failovers\n", 0},
		{"where they were sent", &twoRegions{euRedirects: true}, Settings{}, "0 played in eu, 2 played in us; 2 redirects, 0 failovers\n", 0},
		{"after a loss", &twoRegions{euLostAfter: loss}, Settings{}, "2 played in eu, 2 played in us; 0 redirects, 2 failovers, the longest with 51", 0},
		{"after a loss that one came too late for", &twoRegions{euLostAfter: loss}, Settings{Ramp: 3 * loss}, "1 played in eu, 2 played in us; 0 redirects, 1 failovers", 0},
		{"nowhere after a loss", &twoRegions{euLostAfter: loss, usIsEmpty: true}, Settings{}, "2 played in eu, 0 played in us; 0 redirects, 2 failovers\n", 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, _ := c.world.run(t, c.settings)
			if text := printed(r, false); !strings.Contains(text, c.want) {
				t.Errorf("the report lacks %q:\n%s", c.want, text)
			}
			if r.Failed != 0 || r.Dropped != c.dropped {
				t.Errorf("%d bots failed and %d were dropped, want 0 and %d", r.Failed, r.Dropped, c.dropped)
			}
		})
	}
}

func TestBotsShareOneMeasurement(t *testing.T) {
	if _, probes := new(twoRegions).run(t, Settings{}); probes != 6 {
		t.Errorf("the regions answered %d probes, want three each", probes)
	}
}

func TestGeneratorsInSeveralRegionsMerge(t *testing.T) {
	redirected, _ := (&twoRegions{euRedirects: true}).run(t, Settings{})
	lost, _ := (&twoRegions{euLostAfter: time.Second}).run(t, Settings{})
	sum, err := merge([]io.Reader{strings.NewReader(printed(redirected, true) + printed(lost, true))})
	if err != nil {
		t.Fatal(err)
	}
	r := newReport(sum, Limits{})
	if want := map[string]int{"eu": 2, "us": 4}; !maps.Equal(r.Regions, want) {
		t.Errorf("the bots played in %v, want %v", r.Regions, want)
	}
	const want = `"regions":{"eu":2,"us":4},"redirects":2,"failovers":2,"longest_failover_ms":51`
	if text, _, _ := strings.Cut(printed(r, true), `"tally"`); !strings.Contains(text, want) {
		t.Errorf("the JSON lacks %s:\n%s", want, text)
	}
}

func TestAReportOfAClusterWithNoRegionsDoesNotMentionThem(t *testing.T) {
	r := outage{playFor: time.Minute}.run(t, time.Second)
	if text := printed(r, false) + printed(r, true); strings.Contains(strings.ToLower(text), "region") {
		t.Errorf("the report mentions regions:\n%s", text)
	}
}

func printed(r report, asJSON bool) string {
	var text bytes.Buffer
	_ = r.print(&text, asJSON) // A buffer never fails.
	return text.String()
}

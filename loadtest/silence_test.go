package loadtest

import (
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/fakegateway"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/game"
)

// An outage is a bot's only match. Its snapshots stop after playFor, and its last
// message, if it has one, comes after silentFor more.
type outage struct {
	playFor, silentFor time.Duration
	last               control.Message
}

func (o outage) serve(conn *fakegateway.Conn) {
	g := testgame.Sim(testgame.Game)
	var silentFrom time.Time
	joined := make(chan struct{})
	room := fakegateway.StartRoom(g, func(packet []byte) {
		select {
		case <-joined:
			if time.Now().Before(silentFrom) {
				conn.SendPacket(packet)
			}
		default:
		}
	})
	defer room.Stop()
	onText := func(text []byte) {
		m, _ := control.Decode(text)
		switch {
		case m.Type == control.Hello:
			conn.Send(control.Message{Type: control.Welcome, Player: &control.Player{ID: "bot"}, HeartbeatMS: 60_000})
		case m.Type == control.Queue && silentFrom.IsZero():
			conn.Send(control.Message{Type: control.Assigned, Assignment: &control.Assignment{Room: "r", Game: g.Name, Build: g.Build}})
		case m.Type == control.Join:
			conn.Send(control.Message{Type: control.Joined, Room: "r", Epoch: 1})
		case m.Type == control.Leave:
			conn.Send(control.Message{Type: control.Left, Room: "r", Problem: control.Problem{Code: control.SeatLeft}})
		}
		if m.Type == control.Join && !m.Resume && silentFrom.IsZero() {
			silentFrom = time.Now().Add(o.playFor)
			close(joined)
			if o.last.Type != "" {
				time.AfterFunc(o.playFor+o.silentFor, func() { conn.Send(o.last) })
			}
		}
	}
	conn.Serve(onText, func(packet []byte) { room.Receive(netcode.Relay, packet) })
}

// run plays one bot through the outage, in virtual time.
func (o outage) run(t *testing.T, duration time.Duration) (r report) {
	synctest.Test(t, func(t *testing.T) {
		fakegateway.Start(t, fakegateway.Config{Serve: o.serve})
		var err error
		r, err = play(t.Context(), Settings{
			URL: fakegateway.URL, Games: []*game.Game{testgame.Game}, Players: 1, WebSocket: 1, Duration: duration, Stderr: io.Discard,
		})
		if err != nil {
			t.Fatal(err)
		}
	})
	return r
}

var matchEnded = control.Message{Type: control.Ended, Room: "r", Result: &control.Result{}}

func TestASilenceIsReportedHoweverItEnds(t *testing.T) {
	const playFor = 2 * time.Second
	seatLost := control.Message{Type: control.Left, Room: "r", Problem: control.Problem{Code: control.RoomClosed}}
	for _, c := range []struct {
		name              string
		last              control.Message
		silence, duration time.Duration
		dropped           int
	}{
		{"the match ends", matchEnded, 8 * time.Second, 12 * time.Second, 1},
		{"the match ends soon", matchEnded, time.Second, 12 * time.Second, 0},
		{"the seat is lost", seatLost, 8 * time.Second, 12 * time.Second, 1},
		{"the bot leaves as the run ends", control.Message{}, 10 * time.Second, 12 * time.Second, 1},
		{"the client gives up", control.Message{}, 30 * time.Second, time.Minute, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := outage{playFor, c.silence, c.last}.run(t, c.duration)
			longestInTimeline := 0
			for _, s := range r.Tally.Timeline {
				longestInTimeline = max(longestInTimeline, s.GapMS)
			}
			for where, ms := range map[string]int{"report": r.SnapshotGapMS.Max, "timeline": longestInTimeline} {
				if gap := time.Duration(ms) * time.Millisecond; (gap - c.silence).Abs() > 100*time.Millisecond {
					t.Errorf("the longest gap in the %s is %s, want %s", where, gap, c.silence)
				}
			}
			if r.Dropped != c.dropped {
				t.Errorf("%d bots were dropped, want %d", r.Dropped, c.dropped)
			}
		})
	}
}

func TestABotWhoseMatchSentNoSnapshotHasNotJoined(t *testing.T) {
	r := outage{silentFor: 8 * time.Second, last: matchEnded}.run(t, 12*time.Second)
	if r.Failed != 1 || r.MatchesFinished != 0 {
		t.Errorf("%d bots failed and %d matches were finished, want 1 and 0", r.Failed, r.MatchesFinished)
	}
}

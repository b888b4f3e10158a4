package match

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
	"github.com/tickyard/tickyard/internal/files/replay"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/fixtures"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// recordFor returns a room of the fixtures' game, in which ada and bo have the first seats.
func recordFor(change func(*queue.Queue)) *cluster.Room {
	match := cluster.Match{Room: "r", Seed: 5, Queue: queue.Default(queue.RulesOf(fixtures.Game))}
	if change != nil {
		change(&match.Queue)
	}
	for i, id := range []string{"ada", "bo"} {
		member := cluster.Member{Player: control.Player{ID: id, Name: "이름 " + id}}
		match.Seats = append(match.Seats, cluster.MatchSeat{Seat: i, Ticket: cluster.TicketID("ticket-" + id), Member: member})
	}
	return &cluster.Room{Match: match, Site: cluster.Site{Owner: cluster.Owner{Epoch: 2, Token: "tokenA"}, State: cluster.Running, Pod: "b"}}
}

// A stage is a match's host and loop.
type stage struct {
	*Match
	t          *testing.T
	elapsed    time.Duration
	obstructed bool
	ending     *Ending
	tokenAge   time.Duration // of the joins from now on
	clients    []*client
	sent       struct{ webRTC, webSocket Traffic }
}

func newStage(t *testing.T, record *cluster.Room) *stage {
	s := &stage{t: t}
	games := []*sim.Game{fixtures.Game, testgame.Sim(testgame.Knockout), testgame.Sim(testgame.HiddenKnockout)}
	g := games[slices.IndexFunc(games, func(g *sim.Game) bool { return g.Name == record.Queue.Game })]
	pod := cluster.Pod{ID: "b", Builds: []cluster.Build{{Rules: queue.RulesOf(g)}}}
	s.Match = New(Config{Record: record, Game: g, Pod: pod, Host: s, ReplayLimit: replay.MaxFile})
	return s
}

func begin(t *testing.T, change func(*queue.Queue)) *stage {
	s := newStage(t, recordFor(change))
	s.Begin()
	if !s.Playing() {
		t.Fatalf("the match did not start: %s", s.ending.Outcome.Reason)
	}
	return s
}

func (s *stage) Now() time.Time                    { return time.Unix(1e9, 0).Add(s.elapsed) }
func (s *stage) Obstructed() bool                  { return s.obstructed }
func (s *stage) Ended(e Ending)                    { s.ending = &e }
func (s *stage) Warn(message string, err error)    { s.t.Errorf("%s: %v", message, err) }
func (s *stage) SignResult(r token.Result) string  { return r.ID }
func (s *stage) SeatsChanged()                     {}
func (s *stage) ResultDelivered()                  {}
func (s *stage) Dropped(string)                    {}
func (s *stage) Desynced(string, authority.Desync) {}
func (s *stage) Measured(LinkSample)               {}
func (s *stage) PlayingChanged(int)                {}
func (s *stage) SpectatorsChanged(int)             {}

func (s *stage) playFor(d time.Duration) {
	for end := s.elapsed + d; s.elapsed < end && s.Playing(); {
		s.step()
	}
}

func (s *stage) playTo(tick sim.Tick) {
	for s.Frame().Tick() < tick {
		s.step()
	}
}

func (s *stage) step() {
	s.speak()
	s.Tick()
}

// speak lets a tick's time go by for the clients alone.
func (s *stage) speak() {
	s.elapsed += time.Second / time.Duration(s.config.Game.TickRate)
	for _, c := range s.clients {
		c.speak()
	}
}

func (s *stage) capture() *Capture {
	c := NewCapture(s.config.Game, len(s.seats))
	c.CopyFrom(s.Match)
	return c
}

// A client plays a seat through a gateway's link.
type client struct {
	*Stream
	stage     *stage
	seat      int
	predictor *prediction.Predictor // nil until it has joined
	stalled   bool
	last      control.Message
}

func (s *stage) join(seat int, resume bool) *client {
	c := &client{stage: s, seat: seat}
	c.Stream = NewStream(c, 1)
	s.clients = append(s.clients, c)
	s.Join(c.Stream, Join{
		Message: control.Message{Type: control.Join, Session: "session", Build: s.config.Game.Build, Resume: resume},
		Claim:   token.Seat{Room: s.id(), Player: s.config.Record.Seats[seat].ID, Index: seat},

		TokenAge: s.tokenAge,
	})
	return c
}

func (c *client) now() netcode.Time { return netcode.Time(c.stage.elapsed.Microseconds()) }

func (c *client) Send(f podlink.Frame) bool {
	switch {
	case c.stalled:
	case f.Kind == podlink.Packet:
		_ = c.predictor.Receive(c.now(), netcode.Relay, f.Payload)
	default:
		c.last = control.Message{}
		if err := json.Unmarshal(f.Payload, &c.last); err != nil {
			c.stage.t.Fatal(err)
		}
		if c.last.Type == control.Joined {
			c.predictor = prediction.New(prediction.Config{Game: c.stage.config.Game, Seat: c.seat, Epoch: wire.Epoch(c.last.Epoch)})
		}
	}
	return true
}

func (c *client) Stalled() bool { return c.stalled }

func (c *client) Flush() {}

func (c *client) Close() {}

func (c *client) speak() {
	if c.predictor == nil || c.stalled {
		return
	}
	if c.stage.config.Game == fixtures.Game {
		c.predictor.SetInput(sim.Bytes(&fixtures.Input{X: int8(c.stage.elapsed/(40*time.Millisecond)%5 - 2), Hold: true}))
	}
	if packet, _ := c.predictor.Update(c.now()); len(packet) > 0 {
		c.Receive(packet)
	}
}

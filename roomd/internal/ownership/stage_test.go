package ownership

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/roomd/internal/match"
)

var (
	errTimeout = errors.New("timeout")

	duel  = queue.Queue{Name: "duel", Game: "game", Teams: 2, TeamSize: 1}
	arena = queue.Queue{Name: "arena", Game: "game", Teams: 2, TeamSize: 1, Arena: true}

	here  = podNamed("here")
	there = podNamed("there")
)

func podNamed(id string) cluster.Pod {
	build := cluster.Build{Rules: queue.Rules{Game: "game", Build: "build"}, RoomMemory: 800_000, SeatMemory: 100_000}
	return cluster.Pod{ID: id, Instance: id + "-1", Address: id + ":1", Builds: []cluster.Build{build}}
}

func recordOn(p cluster.Pod, id string, q queue.Queue, state cluster.RoomState) *cluster.Room {
	site := cluster.Site{Owner: cluster.Owner{Epoch: 1, Token: "first"}, State: state, Pod: p.ID}
	return &cluster.Room{Match: cluster.Match{Room: id, Queue: q}, Site: site, Instance: p.Instance, Build: "build"}
}

// A stage plays the driver's part. It answers heartbeats and checkpoints by itself, and keeps
// every other effect for the test to expect and to answer.
type stage struct {
	t   *testing.T
	pod *Pod
	now time.Time

	// These are its answers.
	orders cluster.Orders
	saved  Saved

	saves      int
	savedRooms int
	lastSaved  *cluster.Room
	transcript []string
	unanswered []Effect
	events     map[string]MatchEvents
}

func newStage(t *testing.T, c Config) *stage {
	c.Self = here
	s := &stage{t: t, pod: NewPod(c), now: time.Unix(1e9, 0), events: map[string]MatchEvents{}}
	s.saved = Saved{Captured: true, Answered: true, Receipt: cluster.Receipt{Ownership: cluster.Owned}}
	s.step(Registered{})
	return s
}

func (s *stage) step(e Event) { s.take(s.pod.Step(s.now, e)) }

func (s *stage) take(effects []Effect) {
	var replies []Event
	for _, effect := range effects {
		switch e := effect.(type) {
		case Heartbeat:
			orders := s.orders
			orders.Ledger = slices.Clone(orders.Ledger)
			for _, r := range s.pod.Rooms() {
				orders.Ledger = append(orders.Ledger, r.ID)
			}
			replies = append(replies, e.Reply(orders, nil))
		case Save:
			s.saves++
			s.savedRooms += len(e.Records)
			s.lastSaved = e.Records[len(e.Records)-1]
			replies = append(replies, e.Reply(slices.Repeat([]Saved{s.saved}, len(e.Records)), nil))
		case Answer:
			e.Caller(e.Err)
		default:
			if open, ok := e.(Open); ok {
				s.events[open.Record.Room] = open.Events
			}
			s.transcript = append(s.transcript, describe(e))
			s.unanswered = append(s.unanswered, e)
		}
	}
	for _, reply := range replies {
		s.step(reply)
	}
}

func describe(effect Effect) string {
	switch e := effect.(type) {
	case Tell:
		return fmt.Sprintf("Tell %s %s", e.Message.Type, e.Message.Host)
	case Export:
		if e.Pause {
			return "Pause"
		}
	}
	return reflect.TypeOf(effect).Name()
}

// pass lets time go by, with a tick at each deadline.
func (s *stage) pass(d time.Duration) {
	end := s.now.Add(d)
	for at := s.pod.Deadline(); !at.IsZero() && !at.After(end); at = s.pod.Deadline() {
		if at.After(s.now) {
			s.now = at
		}
		s.take(s.pod.Tick(s.now))
	}
	s.now = end
}

// freeze lets time go by with no ticks.
func (s *stage) freeze(d time.Duration) { s.now = s.now.Add(d) }

// caller notes its answer in the transcript.
func (s *stage) caller(err error) { s.transcript = append(s.transcript, fmt.Sprint("Answer ", err)) }

// expect checks the effects since it was last called.
func (s *stage) expect(want ...string) {
	s.t.Helper()
	if !slices.Equal(s.transcript, want) {
		s.t.Fatalf("the effects are\n  %q, and should be\n  %q", s.transcript, want)
	}
	s.transcript = nil
}

func (s *stage) skip() { s.transcript = nil }

// expectState checks the state of room "r".
func (s *stage) expectState(want State) {
	s.t.Helper()
	got := Gone
	if r := s.pod.byID["r"]; r != nil {
		got = r.state
	}
	if got != want {
		s.t.Fatalf("the room is %s, and should be %s", got, want)
	}
}

// next returns the oldest effect of a type that the test has not yet had.
func next[E Effect](s *stage) E {
	s.t.Helper()
	i := slices.IndexFunc(s.unanswered, func(effect Effect) bool { _, ok := effect.(E); return ok })
	if i < 0 {
		s.t.Fatalf("there has been no %T, only %q", *new(E), s.transcript)
	}
	effect := s.unanswered[i].(E)
	s.unanswered = slices.Delete(s.unanswered, i, i+1)
	return effect
}

// answer replies to the next effect of a type, and returns that effect.
func answer[E interface{ Reply(T, error) Event }, T any](s *stage, value T, err error) E {
	s.t.Helper()
	effect := next[E](s)
	s.step(effect.Reply(value, err))
	return effect
}

// withRoom starts a room, and lets it be saved once.
func (s *stage) withRoom(id string, q queue.Queue) *stage {
	s.step(StartAsked{Room: id})
	answer[ReadRoom](s, recordOn(here, id, q, cluster.Placed), nil)
	answer[MarkRunning](s, true, nil)
	s.pass(saveRound)
	s.skip()
	return s
}

// endMatch ends the match of room "r" with a result.
func (s *stage) endMatch() {
	outcome := cluster.Outcome{Result: &control.Result{ID: "r", Room: "r"}}
	s.step(s.events["r"].Ended(match.Ending{Outcome: outcome, Witnessed: true}))
}

// moveToTransfer answers the stages of a move that come before its transfer.
func (s *stage) moveToTransfer() {
	answer[Export](s, Exported{Export: &match.Export{}}, nil)
	answer[ReserveTarget](s, there, nil)
	answer[CallPrepare](s, Done{}, nil)
	answer[CallGather](s, Done{}, nil)
	s.skip()
}

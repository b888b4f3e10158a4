package matchmakertest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

var tally = queue.RulesOf(testgame.Sim(testgame.Game))

const stageConfig = `
results: {keep: 1h, webhook: "http://127.0.0.1/unused"}
queues:
  - {name: duel, game: tally, teams: 2, team_size: 1, rated: true}
  - {name: quad, game: tally, teams: 2, team_size: 2, min_players: 4, bots: false}
  - {name: arena, game: tally, teams: 2, team_size: 1, arena: true}
`

func must[T any](v T, err error) T {
	ok(err)
	return v
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

// A stage is real matchmakers and the real Redis scripts in virtual time, with pods that
// run no game.
type stage struct {
	*virtual.World
	t       *testing.T
	ctx     context.Context
	redis   *virtual.Redis
	nats    *virtual.Bus
	network *virtual.Network
	store   *store.Store // It meets no delay and no fault.
	config  queue.Config
	pods    map[string]*pod

	players    int
	deliveries map[string][]string // the bodies that the webhook got, by id
	refusal    error               // what the webhook answers
}

func newStage(t *testing.T, matchmakers int) *stage {
	w := virtual.New(1)
	t.Cleanup(w.Close)
	s := &stage{
		World: w, t: t, ctx: context.Background(), redis: w.NewRedis(), nats: w.NewBus(), network: w.NewNetwork(),
		config: must(queue.Parse([]byte(stageConfig), []queue.Rules{tally})),
		pods:   map[string]*pod{}, deliveries: map[string][]string{},
	}
	s.store = store.New(s.redis.Direct())
	for range matchmakers {
		s.matchmaker()
	}
	return s
}

func (s *stage) matchmaker() *Matchmaker {
	p := s.NewProcess("matchmaker")
	return Start(Config{
		Scheduler: p, Store: store.New(s.redis.Client(p)), Network: s.network.From(p), Hints: s.nats.From(p), Log: p.Logger(),
		Config: s.config,
		StartRoom: func(ctx context.Context, id string, r bus.StartRequest) (bool, error) {
			if s.nats.Down {
				return false, errors.New("NATS is down")
			}
			pod := s.pods[id]
			return virtual.Ask(ctx, p, pod.process, time.Second, func(ctx context.Context) bool { return pod.start(ctx, r.Room) })
		},
		Webhook: func(_ context.Context, id string, body []byte) error {
			s.deliveries[id] = append(s.deliveries[id], string(body))
			return s.refusal
		},
	})
}

// await lets time pass until something holds.
func (s *stage) await(what string, limit time.Duration, holds func() bool) {
	s.t.Helper()
	began := s.Elapsed()
	for !holds() {
		if s.Elapsed()-began >= limit {
			s.t.Fatalf("waited %v for %s", limit, what)
		}
		s.Run(10 * time.Millisecond)
	}
}

// enqueue queues some new players, who keep their tickets renewed until they have seats.
func (s *stage) enqueue(queue string, count int) (players []string) {
	gateway := s.NewProcess("gateway")
	for range count {
		s.players++
		member := cluster.Member{Player: control.Player{ID: fmt.Sprint("player", s.players)}}
		ticket := cluster.Ticket{ID: cluster.Terms{Size: 1}.NewID(), Queue: queue, Members: []cluster.Member{member}}
		players = append(players, member.ID)
		gateway.Go(func() {
			for must(s.store.Queues.Enqueue(s.ctx, ticket, cluster.Asker{ID: "tab"})).Room == "" {
				s.nats.From(gateway).Hint(bus.NewTickets)
				gateway.Sleep(s.ctx, 2*time.Second)
			}
		})
	}
	return players
}

// seated counts those of some players who have seats.
func (s *stage) seated(players []string) (count int) {
	for _, id := range players {
		if must(s.store.Players.Holding(s.ctx, id)).Room != "" {
			count++
		}
	}
	return count
}

// play starts matches for some new players, and returns their rooms.
func (s *stage) play(queue string, count int) (rooms []string) {
	s.t.Helper()
	players := s.enqueue(queue, count)
	s.await("the players' seats", 3*time.Second, func() bool { return s.seated(players) == count })
	for _, id := range players {
		rooms = append(rooms, must(s.store.Players.Holding(s.ctx, id)).Room)
	}
	slices.Sort(rooms)
	return slices.Compact(rooms)
}

func (s *stage) room(id string) *cluster.Room { return must(s.store.Rooms.Get(s.ctx, id)) }

// withHeirs counts those of some rooms that have heirs.
func (s *stage) withHeirs(rooms []string) (count int) {
	for _, id := range rooms {
		if s.room(id).Heir != "" {
			count++
		}
	}
	return count
}

// A pod does in the directory what a roomd does.
type pod struct {
	cluster.Pod
	podlink.Handlers
	process *virtual.Process
	store   *store.Store
}

// pod starts a pod. Each change is made to its description before it registers.
func (s *stage) pod(id string, seats int, changes ...func(*cluster.Pod)) *pod {
	process := s.NewProcess(id)
	p := &pod{Handlers: podlink.Handlers{}, process: process, store: store.New(s.redis.Client(process))}
	p.Pod = cluster.Pod{ID: id, Instance: token.NewID(), Address: id + ":1", MaxSeats: seats, Builds: []cluster.Build{{Rules: tally}}}
	for _, change := range changes {
		change(&p.Pod)
	}
	podlink.Alive.Handle(p.Handlers, func(context.Context, string) error { return nil })
	podlink.WindUp.Handle(p.Handlers, p.windUp)
	s.network.Listen(process, p.Address, p)
	s.pods[id] = p
	must(s.store.Fleet.Heartbeat(s.ctx, p.Pod))
	process.Go(func() {
		for process.Sleep(s.ctx, cluster.PodLease/4) {
			orders, _ := p.store.Fleet.Heartbeat(s.ctx, p.Pod)
			slices.Sort(orders.Ledger)
			for _, room := range orders.Ledger {
				p.start(s.ctx, room)
			}
		}
	})
	return p
}

func anotherBuild(p *cluster.Pod) { p.Builds[0].Build = strings.Repeat("f", len(tally.Build)) }

// Accept implements [podlink.Server]. No test opens a link.
func (p *pod) Accept(podlink.Link) podlink.Receiver { return nil }

func (p *pod) start(ctx context.Context, id string) bool {
	room, _ := p.store.Rooms.Get(ctx, id)
	if room == nil || room.Instance != p.Instance || room.State != cluster.Placed {
		return false
	}
	owned, _ := p.store.Rooms.Start(ctx, id, room.Owner)
	return owned
}

const woundUp = "wound up by its heir"

func (p *pod) windUp(ctx context.Context, id string) error {
	room := must(p.store.Rooms.Get(ctx, id))
	if room.Heir != p.ID {
		return errors.New("the room is not waiting for this pod")
	}
	next := room.Next(p.Pod)
	must(p.store.Rooms.Transfer(ctx, next, room.Owner))
	return p.store.Rooms.End(ctx, next, cluster.Outcome{Reason: woundUp})
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// Package regions tests how players and parties move between regions. It runs real gateways,
// matchmakers and Redis scripts in virtual time, with pods that run no game.
package regions

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/gateway/gatewaytest"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
	"github.com/tickyard/tickyard/matchmaker/matchmakertest"
)

const stageConfig = `
regions:
  - {name: eu, url: "http://eu.test"}
  - {name: us, url: "http://us.test"}
  - {name: east-asia, url: "http://asia.test"}
queues:
  - {name: duel, game: tally, teams: 2, team_size: 1, rated: true}
  - {name: tight, game: tally, teams: 2, team_size: 1, rated: true, latency_limit: 60ms}
  - {name: quad, game: tally, teams: 2, team_size: 2, min_players: 4, bots: false}
  - {name: casual, game: tally, teams: 2, team_size: 2, wait: 0s}
  - {name: drop-in, game: tally, teams: 2, team_size: 2, min_players: 2, wait: 0s, bots: false, backfill: true}
`

const eu, us, asia = "eu", "us", "east-asia"

// The round trips of players who live near each region.
var (
	nearEU   = control.Latencies{eu: 10, us: 80, asia: 250}
	nearUS   = control.Latencies{eu: 80, us: 10, asia: 160}
	nearAsia = control.Latencies{eu: 250, us: 160, asia: 10}
)

var tally = queue.RulesOf(testgame.Sim(testgame.Game))

func must[T any](v T, err error) T {
	ok(err)
	return v
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

// A stage is three regions and their records store.
type stage struct {
	*virtual.World
	t       *testing.T
	config  queue.Config
	keys    *token.Keys
	network *virtual.Network
	records *virtual.Redis
	regions map[string]*region
}

type region struct {
	redis      *virtual.Redis
	nats       *virtual.Bus
	store      *store.Store // It meets no delay and no fault.
	matchmaker *virtual.Process
	pod        cluster.Pod
}

func newStage(t *testing.T) *stage { return newSeededStage(t, 1) }

func newSeededStage(t *testing.T, seed uint64) *stage {
	w := virtual.New(seed)
	t.Cleanup(w.Close)
	s := &stage{
		World: w, t: t, config: must(queue.Parse([]byte(stageConfig), []queue.Rules{tally})),
		network: w.NewNetwork(), records: w.NewRedis(), regions: map[string]*region{},
	}
	s.keys = s.newKeys("a")
	for _, name := range s.config.RegionNames() {
		r := s.newRegion(name)
		s.regions[name] = r
		r.matchmaker, _ = s.startMatchmaker(r, name, s.keys)
		s.startPod(r)
		p := s.NewProcess(name + " gateway")
		s.network.Listen(p, name, gatewaytest.Start(gatewaytest.Config{
			Scheduler: p, Store: s.storeOf(p, r, name), Network: s.network.From(p), Hints: r.nats.From(p),
			Keys: s.keys, Log: p.Logger(), Region: name,
		}))
		s.Run(s.Between(0, time.Second)) // The regions' loops are out of step.
	}
	s.settle()
	return s
}

// settle lets every gateway learn how every region stands.
func (s *stage) settle() { s.Run(5 * time.Second) }

func (s *stage) newKeys(letter string) *token.Keys {
	keys := must(token.NewKeys(strings.Repeat(letter, token.MinSecret)))
	keys.SetClock(s.Now)
	return keys
}

func (s *stage) newRegion(name string) *region {
	r := &region{redis: s.NewRedis(), nats: s.NewBus()}
	r.store = store.NewRegional(r.redis.Direct(), s.records.Direct(), name)
	r.pod = cluster.Pod{ID: "pod", Instance: name, MaxSeats: 1000, Builds: []cluster.Build{{Rules: tally}}}
	return r
}

func (s *stage) storeOf(p *virtual.Process, r *region, name string) *store.Store {
	stored := store.NewRegional(r.redis.Client(p), s.records.Client(p), name)
	p.Go(func() { stored.WatchRecords(context.Background(), p, p.Logger()) })
	return stored
}

func (s *stage) startMatchmaker(r *region, name string, keys *token.Keys) (*virtual.Process, *matchmakertest.Matchmaker) {
	p := s.NewProcess(name + " matchmaker")
	return p, matchmakertest.Start(matchmakertest.Config{
		Scheduler: p, Store: s.storeOf(p, r, name), Network: s.network.From(p), Hints: r.nats.From(p), Log: p.Logger(),
		Config: s.config, Region: name, Keys: keys,
		StartRoom: func(ctx context.Context, _ string, request bus.StartRequest) (bool, error) {
			room := must(r.store.Rooms.Get(ctx, request.Room))
			return r.store.Rooms.Start(ctx, room.Room, room.Owner)
		},
	})
}

// startPod keeps a pod in a region's fleet, with its rooms open to latecomers.
func (s *stage) startPod(r *region) {
	p := s.NewProcess("pod")
	p.Go(func() {
		for ctx := context.Background(); p.Sleep(ctx, cluster.PodLease/4); {
			orders, _ := r.store.Fleet.Heartbeat(ctx, r.pod)
			slices.Sort(orders.Ledger)
			for _, id := range orders.Ledger {
				if room, _ := r.store.Rooms.Get(ctx, id); room != nil && room.Queue.Backfill {
					_ = r.store.Queues.Advertise(ctx, room.Queue.Name, id)
				}
			}
		}
	})
}

func (s *stage) close(names ...string) {
	for _, name := range names {
		ok(s.regions[name].store.Config.SetClosed(s.t.Context(), true))
	}
}

// fill leaves a region too few seats for any match.
func (s *stage) fill(name string) {
	r := s.regions[name]
	full := cluster.Match{ID: "full", Room: "full", Queue: queue.Queue{Game: tally.Game, Teams: r.pod.MaxSeats - 1, TeamSize: 1}}
	placement := cluster.Placement{Match: full, Pod: r.pod}
	must(r.store.Fleet.Reserve(s.t.Context(), placement))
	must(r.store.Rooms.Start(s.t.Context(), "full", must(r.store.Rooms.Place(s.t.Context(), placement))[0].Owner))
}

func (s *stage) await(what string, limit time.Duration, happened func() bool) {
	s.t.Helper()
	if !s.RunUntil(limit, happened) {
		s.t.Fatalf("waited %v for %s", limit, what)
	}
}

// expectMatch waits until some players have seats, which must be in one room of a region.
func (s *stage) expectMatch(region string, limit time.Duration, players ...*player) {
	s.t.Helper()
	seated := func() bool { return !slices.ContainsFunc(players, func(p *player) bool { return p.seat == nil }) }
	if !s.RunUntil(limit, seated) {
		s.t.Fatalf("waited %v for a match in %s; the players are %v", limit, region, players)
	}
	for _, p := range players {
		if p.seat.Room != players[0].seat.Room || p.region != region || control.RegionOfRoom(p.seat.Room) != region {
			s.t.Fatalf("want one room in %s; the players are %v", region, players)
		}
	}
}

func (p *player) String() string {
	return fmt.Sprintf("{%s in %s, moves %v, refusal %v, seat %+v}", p.id, p.region, p.moves, p.refusal.Problem, p.seat)
}

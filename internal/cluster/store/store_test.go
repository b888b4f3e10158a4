package store

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cli/embedded"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/queues"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
)

type fixture struct {
	*Store
	t testing.TB
}

// onEachURL runs a test on the embedded Redis, a real one, Sentinel and Cluster.
func onEachURL(t *testing.T, test func(t *testing.T, url string)) {
	t.Run("embedded", func(t *testing.T) {
		url, stop, err := embedded.Redis()
		ok(err)
		t.Cleanup(stop)
		test(t, url)
	})
	testenv.OnEachRealRedis(t, test)
}

// onEachRedis is onEachURL for a test that needs an open store.
func onEachRedis(t *testing.T, test func(context.Context, *testing.T, fixture)) {
	onEachURL(t, func(t *testing.T, url string) {
		s := must(Open(t.Context(), url))
		defer s.Close()
		test(t.Context(), t, fixture{s, t})
	})
}

func must[T any](v T, err error) T {
	ok(err)
	return v
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func member(id string) cluster.Member {
	return cluster.Member{Player: control.Player{ID: id, Name: "이름 " + id}}
}

func ticketOf(players ...string) cluster.Ticket {
	t := cluster.Ticket{ID: cluster.Terms{Size: len(players)}.NewID(), Queue: "q"}
	for _, id := range players {
		t.Members = append(t.Members, member(id))
	}
	return t
}

var asking, renewing = cluster.Asker{ID: "tab", New: true}, cluster.Asker{ID: "tab"}

// enqueue asks for a match, and returns the ticket that the players then hold.
func (f fixture) enqueue(players ...string) cluster.Ticket {
	t := ticketOf(players...)
	t.ID = must(f.Queues.Enqueue(f.t.Context(), t, asking)).Ticket
	return t
}

func (f fixture) holding(player string) cluster.Holding {
	return must(f.Players.Holding(f.t.Context(), player))
}

func (f fixture) cancel(player string) []string {
	return must(f.Queues.Cancel(f.t.Context(), player, f.holding(player)))
}

func (f fixture) claim(m cluster.Match) bool { return must(f.Queues.Claim(f.t.Context(), m))[0] }

func (f fixture) turn() *queues.Turn { return must(f.Queues.TakeTurn(f.t.Context(), "q", "test")) }

func (f fixture) waiting() []queues.Waiter { return must(f.turn().Waiters(f.t.Context(), 10_000)) }

// expire brings every deadline in a sorted set into the past.
func (f fixture) expire(key string) {
	for _, member := range must(f.redis.ZRange(f.t.Context(), key, 0, -1).Result()) {
		ok(f.redis.ZAdd(f.t.Context(), key, redis.Z{Score: 1, Member: member}).Err())
	}
}

// persistentKeys returns the keys that will never expire by themselves.
func (f fixture) persistentKeys() (persistent []string) {
	var mu sync.Mutex
	list := func(ctx context.Context, node *redis.Client) error {
		mu.Lock()
		defer mu.Unlock()
		for _, key := range must(node.Keys(ctx, "*").Result()) {
			if must(node.PTTL(ctx, key).Result()) < 0 {
				persistent = append(persistent, key)
			}
		}
		return nil
	}
	if nodes, isCluster := f.redis.(*redis.ClusterClient); isCluster {
		ok(nodes.ForEachMaster(f.t.Context(), list))
	} else {
		ok(list(f.t.Context(), f.redis.(*redis.Client)))
	}
	return persistent
}

func (f fixture) pod(id string, seats int) cluster.Pod {
	p := cluster.Pod{ID: id, Instance: token.NewID(), MaxSeats: seats}
	must(f.Fleet.Heartbeat(f.t.Context(), p))
	return p
}

var twoASide = queue.Queue{Name: "q", Teams: 2, TeamSize: 2, MaxPlayers: 3}

func matchOf(tickets ...cluster.Ticket) cluster.Match {
	m := cluster.Match{ID: token.NewID(), Queue: twoASide, Seed: 1<<64 - 1}
	m.Room = m.ID
	for _, t := range tickets {
		for _, member := range t.Members {
			m.Seats = append(m.Seats, cluster.MatchSeat{Seat: len(m.Seats), Ticket: t.ID, Member: member})
		}
	}
	return m
}

// waitingIDs returns the ids of the tickets that wait, oldest first.
func (f fixture) waitingIDs() (ids []cluster.TicketID) {
	for _, w := range f.waiting() {
		ids = append(ids, w.ID)
	}
	return ids
}

func (f fixture) expectError(what string, got, want error) {
	f.t.Helper()
	if !errors.Is(got, want) {
		f.t.Errorf("%s: got the error %v, want %v", what, got, want)
	}
}

func (f fixture) expectNothingLeft() {
	f.t.Helper()
	f.expect("keys that never expire", f.persistentKeys(), []string(nil))
}

// race runs f on many goroutines at once, and counts how often it says true.
func race(n int, f func(i int) bool) int {
	var wins atomic.Int32
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() {
			if f(i) {
				wins.Add(1)
			}
		})
	}
	wg.Wait()
	return int(wins.Load())
}

func TestAConfigurationRemembersTheQueuesThatItRemoved(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		for _, name := range []string{"a", "b", "c", "a"} {
			ok(f.Config.Set(ctx, queue.Config{Queues: []queue.Queue{{Name: name}}}))
		}
		if got := strings.Join(must(f.Config.Get(ctx)).Retired, ""); got != "bc" {
			t.Errorf("the retired queues are %q, want b and c", got)
		}
	})
}

func TestARecordOfALaterFormatIsRefusedByName(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		ok(f.redis.Set(ctx, keys.Config, `{"v":2,"value":{}}`, 0).Err())
		if _, err := f.Config.Get(ctx); err == nil || !strings.Contains(err.Error(), `has format "2"`) {
			t.Errorf("got %v, want an error that names format 2", err)
		}
	})
}

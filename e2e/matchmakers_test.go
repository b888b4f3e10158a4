//go:build e2e

package e2e

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/standin"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
)

// awaitMatch does a gateway's part for one player, who tries to cancel when their patience
// runs out. It returns their room, or "" if they did cancel.
func awaitMatch(ctx context.Context, s *store.Store, b *bus.Bus, player string, patience time.Duration) (string, error) {
	ticket := cluster.Ticket{ID: cluster.Terms{Size: 1}.NewID(), Queue: "bumper", Members: []cluster.Member{{Player: control.Player{ID: player}}}}
	hinted, impatient := make(chan struct{}, 1), time.After(patience)
	defer must(b.Watch(bus.Player(player), hinted))()
	for first := true; ; first = false {
		held, err := s.Queues.Enqueue(ctx, ticket, cluster.Asker{ID: player, New: first})
		if err != nil || held.Room != "" {
			return held.Room, err
		}
		if first {
			b.Hint(bus.NewTickets)
		}
		select {
		case <-hinted:
		case <-time.After(2 * time.Second):
		case <-impatient:
			if freed, err := s.Queues.Cancel(ctx, player, held); err != nil || freed != nil {
				return "", err
			}
		}
	}
}

func TestTenThousandTicketsOutliveMatchmakersThatAreKilled(t *testing.T) {
	const tickets = 10_000
	back := startBacking(t)
	config := writeConfig(t, "queues: [{name: bumper, teams: 2, team_size: 4, wait: 1s}]")
	s, b := must(store.Open(t.Context(), back.redis)), must(bus.Open(back.nats, slog.New(slog.DiscardHandler)))
	t.Cleanup(func() { b.Close(); s.Close() })
	var mu sync.Mutex
	var rooms []*cluster.Room
	for range 2 {
		standin.Pod(t, s, b, queue.RulesOf(testgame.Sim(bumper.Game)), 8*tickets, func(r *cluster.Room) {
			mu.Lock()
			defer mu.Unlock()
			rooms = append(rooms, r)
		})
	}
	var matchmakers [3]*process
	for i := range matchmakers {
		matchmakers[i], _ = back.service(t, "matchmaker", "--config", config)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 3*testenv.Patience)
	defer cancel()
	told, random := make([]string, tickets), rand.New(rand.NewPCG(1, 1))
	var waiting sync.WaitGroup
	var finished atomic.Int32
	semaphore := make(chan struct{}, 300) // so that on a busy machine players come later, and do not pile up on one Redis client
	for i := range tickets {
		arrival, patience := time.Duration(i)*time.Millisecond, time.Hour
		if i%4 == 0 {
			patience = time.Duration(random.IntN(60)) * time.Millisecond
		}
		waiting.Go(func() {
			defer finished.Add(1)
			sched.Sleep(ctx, arrival)
			semaphore <- struct{}{}
			defer func() { <-semaphore }()
			room, err := awaitMatch(ctx, s, b, strconv.Itoa(i), patience)
			if err != nil {
				t.Errorf("player %d: %v", i, err)
			}
			told[i] = room
		})
	}
	kills := 0
	for ; finished.Load() < tickets && sched.Sleep(ctx, time.Duration(random.IntN(400))*time.Millisecond); kills++ {
		victim := &matchmakers[random.IntN(len(matchmakers))]
		_ = (*victim).cmd.Process.Kill()
		*victim, _ = back.service(t, "matchmaker", "--config", config)
	}
	waiting.Wait()

	mu.Lock()
	defer mu.Unlock()
	seated := make([]string, tickets)
	for _, r := range rooms {
		for _, seat := range r.Seats {
			seated[must(strconv.Atoi(seat.ID))] += r.Room
		}
		if err := s.Rooms.End(ctx, r, cluster.Outcome{Reason: "the test is over"}); err != nil {
			t.Fatal(err)
		}
	}
	cancels := len(slices.DeleteFunc(slices.Clone(told), func(room string) bool { return room != "" }))
	t.Logf("%d kills, %d rooms, %d cancels", kills, len(rooms), cancels)
	for i := range tickets {
		if seated[i] != told[i] {
			t.Fatalf("player %d has a seat in %q, want one only in %q, of which they were told", i, seated[i], told[i])
		}
	}
	if cancels == 0 || kills < 5 {
		t.Errorf("there were %d cancels and %d kills, want at least 1 and 5", cancels, kills)
	}
	awaitNoStrayKeys(t, back.redis)
}

// awaitNoStrayKeys waits until Redis has only what an idle cluster needs, and the
// records of ended rooms, which must be due to expire.
func awaitNoStrayKeys(t *testing.T, url string) {
	client := redis.NewClient(must(redis.ParseURL(url)))
	defer client.Close()
	idle := []string{
		"config", "{queue:bumper}:status",
		"{fleet}:pods", "{fleet}:instances", "{fleet}:leases", "{fleet}:starts", "{fleet}:states", "{fleet}:edition",
	}
	var strays []string
	defer func() { t.Logf("left at the end: %.300q", strings.Join(strays, " ")) }()
	testenv.Await(t, "Redis to empty", func() bool {
		strays = slices.DeleteFunc(must(client.Keys(t.Context(), "*").Result()), func(key string) bool {
			return slices.Contains(idle, strings.TrimPrefix(key, "tickyard:")) || (strings.Contains(key, "{room:") && client.TTL(t.Context(), key).Val() > 0)
		})
		return len(strays) == 0
	})
}

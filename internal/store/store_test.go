package store

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/embedded"
	"github.com/tickyard/tickyard/internal/queue"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/token"
)

type fixture struct {
	*Store
	t *testing.T
}

// onEachRedis runs a test on the embedded Redis and on a real one.
func onEachRedis(t *testing.T, test func(*testing.T, fixture)) {
	for name, start := range map[string]func(*testing.T) string{
		"real": func(t *testing.T) string { return testenv.RealRedis(t) },
		"embedded": func(t *testing.T) string {
			url, stop, err := embedded.Redis()
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(stop)
			return url
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := must(Open(t.Context(), start(t)))
			defer s.Close()
			test(t, fixture{s, t})
		})
	}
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

func (f fixture) enqueue(player string) Holding {
	return must(f.Enqueue(f.t.Context(), Ticket{ID: token.NewID(), Queue: "q", Player: control.Player{ID: player, Name: "이름"}}, Asker{ID: "tab"}))
}

func (f fixture) waiting() []Ticket { return must(f.Waiting(f.t.Context(), "q", 100)) }

// lapse brings every deadline in a sorted set into the past.
func (f fixture) lapse(key string) {
	for _, member := range must(f.redis.ZRange(f.t.Context(), key, 0, -1).Result()) {
		ok(f.redis.ZAdd(f.t.Context(), key, redis.Z{Score: 1, Member: member}).Err())
	}
}

// lasting returns the keys that will never expire by themselves.
func (f fixture) lasting() (keys []string) {
	for _, key := range must(f.redis.Keys(f.t.Context(), "*").Result()) {
		if must(f.redis.PTTL(f.t.Context(), key).Result()) < 0 {
			keys = append(keys, key)
		}
	}
	return keys
}

func (f fixture) pod(id string, seats int) Pod {
	p := Pod{ID: id, Instance: token.NewID(), MaxSeats: seats}
	must(f.Heartbeat(f.t.Context(), p))
	return p
}

func matchOf(tickets ...*Ticket) Match {
	m := Match{Room: token.NewID(), Queue: queue.Queue{Name: "q"}, Seed: 1<<64 - 1, Seats: []MatchSeat{{Team: 1}}}
	for _, t := range tickets {
		m.Seats = append(m.Seats, MatchSeat{Ticket: t})
	}
	return m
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

func TestAskingManyTimesAtOnceGivesOneTicket(t *testing.T) {
	onEachRedis(t, func(t *testing.T, f fixture) {
		var ids [16]string
		race(len(ids), func(i int) bool { ids[i] = f.enqueue("ada").Ticket.ID; return true })
		waiting := f.waiting()
		if len(waiting) != 1 || strings.Count(strings.Join(ids[:], " "), waiting[0].ID) != len(ids) || waiting[0].Player.Name != "이름" {
			t.Errorf("told of %v; waiting: %+v", ids, waiting)
		}
	})
}

func TestATicketIsClaimedOnceAndNeverComesBack(t *testing.T) {
	onEachRedis(t, func(t *testing.T, f fixture) {
		ctx, ada := t.Context(), f.enqueue("ada").Ticket
		if wins := race(16, func(int) bool { return must(f.Claim(ctx, matchOf(ada))) }); wins != 1 {
			t.Fatalf("%d claims won", wins)
		}
		if must(f.Cancel(ctx, *ada)) || f.enqueue("ada").Ticket.ID != ada.ID || len(f.waiting()) != 0 {
			t.Error("a matched ticket was cancelled, replaced or queued again")
		}
	})
}

func TestACancelBeforeTheClaimLeavesTheOthersTheirPlaces(t *testing.T) {
	onEachRedis(t, func(t *testing.T, f fixture) {
		ctx, ada, bob := t.Context(), f.enqueue("ada").Ticket, f.enqueue("bob").Ticket
		testenv.Await(t, "ada to have waited", func() bool { return f.waiting()[0].Waited > 20*time.Millisecond })
		if !must(f.Cancel(ctx, *bob)) || must(f.Claim(ctx, matchOf(ada, bob))) {
			t.Fatal("the cancel lost, or the claim won as well")
		}
		again := f.enqueue("bob").Ticket
		f.enqueue("ada")
		if w := f.waiting(); len(w) != 2 || w[0].ID != ada.ID || w[1].ID != again.ID || again.ID == bob.ID {
			t.Errorf("waiting: %+v", w)
		}
	})
}

func TestTicketsThatNobodyRenewsLeaveNothingBehind(t *testing.T) {
	onEachRedis(t, func(t *testing.T, f fixture) {
		f.enqueue("ada")
		must(f.Cancel(t.Context(), *f.enqueue("bob").Ticket))
		f.lapse(queueKeys("q")[2])
		if w := f.waiting(); len(w) != 0 || len(f.lasting()) != 0 {
			t.Errorf("waiting %v, keys %v", w, f.lasting())
		}
	})
}

func TestABurstFillsAPodExactly(t *testing.T) {
	onEachRedis(t, func(t *testing.T, f fixture) {
		ctx, pod := t.Context(), f.pod("a", 40)
		wins := race(30, func(i int) bool { return must(f.Reserve(ctx, pod, strconv.Itoa(i), 8)) })
		ledger := must(f.Heartbeat(ctx, pod))
		if wins != 5 || len(ledger) != 5 || !must(f.Reserve(ctx, pod, ledger[0], 8)) {
			t.Fatalf("%d reservations, ledger %v, or repeating one failed", wins, ledger)
		}
		ok(f.Release(ctx, "a", ledger[0]))
		ok(f.Release(ctx, "a", ledger[0]))
		if pods := must(f.Pods(ctx)); pods[0].Used != 32 || !pods[0].Live() {
			t.Errorf("%+v", pods)
		}
		f.lapse(fleetKeys("")[2])
		if must(f.Reserve(ctx, pod, "late", 1)) || must(f.Pods(ctx))[0].Live() {
			t.Error("a pod without a lease is live")
		}
	})
}

func TestAPodsIDIsItsOwnUntilItsLeaseEnds(t *testing.T) {
	onEachRedis(t, func(t *testing.T, f fixture) {
		first, second := f.pod("a", 8), Pod{ID: "a", Instance: "second"}
		ok(f.Resign(t.Context(), second))
		ok(f.Forget(t.Context(), "a"))
		if _, err := f.Heartbeat(t.Context(), second); !errors.Is(err, ErrPodTaken) {
			t.Fatalf("a twin got %v", err)
		}
		ok(f.Resign(t.Context(), first))
		must(f.Heartbeat(t.Context(), second))
	})
}

func TestOnlyARoomsOwnerStartsOrEndsItAndItStaysEnded(t *testing.T) {
	onEachRedis(t, func(t *testing.T, f fixture) {
		ctx, ada := t.Context(), f.enqueue("ada").Ticket
		a, b, m := f.pod("a", 8), f.pod("b", 8), matchOf(ada)
		must(f.Claim(ctx, m))
		must(f.Reserve(ctx, a, m.Room, 2))
		old := must(f.Place(ctx, m, Owner{}, a))

		// The first pod is slow, and another matchmaker takes over.
		f.lapse(queueKeys("q")[5])
		if taken := must(f.Reclaim(ctx, "q", 9)); len(taken) != 1 || taken[0].Seed != m.Seed || len(must(f.Reclaim(ctx, "q", 9))) != 0 {
			t.Fatalf("reclaimed %+v, or did so twice", taken)
		}
		must(f.Reserve(ctx, b, m.Room, 2))
		room := must(f.Place(ctx, m, old.Owner, b))
		if room.Epoch != 2 || must(f.Start(ctx, m.Room, old.Owner)) || !must(f.Start(ctx, m.Room, room.Owner)) {
			t.Fatalf("the wrong owner started %+v", room)
		}
		ok(f.Seat(ctx, *ada, m.Room, 1))
		ok(f.Complete(ctx, m))
		ok(f.End(ctx, old, Outcome{Reason: "from the old owner"}))
		if got := must(f.Place(ctx, m, room.Owner, a)); got.State != Running || got.Pod != "b" || f.enqueue("ada").Room != m.Room {
			t.Fatalf("a running room was disturbed: %+v", got)
		}

		ok(f.End(ctx, room, Outcome{Result: &control.Result{Ticks: 5}}))
		ok(f.Abandon(ctx, "b", m.Room, "a second outcome"))
		got := must(f.Place(ctx, m, Owner{}, a))
		if got.State != Ended || got.Outcome.Result.Ticks != 5 || must(f.Start(ctx, m.Room, room.Owner)) {
			t.Errorf("the room came back, or its outcome changed: %+v", got)
		}

		f.lapse(queueKeys("q")[2])
		f.waiting()
		for _, p := range []Pod{a, b} {
			ok(f.Resign(ctx, p))
			ok(f.Forget(ctx, p.ID))
		}
		if keys := f.lasting(); len(keys) != 0 {
			t.Errorf("left behind: %v", keys)
		}
	})
}

func TestARecordOfALaterFormatIsRefusedByName(t *testing.T) {
	onEachRedis(t, func(t *testing.T, f fixture) {
		ok(f.redis.Set(t.Context(), configKey, `{"v":2,"value":[]}`, 0).Err())
		if _, err := f.Queues(t.Context()); err == nil || !strings.Contains(err.Error(), `has format "2"`) {
			t.Errorf("got %v", err)
		}
	})
}

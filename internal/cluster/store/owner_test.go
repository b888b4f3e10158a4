package store

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/tickyard/tickyard/internal/cli/embedded"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/results"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

func (f fixture) save(r *cluster.Room, state string) cluster.Ownership {
	return must(f.Rooms.Save(f.t.Context(), cluster.Checkpoint{Room: r, State: []byte(state)}))[0]
}

func TestAPodThatWakesPastItsLeaseWritesAndDeletesNothing(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		a, b, m := f.pod("a", 8), f.pod("b", 8), matchOf(f.enqueue("ada"))
		old := f.place(m, cluster.Owner{}, a)
		ok(f.Players.Seat(ctx, m))
		if state, err := f.Rooms.Load(ctx, m.Room); len(state) != 0 || err != nil || f.save(old, "first") != cluster.Owned {
			t.Fatalf("before any checkpoint: %q, %v", state, err)
		}
		must(f.Rooms.NameHeir(ctx, old, "b"))
		if f.save(old, "second"); must(f.Rooms.Get(ctx, m.Room)).Heir != "" {
			t.Error("a pod that is back still has an heir")
		}

		heir, rival := old.Next(b), old.Next(b)
		passed, repeated := must(f.Rooms.Transfer(ctx, heir, old.Owner)), must(f.Rooms.Transfer(ctx, heir, old.Owner))
		if !passed || !repeated || must(f.Rooms.Transfer(ctx, rival, old.Owner)) {
			t.Fatal("the room did not pass to exactly one")
		}
		ok(f.Rooms.End(ctx, old, cluster.Outcome{Reason: "from the old owner"}))
		if f.save(old, "stale") != cluster.Lost || f.save(old, "") != cluster.Lost || f.save(rival, "same epoch") != cluster.Lost || must(f.Rooms.Reassert(ctx, old, nil)) ||
			string(must(f.Rooms.Load(ctx, m.Room))) != "second" || f.holding("ada").Room != m.Room || must(f.Rooms.Get(ctx, m.Room)).Site != heir.Site {
			t.Error("one that does not own the room changed it")
		}
		f.save(heir, "")
		if _, err := f.Rooms.Load(ctx, m.Room); !errors.Is(err, cluster.ErrNoCheckpoint) {
			t.Errorf("after it was shed: %v", err)
		}
	})
}

func TestWhereRedisHasForgottenTheHigherEpochWins(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		old := f.place(matchOf(), cluster.Owner{}, f.pod("a", 8))
		newer := old.Next(f.pod("b", 8))
		ok(f.redis.Del(ctx, keys.Room(old.Room)...).Err())
		if f.save(old, "x") != cluster.Unknown || !must(f.Rooms.Reassert(ctx, old, nil)) || f.save(newer, "y") != cluster.Unknown || !must(f.Rooms.Reassert(ctx, newer, []string{"", "ada"})) {
			t.Fatal("a room could not be put back")
		}
		if f.save(old, "x") != cluster.Lost || f.save(newer, "y") != cluster.Owned || f.holding("ada").Seat != 1 || must(f.Rooms.Get(ctx, old.Room)).Seed != old.Seed {
			t.Errorf("the directory has %+v", must(f.Rooms.Get(ctx, old.Room)))
		}
	})
}

var seeds = flag.Int("seeds", 150, "how many runs of the ownership simulation")

// A simulation is one room, whose copies follow the pods' protocol against the real
// scripts. A copy that is not chosen for a while is a pod that is paused.
type simulation struct {
	fixture
	rand    *rand.Rand
	copies  []*cluster.Room // that believe they own it
	late    []func()        // requests whose askers have given up
	backup  map[string]string
	forgot  bool // Redis has lost a write
	history []string
}

// ask makes a request, and returns its answer unless that is lost. The request
// itself may be lost, or be held up and run much later.
func (s *simulation) ask(what string, request func() bool) (answer, heard bool) {
	fate := s.rand.IntN(8)
	s.history = append(s.history, fmt.Sprint(what, " ", fate))
	switch fate {
	case 0:
	case 1:
		s.late = append(s.late, func() { request() })
	case 2:
		request()
	default:
		return request(), true
	}
	return false, false
}

func (s *simulation) drop(r *cluster.Room) {
	s.copies = slices.DeleteFunc(s.copies, func(c *cluster.Room) bool { return c == r })
}

func (s *simulation) checkpoint(r *cluster.Room) {
	if owned, heard := s.ask("save", func() bool { return s.save(r, r.Token) == cluster.Owned }); heard && !owned {
		if owned, heard = s.ask("reassert", func() bool { return must(s.Rooms.Reassert(s.t.Context(), r, nil)) }); heard && !owned {
			s.drop(r)
		}
	}
}

func (s *simulation) pass(next *cluster.Room, from ...cluster.Owner) (passed, heard bool) {
	return s.ask("pass", func() bool { return must(s.Rooms.Transfer(s.t.Context(), next, from...)) })
}

func (s *simulation) move(r *cluster.Room) {
	next := r.Next(cluster.Pod{})
	passed, heard := s.pass(next, r.Owner)
	if heard && !passed {
		return
	}
	s.drop(r)
	if passed {
		if _, heard = s.ask("hand over", func() bool { s.copies = append(s.copies, next); return true }); heard {
			return
		}
	}
	back := next.Next(cluster.Pod{})
	for s.copies, heard = append(s.copies, back), false; !heard; {
		_, heard = s.pass(back, r.Owner, next.Owner)
	}
}

func (s *simulation) inherit(id string) {
	if listed := must(s.Rooms.Get(s.t.Context(), id)); listed != nil && listed.State == cluster.Running {
		next := listed.Next(cluster.Pod{})
		if passed, _ := s.pass(next, listed.Owner); passed {
			s.copies = append(s.copies, next)
		}
	}
}

func (s *simulation) finish(r *cluster.Room) {
	s.drop(r)
	for heard := false; !heard; {
		_, heard = s.ask("end", func() bool {
			must(s.Rooms.Reassert(s.t.Context(), r, nil))
			return s.Rooms.End(s.t.Context(), r, cluster.Outcome{Result: &control.Result{ID: r.Room, Game: r.Token}}) == nil
		})
	}
}

// step does one thing, and checks that the directory went only forward.
func (s *simulation) step(id string) {
	ctx, key := s.t.Context(), keys.Room(id)[0]
	before := must(s.Rooms.Get(ctx, id))
	switch choice := s.rand.IntN(24); {
	case choice == 0: // a failover to a replica that is behind, or a restart
		s.forgot, s.history = true, append(s.history, "forget")
		ok(s.redis.Del(ctx, keys.Room(id)...).Err())
		if len(s.backup) > 0 && s.rand.IntN(2) == 0 {
			ok(s.redis.HSet(ctx, key, s.backup).Err())
		}
		return
	case choice < 3:
		s.backup = must(s.redis.HGetAll(ctx, key).Result())
	case choice < 6:
		s.inherit(id)
	case choice < 9 && len(s.late) > 0:
		i := s.rand.IntN(len(s.late))
		s.late[i]()
		s.late = slices.Delete(s.late, i, i+1)
	case len(s.copies) == 0:
	case choice < 10:
		s.drop(s.copies[s.rand.IntN(len(s.copies))]) // a crash
	case choice < 14:
		s.move(s.copies[s.rand.IntN(len(s.copies))])
	default:
		s.checkpoint(s.copies[s.rand.IntN(len(s.copies))])
	}
	if after := must(s.Rooms.Get(ctx, id)); before != nil && (after.Epoch < before.Epoch || (after.Epoch == before.Epoch && after.Token != before.Token && !s.forgot)) {
		s.t.Fatalf("the owner went from %+v to %+v after %v", before.Owner, after.Owner, s.history)
	}
}

// Run it for longer with -seeds 100000.
func TestWhateverIsLostOrLateARoomEndsWithOneOwnerAndOneResult(t *testing.T) {
	url, stop, err := embedded.Redis()
	ok(err)
	defer stop()
	ctx, f := t.Context(), fixture{must(Open(t.Context(), url)), t}
	defer f.Close()
	for seed := range *seeds {
		s, m := &simulation{fixture: f, rand: rand.New(rand.NewPCG(uint64(seed), 0))}, matchOf()
		ok(f.redis.FlushAll(ctx).Err())
		s.copies = []*cluster.Room{f.place(m, cluster.Owner{}, cluster.Pod{ID: strconv.Itoa(seed)})}
		must(f.Rooms.Start(ctx, m.Room, s.copies[0].Owner))
		for range 30 {
			s.step(m.Room)
		}

		// Half of the runs end with every copy still at large. In the rest the faults
		// stop, and two checkpoints each must leave one copy, or an heir's.
		for round := 0; round < 2 && seed%2 == 0; round++ {
			s.copies = slices.DeleteFunc(s.copies, func(r *cluster.Room) bool {
				return f.save(r, r.Token) != cluster.Owned && !must(f.Rooms.Reassert(ctx, r, nil))
			})
		}
		if seed%2 == 0 && len(s.copies) > 1 {
			t.Fatalf("seed %d: %d copies live on after %v", seed, len(s.copies), s.history)
		}
		owned := slices.ContainsFunc(s.copies, func(r *cluster.Room) bool { return must(f.Rooms.Ownership(ctx, r)) != cluster.Lost })
		for _, r := range slices.Clone(s.copies) {
			s.finish(r)
		}
		for _, request := range s.late {
			request()
		}
		taken := must(f.Records.Results.Take(ctx, results.Unrecorded, 9, 0))
		if room := must(f.Rooms.Get(ctx, m.Room)); len(taken) > 1 || (owned && (len(taken) == 0 || taken[0].Game != room.Token || room.State != cluster.Ended)) {
			t.Fatalf("seed %d: results %+v for %+v after %v", seed, taken, room, s.history)
		}
	}
}

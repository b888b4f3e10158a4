package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/placement"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/transport/podlink"
	"github.com/tickyard/tickyard/matchmaker/internal/sweep"
)

// roomsAtOnce bounds the rooms of one pod that are being closed or wound up together.
const roomsAtOnce = 16

// A sweeper performs the effects of a [sweep.Machine].
type sweeper struct {
	Env
	driver *sched.Driver[sweep.Event, sweep.Effect]
	// hinted is set from a hint until the next read of the fleet, so that a flood of hints
	// queues only one event.
	hinted atomic.Bool

	mu       sync.Mutex
	failures process.FailureLog
}

func newSweeper(ctx context.Context, env Env) *sweeper {
	s := &sweeper{Env: env, failures: process.FailureLog{Log: env.Log, What: "looking after a silent pod's rooms"}}
	s.driver = sched.NewDriver(env.Scheduler, new(sweep.Machine), func(effect sweep.Effect) {
		env.Scheduler.Go(func() { s.driver.Post(s.perform(ctx, effect)) })
	})
	return s
}

func (s *sweeper) wake() {
	if s.hinted.CompareAndSwap(false, true) {
		s.driver.Post(sweep.Wake{})
	}
}

func (s *sweeper) perform(ctx context.Context, effect sweep.Effect) sweep.Event {
	switch e := effect.(type) {
	case sweep.ReadFleet:
		s.hinted.Store(false)
		pods, err := s.Store.Fleet.CachedPods(ctx) // The matcher logs an outage.
		return sweep.FleetRead{Pods: pods, Failed: err != nil}
	case sweep.ReadRooms:
		entries, err := s.Store.Rooms.OnPod(ctx, e.Pod.ID)
		if err != nil {
			s.note(ctx, err)
		}
		return sweep.RoomsRead{Instance: e.Pod.Instance, Entries: entries, Failed: err != nil}
	case sweep.Probe:
		err := podlink.Alive.Ask(ctx, s.Network, e.Pod.Address, e.Pod.Instance)
		return sweep.Probed{Instance: e.Pod.Instance, Alive: err == nil}
	case sweep.Plan:
		s.note(ctx, s.carryOut(ctx, e))
		return sweep.PlanDone{Instance: e.Pod.Instance}
	default:
		panic(fmt.Sprintf("the sweeper cannot perform a %T", effect))
	}
}

func (s *sweeper) note(ctx context.Context, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures.Note(ctx, err)
}

// carryOut does all of a plan that it can. The heirs come first, since players are waiting.
func (s *sweeper) carryOut(ctx context.Context, plan sweep.Plan) error {
	abandon := func(e cluster.Entry) error {
		return s.Store.Rooms.Abandon(ctx, plan.Pod.ID, e.ID, e.Site, cluster.ServerLost)
	}
	err := errors.Join(
		placement.NominateSuccessors(ctx, s.Store, plan.NameHeirs),
		forEach(s.Scheduler, roomsAtOnce, plan.Release, abandon),
		forEach(s.Scheduler, roomsAtOnce, plan.Close, abandon),
		forEach(s.Scheduler, roomsAtOnce, plan.WindUp, func(w sweep.WindUp) error { return s.windUp(ctx, w) }),
	)
	if len(plan.Close) > 0 {
		s.Log.Warn("closed the rooms of a lost pod", "pod", plan.Pod.ID, "rooms", len(plan.Close))
	}
	if plan.Forget {
		err = errors.Join(err, s.Store.Fleet.Forget(ctx, plan.Pod.ID))
	}
	return err
}

func (s *sweeper) windUp(ctx context.Context, w sweep.WindUp) error {
	if w.Room.Heir != w.Heir.ID { // A pod restores a room only if it is the room's heir.
		named, err := s.Store.Rooms.NameHeir(ctx, w.Room, w.Heir.ID)
		if !named {
			return err
		}
	}
	if err := podlink.WindUp.Ask(ctx, s.Network, w.Heir.Address, w.Room.Room); err != nil {
		return fmt.Errorf("winding up room %s on pod %s: %w", w.Room.Room, w.Heir.ID, err)
	}
	s.Log.Warn("wound up an arena of a lost pod", "room", w.Room.Room, "pod", w.Room.Pod)
	return nil
}

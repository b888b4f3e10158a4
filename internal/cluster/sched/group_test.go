package sched_test

import (
	"context"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
)

func TestAGroupWaitsForItsWorkButNotPastTheTimeout(t *testing.T) {
	world := virtual.New(1)
	defer world.Close()
	group := sched.NewGroup(world.NewProcess("gateway"))
	group.Go(func() { group.Sleep(context.Background(), time.Second) })
	group.WaitAtMost(time.Minute)
	if world.Elapsed() != time.Second {
		t.Errorf("waited %v, want the task's 1s", world.Elapsed())
	}
	group.Add()
	group.WaitAtMost(time.Second)
	if world.Elapsed() != 2*time.Second {
		t.Errorf("gave up at %v, want 2s", world.Elapsed())
	}
}

func TestAGroupRunsNoMoreTasksAtOnceThanItsLimit(t *testing.T) {
	world := virtual.New(1)
	defer world.Close()
	group := sched.NewGroup(world.NewProcess("matchmaker"))
	for range 5 {
		group.GoWithin(2, func() { group.Sleep(context.Background(), time.Second) })
	}
	group.Wait()
	if world.Elapsed() != 3*time.Second {
		t.Errorf("five tasks of 1s, two at a time, took %v, want 3s", world.Elapsed())
	}
}

package tasks

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv/virtual"
)

func TestAGroupWaitsForItsWorkButNotPastTheTimeout(t *testing.T) {
	world := virtual.New(1)
	defer world.Close()
	group := NewGroup(world.NewProcess("gateway"))
	group.Go(func() { group.Sleep(context.Background(), time.Second) })
	group.Wait(time.Minute)
	if world.Elapsed() != time.Second {
		t.Errorf("waited %v, want the task's 1s", world.Elapsed())
	}
	group.Add()
	group.Wait(time.Second)
	if world.Elapsed() != 2*time.Second {
		t.Errorf("gave up at %v, want 2s", world.Elapsed())
	}
}

func TestSharedWorkOutlastsTheCallerWhoStartedIt(t *testing.T) {
	world := virtual.New(1)
	defer world.Close()
	process := world.NewProcess("gateway")
	flight := NewSingleFlight[string, int](process)
	runs := 0
	work := func() int {
		runs++
		process.Sleep(context.Background(), 2*time.Second)
		return runs
	}
	var got []int
	for range 3 { // The first caller gives up, the second shares its work, and the third starts anew.
		ctx, cancel := process.WithTimeout(context.Background(), time.Duration(len(got)+1)*time.Second)
		value, _ := flight.Do(ctx, "room", work)
		cancel()
		got = append(got, value)
	}
	if want := []int{0, 1, 2}; !slices.Equal(got, want) {
		t.Errorf("the callers got %v, want %v", got, want)
	}
}

package sched_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
)

func TestSharedWorkOutlastsTheCallerWhoStartedIt(t *testing.T) {
	world := virtual.New(1)
	defer world.Close()
	process := world.NewProcess("gateway")
	flight := sched.NewSingleFlight[string, int](process)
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

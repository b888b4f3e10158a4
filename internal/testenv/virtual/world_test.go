package virtual

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

func newWorld(t *testing.T) *World {
	w := New(1)
	t.Cleanup(w.Close)
	return w
}

func TestTasksRunInTheOrderOfTheVirtualClock(t *testing.T) {
	w := newWorld(t)
	p := w.NewProcess("p")
	var got []time.Duration
	note := func() { got = append(got, w.Elapsed()) }
	p.Go(func() {
		p.Sleep(t.Context(), time.Hour)
		note()
	})
	p.AfterFunc(time.Minute, note)
	p.Go(note)
	stop := p.AfterFunc(time.Second, note)
	stop()
	w.Run(2 * time.Hour)
	if want := []time.Duration{0, time.Minute, time.Hour}; !slices.Equal(got, want) {
		t.Errorf("tasks ran at %v, want %v", got, want)
	}
}

func TestAContextWakesItsSleepersThroughWrappers(t *testing.T) {
	type key struct{}
	for name, c := range map[string]struct {
		wrap func(context.Context) context.Context
		want time.Duration
		err  error
	}{
		"bare":          {func(ctx context.Context) context.Context { return ctx }, time.Second, context.DeadlineExceeded},
		"WithValue":     {func(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, 1) }, time.Second, context.DeadlineExceeded},
		"WithoutCancel": {context.WithoutCancel, time.Minute, nil},
	} {
		w := newWorld(t)
		p := w.NewProcess("p")
		parent, cancelParent := p.WithTimeout(t.Context(), time.Second)
		child, cancelChild := p.WithCancel(c.wrap(parent))
		p.Sleep(c.wrap(child), time.Minute)
		if w.Elapsed() != c.want || !errors.Is(child.Err(), c.err) {
			t.Errorf("%s: woke at %v with %v, want %v and %v", name, w.Elapsed(), child.Err(), c.want, c.err)
		}
		cancelChild()
		cancelParent()
	}
}

func TestAwaitReturnsWhenAnotherTaskReplies(t *testing.T) {
	w := newWorld(t)
	p := w.NewProcess("p")
	got, _ := sched.Await(t.Context(), p, time.Minute, func(reply func(int)) {
		p.AfterFunc(time.Second, func() { reply(7) })
	})
	if got != 7 || w.Elapsed() != time.Second {
		t.Errorf("got %d at %v, want 7 at 1s", got, w.Elapsed())
	}
}

func TestAFrozenProcessCatchesUpWhenItWakes(t *testing.T) {
	w := newWorld(t)
	p := w.NewProcess("p")
	var ran []time.Duration
	note := func() { ran = append(ran, w.Elapsed()) }
	p.AfterFunc(time.Second, note)
	stop := p.AfterFunc(time.Second, note)
	p.Freeze()
	w.Run(time.Minute)
	stop()
	p.Wake()
	w.Run(time.Minute)
	if want := []time.Duration{time.Minute}; !slices.Equal(ran, want) {
		t.Errorf("tasks ran at %v, want %v", ran, want)
	}
}

func TestAKilledProcessDoesNothingMoreAndLeaksNothing(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	w := New(1)
	defer w.Close()
	p, r := w.NewProcess("p"), w.NewRedis()
	client := r.Client(p)
	p.Go(func() {
		defer client.Set(t.Context(), "deferred", 1, 0)
		p.Sleep(t.Context(), time.Second)
		client.Set(t.Context(), "later", 1, 0)
	})
	w.Run(time.Millisecond)
	p.Kill()
	w.Run(time.Minute)
	if keys := r.Direct().Keys(t.Context(), "*").Val(); len(keys) > 0 {
		t.Errorf("a dead process wrote %v", keys)
	}
}

func TestASeedRepeatsExactly(t *testing.T) {
	run := func(seed uint64) uint64 {
		w := New(seed)
		defer w.Close()
		w.Shuffle = true
		r := w.NewRedis()
		for range 3 {
			p := w.NewProcess("p")
			client := r.Client(p)
			w.Path(r.Process, p).Loss = 0.2
			p.Go(func() {
				for range 20 {
					client.Incr(t.Context(), "n")
				}
			})
		}
		w.Run(time.Minute)
		return w.Hash()
	}
	first, again, other := run(1), run(1), run(2)
	if first != again || first == other {
		t.Errorf("seed 1 gave %x and %x, and seed 2 %x; want only the first two alike", first, again, other)
	}
}

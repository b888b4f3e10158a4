// Package tasks has what sync.WaitGroup and singleflight do, for code that must wait only
// through a [sched.Scheduler].
package tasks

import (
	"context"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

// A Group is a scheduler that counts its unfinished work. It is safe for concurrent use.
type Group struct {
	sched.Scheduler
	idle *sched.Signal

	mu         sync.Mutex
	unfinished int
}

// NewGroup returns a group whose tasks run on s.
func NewGroup(s sched.Scheduler) *Group {
	return &Group{Scheduler: s, idle: sched.NewSignal(s)}
}

// Go runs a task, and counts it until it returns.
func (g *Group) Go(task func()) {
	g.Add()
	g.Scheduler.Go(func() {
		defer g.Done()
		task()
	})
}

// Add counts some work that is not one task, until Done is called.
func (g *Group) Add() { g.count(1) }

// Done ends the work of one Add.
func (g *Group) Done() {
	if g.count(-1) == 0 {
		g.idle.Raise()
	}
}

func (g *Group) count(change int) (unfinished int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unfinished += change
	return g.unfinished
}

// Wait returns when all the work is done, or timeout has passed. Only one task may wait at
// a time.
func (g *Group) Wait(timeout time.Duration) {
	deadline := g.Now().Add(timeout)
	for g.count(0) > 0 && g.Now().Before(deadline) {
		g.idle.Wait(context.Background(), deadline.Sub(g.Now()))
	}
}

// A SingleFlight has concurrent callers with the same key share one piece of work. It is safe
// for concurrent use.
type SingleFlight[K comparable, V any] struct {
	scheduler sched.Scheduler

	mu      sync.Mutex
	waiting map[K][]func(V)
}

// NewSingleFlight returns a SingleFlight whose work runs on s.
func NewSingleFlight[K comparable, V any](s sched.Scheduler) *SingleFlight[K, V] {
	return &SingleFlight[K, V]{scheduler: s, waiting: map[K][]func(V){}}
}

// maxWait bounds a caller whose context has no deadline.
const maxWait = time.Minute

// Do waits for the work that is under way for a key, or else starts work. It reports false
// if ctx ended first. The work then goes on, since others may be waiting for it.
func (f *SingleFlight[K, V]) Do(ctx context.Context, key K, work func() V) (V, bool) {
	return sched.Await(ctx, f.scheduler, maxWait, func(reply func(V)) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.waiting[key] = append(f.waiting[key], reply)
		if len(f.waiting[key]) == 1 {
			f.scheduler.Go(func() { f.finish(key, work()) })
		}
	})
}

func (f *SingleFlight[K, V]) finish(key K, value V) {
	f.mu.Lock()
	replies := f.waiting[key]
	delete(f.waiting, key)
	f.mu.Unlock()
	for _, reply := range replies {
		reply(value)
	}
}

package sched

import (
	"context"
	"sync/atomic"
	"time"
)

// A Group is a scheduler that counts its unfinished work, as a sync.WaitGroup does. It is safe
// for concurrent use, but only one task may wait on it at a time.
type Group struct {
	Scheduler
	unfinished atomic.Int64
	finished   *Signal // It is raised each time that some work ends.
}

// NewGroup returns a group whose tasks run on s.
func NewGroup(s Scheduler) *Group {
	return &Group{Scheduler: s, finished: NewSignal(s)}
}

// Go runs a task, and counts it until it returns.
func (g *Group) Go(task func()) {
	g.Add()
	g.Scheduler.Go(func() {
		defer g.Done()
		task()
	})
}

// GoWithin is like Go, but first waits until fewer than limit tasks are unfinished. It counts
// as a wait on the group.
func (g *Group) GoWithin(limit int, task func()) {
	g.waitUntilBelow(limit)
	g.Go(task)
}

// Add counts some work that is not one task, until Done is called.
func (g *Group) Add() { g.unfinished.Add(1) }

// Done ends the work of one Add.
func (g *Group) Done() {
	g.unfinished.Add(-1)
	g.finished.Raise()
}

// Wait returns when all the work is done.
func (g *Group) Wait() { g.waitUntilBelow(1) }

// WaitAtMost returns when all the work is done, or timeout has passed.
func (g *Group) WaitAtMost(timeout time.Duration) {
	deadline := g.Now().Add(timeout)
	for g.unfinished.Load() > 0 && g.Now().Before(deadline) {
		g.finished.Wait(context.Background(), deadline.Sub(g.Now()))
	}
}

func (g *Group) waitUntilBelow(count int) {
	for g.unfinished.Load() >= int64(count) {
		g.finished.Wait(context.Background(), time.Hour)
	}
}

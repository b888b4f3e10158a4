// Package sched is how the control plane tells the time, waits and starts goroutines.
//
// Code that does those things only through a [Scheduler] runs unchanged in a service and
// in the cluster's simulation, whose scheduler has a virtual clock and runs one task at a
// time. Such code must not block on anything else while another task could be what it
// waits for: no channel, WaitGroup or singleflight, and no mutex held across I/O. It uses
// a [Signal], a [Group] or a [SingleFlight] instead.
package sched

import (
	"context"
	"time"
)

// A Scheduler is a clock and a way to run tasks. It is safe for concurrent use.
type Scheduler interface {
	Now() time.Time
	// Go runs a task concurrently with the caller.
	Go(task func())
	// AfterFunc runs a task after a delay, unless stop is called first.
	AfterFunc(delay time.Duration, task func()) (stop func())
	// WithCancel and WithTimeout are those of package context, on this clock.
	WithCancel(ctx context.Context) (context.Context, context.CancelFunc)
	WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc)
	// Sleep waits, and reports false if ctx ended first.
	Sleep(ctx context.Context, d time.Duration) bool
}

// Real is the scheduler of a running service: the system's clock and Go's runtime.
type Real struct{}

// Now implements [Scheduler].
func (Real) Now() time.Time { return time.Now() }

// Go implements [Scheduler].
func (Real) Go(task func()) { go task() }

// AfterFunc implements [Scheduler].
func (Real) AfterFunc(delay time.Duration, task func()) (stop func()) {
	timer := time.AfterFunc(delay, task)
	return func() { timer.Stop() }
}

// WithCancel implements [Scheduler].
func (Real) WithCancel(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithCancel(ctx)
}

// WithTimeout implements [Scheduler].
func (Real) WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, timeout)
}

// Sleep implements [Scheduler].
func (Real) Sleep(ctx context.Context, d time.Duration) bool { return Sleep(ctx, d) }

// Sleep waits on the system's clock, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Await starts some work, and waits until that work calls reply or timeout has passed.
// It reports false if there was no reply by then, or if ctx ended first.
func Await[T any](ctx context.Context, s Scheduler, timeout time.Duration, start func(reply func(T))) (value T, ok bool) {
	ctx, wake := s.WithCancel(ctx)
	defer wake()
	replies := make(chan T, 1)
	start(func(value T) {
		select {
		case replies <- value:
			wake()
		default: // Only the first reply counts.
		}
	})
	s.Sleep(ctx, timeout)
	select {
	case value = <-replies:
		return value, true
	default:
		return value, false
	}
}

package sched

import (
	"context"
	"sync"
	"time"
)

// A SingleFlight has concurrent callers with the same key share one piece of work. It is safe
// for concurrent use.
type SingleFlight[K comparable, V any] struct {
	scheduler Scheduler

	mu      sync.Mutex
	waiting map[K][]func(V)
}

// NewSingleFlight returns a SingleFlight whose work runs on s.
func NewSingleFlight[K comparable, V any](s Scheduler) *SingleFlight[K, V] {
	return &SingleFlight[K, V]{scheduler: s, waiting: map[K][]func(V){}}
}

// maxWait bounds a caller whose context has no deadline.
const maxWait = time.Minute

// Do waits for the work that is under way for a key, or else starts work. It reports false
// if ctx ended first. The work then goes on, since others may be waiting for it.
func (f *SingleFlight[K, V]) Do(ctx context.Context, key K, work func() V) (V, bool) {
	return Await(ctx, f.scheduler, maxWait, func(reply func(V)) {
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

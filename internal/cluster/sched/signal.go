package sched

import (
	"context"
	"sync"
	"time"
)

// A Signal wakes one waiting task, as a channel with room for one value would.
type Signal struct {
	scheduler Scheduler

	mu     sync.Mutex
	raised bool
	wake   context.CancelFunc // of the task that waits, or nil
}

// NewSignal returns a signal that is not raised.
func NewSignal(s Scheduler) *Signal { return &Signal{scheduler: s} }

// Raise ends the present wait, or else the next one. It never blocks.
func (s *Signal) Raise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.raised = true
	if s.wake != nil {
		s.wake()
	}
}

// Wait returns when the signal is raised, timeout has passed or ctx has ended. It reports
// whether the signal was raised, and lowers it. Only one task may wait at a time.
func (s *Signal) Wait(ctx context.Context, timeout time.Duration) bool {
	ctx, wake := s.scheduler.WithCancel(ctx)
	defer wake()
	s.mu.Lock()
	s.wake = wake
	raised := s.raised
	s.mu.Unlock()
	if !raised {
		s.scheduler.Sleep(ctx, timeout)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	raised = s.raised
	s.raised, s.wake = false, nil
	return raised
}

package loop

import (
	"context"
	"time"
)

// An Alarm is what a loop sleeps on. In the cluster's simulation it is a sched.Signal.
type Alarm interface {
	// Raise ends the present wait, or else the next one. It never blocks.
	Raise()
	// Wait returns when the alarm is raised, timeout has passed or ctx has ended. It reports
	// whether the alarm was raised.
	Wait(ctx context.Context, timeout time.Duration) bool
}

// NewAlarm returns an alarm on the system's clock, which does not allocate.
func NewAlarm() Alarm { return alarm{timer: time.NewTimer(0), raised: make(chan struct{}, 1)} }

type alarm struct {
	timer  *time.Timer
	raised chan struct{}
}

func (a alarm) Raise() {
	select {
	case a.raised <- struct{}{}:
	default:
	}
}

func (a alarm) Wait(ctx context.Context, timeout time.Duration) bool {
	a.timer.Reset(timeout)
	select {
	case <-a.raised:
		return true
	case <-a.timer.C:
	case <-ctx.Done():
	}
	return false
}

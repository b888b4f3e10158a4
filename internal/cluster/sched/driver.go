package sched

import (
	"sync"
	"time"
)

// A Machine is a protocol with no I/O. Events go in, and effects for its [Driver] to
// carry out come back.
type Machine[Event, Effect any] interface {
	// Step applies one event.
	Step(now time.Time, event Event) []Effect
	// Tick acts on the deadlines that have passed.
	Tick(now time.Time) []Effect
	// Deadline returns when Tick next has something to do, or the zero time for never.
	Deadline() time.Time
}

// A Driver runs a [Machine]. It gives the machine its events one at a time and in order,
// ticks it at its deadlines, and passes each effect on. It has a goroutine only while
// there is something to do.
type Driver[Event, Effect any] struct {
	scheduler Scheduler
	machine   Machine[Event, Effect]
	perform   func(Effect)

	mu      sync.Mutex
	events  []Event
	tickDue bool
	running bool
	stopped bool

	// Only the running task touches these.
	timerAt   time.Time
	stopTimer func()
}

// NewDriver returns a driver for a machine, which is idle until its first event.
//
// perform is called for each effect, in order, and holds up the machine while it runs. So
// it starts a task for whatever can wait, and that task posts the result as an event.
func NewDriver[Event, Effect any](s Scheduler, m Machine[Event, Effect], perform func(Effect)) *Driver[Event, Effect] {
	return &Driver[Event, Effect]{scheduler: s, machine: m, perform: perform}
}

// Post queues an event for the machine. It never waits, so each caller must bound how
// many of its events can be queued.
func (d *Driver[Event, Effect]) Post(event Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.stopped {
		d.events = append(d.events, event)
		d.wake()
	}
}

// Stop has the driver ignore the events that are queued and all later ones.
func (d *Driver[Event, Effect]) Stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stopped = true
	d.wake()
}

func (d *Driver[Event, Effect]) timerFired() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tickDue = true
	d.wake()
}

// wake starts the driver's task, unless it is running. The caller holds the mutex.
func (d *Driver[Event, Effect]) wake() {
	if !d.running {
		d.running = true
		d.scheduler.Go(d.run)
	}
}

func (d *Driver[Event, Effect]) run() {
	for d.runOnce() {
	}
}

// runOnce handles the next tick or event, and reports false if there was none.
func (d *Driver[Event, Effect]) runOnce() bool {
	var effects []Effect
	d.mu.Lock()
	switch {
	case d.stopped || (!d.tickDue && len(d.events) == 0):
		d.setTimer()
		d.running = false
		d.mu.Unlock()
		return false
	case d.tickDue:
		d.tickDue, d.timerAt = false, time.Time{}
		d.mu.Unlock()
		effects = d.machine.Tick(d.scheduler.Now())
	default:
		event := d.events[0]
		clear(d.events[:1])
		d.events = d.events[1:]
		d.mu.Unlock()
		effects = d.machine.Step(d.scheduler.Now(), event)
	}
	for _, effect := range effects {
		d.perform(effect)
	}
	return true
}

// setTimer has the timer follow the machine's deadline. The caller holds the mutex.
func (d *Driver[Event, Effect]) setTimer() {
	var deadline time.Time
	if !d.stopped {
		deadline = d.machine.Deadline()
	}
	if deadline.Equal(d.timerAt) {
		return
	}
	if d.stopTimer != nil {
		d.stopTimer()
	}
	d.timerAt, d.stopTimer = deadline, nil
	if !deadline.IsZero() {
		d.stopTimer = d.scheduler.AfterFunc(deadline.Sub(d.scheduler.Now()), d.timerFired)
	}
}

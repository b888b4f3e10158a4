// Package virtual is a deterministic world for the control plane to run in: processes with
// a virtual clock, the network between them, Redis, and hints.
//
// One task runs at a time, and every choice comes from the world's seed, so a run repeats
// exactly. Nothing here is safe for use from a goroutine of the caller's own.
package virtual

import (
	"container/heap"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"time"
)

// Epoch is the time at which every world begins.
var Epoch = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)

// maxEventsAtOnce bounds the events of one instant. More mean that something spins.
const maxEventsAtOnce = 1 << 20

// A World is a virtual clock, and the processes that run on it.
type World struct {
	// Rand is the source of the world's choices. A test may draw from it too.
	Rand *rand.Rand
	// Shuffle has the events of one instant run in a seeded order, as goroutines might.
	// Otherwise they run in the order in which they were scheduled.
	Shuffle bool
	// Trace, if set, gets the lines of [World.Tracef] and of each [Process.Logger].
	Trace io.Writer

	elapsed      time.Duration
	events       eventQueue
	scheduled    uint64
	eventsAtOnce int
	hash         uint64

	tasks     taskPool
	processes int
	paths     map[[2]*Process]*Path
	closers   []func()
}

// New returns an empty world. The caller must close it.
func New(seed uint64) *World {
	return &World{Rand: rand.New(rand.NewPCG(seed, 0)), paths: map[[2]*Process]*Path{}}
}

// Close unwinds the tasks that are still waiting. Their deferred calls run, but nothing
// that those send or schedule has any effect.
func (w *World) Close() {
	w.Trace = nil
	w.tasks.close()
	for _, closeOne := range w.closers {
		closeOne()
	}
	w.events, w.closers = nil, nil
}

// Now returns the virtual time.
func (w *World) Now() time.Time { return Epoch.Add(w.elapsed) }

// Elapsed returns the virtual time since the world began.
func (w *World) Elapsed() time.Duration { return w.elapsed }

// Between returns a seeded duration from least to most.
func (w *World) Between(least, most time.Duration) time.Duration {
	return least + time.Duration(w.Rand.Int64N(int64(most-least)+1))
}

// Chance reports true with some probability.
func (w *World) Chance(probability float64) bool {
	return probability > 0 && w.Rand.Float64() < probability
}

// Run lets some virtual time pass.
func (w *World) Run(d time.Duration) {
	w.RunUntil(d, func() bool { return false })
}

// RunUntil lets time pass until done reports true, and reports false if limit passed
// first. It asks after every event, so done must be cheap, and must not wait.
func (w *World) RunUntil(limit time.Duration, done func() bool) bool {
	end := w.elapsed + limit
	for !done() {
		if len(w.events) == 0 || w.events[0].at > end {
			w.elapsed = max(w.elapsed, end)
			return false
		}
		w.step()
	}
	return true
}

// Tracef writes a line to the trace, with the virtual time.
func (w *World) Tracef(format string, args ...any) {
	if w.Trace != nil {
		fmt.Fprintf(w.Trace, "%9.4f %s\n", w.elapsed.Seconds(), fmt.Sprintf(format, args...))
	}
}

// Hash sums up the run so far: when each event ran and in which process, and what was sent
// on links and written to Redis. Two runs of one seed have the same hash.
func (w *World) Hash() uint64 { return w.hash }

func (w *World) mix(value uint64) {
	const fnvPrime = 1099511628211
	w.hash = (w.hash ^ value) * fnvPrime
}

func (w *World) mixBytes(b []byte) { w.mix(uint64(crc32.ChecksumIEEE(b))) }

// An event is something that happens at a virtual time.
type event struct {
	at    time.Duration
	order uint64
	index int // Its place in the queue, or -1.

	// process holds the event back while it is frozen, and drops it once it is dead. It
	// is nil for what happens in the network.
	process *Process
	// run is nil once the event is cancelled. It may wait only if isTask is set.
	run    func()
	isTask bool
}

// after schedules a function that does not wait.
func (w *World) after(delay time.Duration, p *Process, run func()) *event {
	e := &event{process: p, run: run}
	w.enqueue(e, delay)
	return e
}

func (w *World) enqueue(e *event, delay time.Duration) {
	w.scheduled++
	e.at, e.order = w.elapsed+max(delay, 0), w.scheduled
	if w.Shuffle {
		e.order = w.Rand.Uint64()
	}
	heap.Push(&w.events, e)
}

func (w *World) cancel(e *event) {
	e.run = nil
	if e.index >= 0 && !w.tasks.closed {
		heap.Remove(&w.events, e.index)
	}
}

// step runs the next event.
func (w *World) step() {
	if w.tasks.current != nil {
		panic("virtual: a task tried to run the world; it should sleep instead")
	}
	e := heap.Pop(&w.events).(*event)
	if e.at > w.elapsed {
		w.elapsed, w.eventsAtOnce = e.at, 0
	}
	w.eventsAtOnce++
	if w.eventsAtOnce > maxEventsAtOnce {
		panic(fmt.Sprintf("virtual: time has stopped at %v, since %v keeps scheduling work for the same instant", w.elapsed, e.process))
	}
	if p := e.process; p != nil {
		if p.dead {
			return
		}
		if p.frozen {
			p.held = append(p.held, e)
			return
		}
		w.mix(uint64(w.elapsed) + uint64(p.number)<<48)
	}
	if e.isTask {
		w.tasks.start(e.process, e.run)
	} else {
		e.run()
	}
}

// An eventQueue is a heap of events, with the earliest first.
type eventQueue []*event

func (q *eventQueue) Len() int { return len(*q) }

func (q *eventQueue) Less(i, j int) bool {
	a, b := (*q)[i], (*q)[j]
	return a.at < b.at || (a.at == b.at && a.order < b.order)
}

func (q *eventQueue) Swap(i, j int) {
	events := *q
	events[i], events[j] = events[j], events[i]
	events[i].index, events[j].index = i, j
}

func (q *eventQueue) Push(x any) {
	e := x.(*event)
	e.index = len(*q)
	*q = append(*q, e)
}

func (q *eventQueue) Pop() any {
	last := len(*q) - 1
	e := (*q)[last]
	e.index, (*q)[last] = -1, nil
	*q = (*q)[:last]
	return e
}

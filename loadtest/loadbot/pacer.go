package loadbot

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/engine/prefetch"
)

const (
	// wakeEvery is a quarter of a usual tick. Real players do not all tick together, and
	// the delays of a bad network should not be rounded to whole ticks.
	wakeEvery = time.Second / 240
	// footprintEvery is the mean number of ticks between two calls of a task's Footprint.
	footprintEvery = 100
	// tasksPerWorker is how many tasks justify one more goroutine.
	tasksPerWorker = 100
)

// A Pacer ticks many matches on a few goroutines. Waking a goroutine for each match would
// cost more than everything else that a bot does.
type Pacer struct {
	workers     []worker
	added       atomic.Int64
	ticks, late atomic.Int64
}

// A Task is what a pacer calls for one match, always on the same goroutine.
type Task struct {
	// Tick is called once a Period, until it returns false. It is told when it was due.
	// Like a screen's frames, those times are evenly spaced, so each gives one input.
	Period time.Duration
	Tick   func(now, due time.Time) (more bool)
	// Between, unless it is nil, is called when the pacer wakes and no Tick is due.
	Between func(now time.Time)
	// Footprint, unless it is nil, is sometimes asked to list the memory that Tick touches.
	Footprint func(*prefetch.Footprint)
}

// A worker is one of a pacer's goroutines.
type worker struct {
	mu    sync.Mutex
	added []scheduledTask // The goroutine has yet to take these up.
}

type scheduledTask struct {
	Task
	due       time.Time
	footprint *prefetch.Footprint
	finished  bool
}

// NewPacer returns a pacer for about so many tasks at once.
func NewPacer(tasks int) *Pacer {
	return &Pacer{workers: make([]worker, min(runtime.GOMAXPROCS(0), 1+tasks/tasksPerWorker))}
}

// Add schedules a task, whose first tick is at a random point of its period.
func (p *Pacer) Add(t Task) {
	w := &p.workers[int(p.added.Add(1))%len(p.workers)]
	w.mu.Lock()
	defer w.mu.Unlock()
	w.added = append(w.added, scheduledTask{Task: t, due: time.Now().Add(rand.N(t.Period)), footprint: &prefetch.Footprint{}})
}

// Run ticks the tasks until ctx ends.
func (p *Pacer) Run(ctx context.Context) {
	var workers sync.WaitGroup
	for i := range p.workers {
		workers.Go(func() { p.work(ctx, &p.workers[i]) })
	}
	workers.Wait()
}

func (p *Pacer) work(ctx context.Context, w *worker) {
	ticker := time.NewTicker(wakeEvery)
	defer ticker.Stop()
	var tasks []scheduledTask
	var due []*scheduledTask
	for ctx.Err() == nil {
		w.mu.Lock()
		tasks = append(tasks, w.added...)
		w.added = nil
		w.mu.Unlock()

		now := time.Now()
		due = due[:0]
		for i := range tasks {
			t := &tasks[i]
			if !now.Before(t.due) {
				due = append(due, t)
			} else if t.Between != nil {
				t.Between(now)
			}
		}
		for i, t := range due {
			// The next task's memory is fetched while this one runs. Its footprint, which
			// lists that memory, has to be fetched one task earlier still.
			prefetch.Fetch(prefetch.Of(due[min(i+2, len(due)-1)].footprint))
			due[min(i+1, len(due)-1)].footprint.Fetch()
			p.tick(t, time.Now())
		}
		tasks = slices.DeleteFunc(tasks, func(t scheduledTask) bool { return t.finished })
		<-ticker.C
	}
}

// tick runs a task's latest tick that is due, and counts any earlier ones as late.
func (p *Pacer) tick(t *scheduledTask, now time.Time) {
	skipped := now.Sub(t.due) / t.Period
	p.ticks.Add(1 + int64(skipped))
	p.late.Add(int64(skipped))
	due := t.due.Add(skipped * t.Period)
	t.due = due.Add(t.Period)
	t.finished = !t.Tick(now, due)
	if !t.finished && t.Footprint != nil && rand.IntN(footprintEvery) == 0 {
		*t.footprint = prefetch.Footprint{}
		t.Footprint(t.footprint)
	}
}

// Count returns how many ticks have been due so far, and how many of them were skipped
// because the next was due already.
func (p *Pacer) Count() (ticks, late int) { return int(p.ticks.Load()), int(p.late.Load()) }

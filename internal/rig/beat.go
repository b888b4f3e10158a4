package rig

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

// beatEvery is a quarter of a usual tick: players are not all in step, and a detour's
// delays should not be whole ticks.
const beatEvery = time.Second / 240

// surveyEvery is the usual number of ticks between two surveys.
const surveyEvery = 100

// A Beat steps many matches on a few goroutines, since waking one for each would cost
// more than all else that a bot does.
type Beat struct {
	lanes       []lane
	joined      atomic.Int64
	ticks, late atomic.Int64
}

type lane struct {
	mu       sync.Mutex
	arriving []member
}

type member struct {
	Steps
	due       time.Time
	footprint *prefetch.Footprint
}

// Steps are what a beat calls for one match, all on one goroutine.
type Steps struct {
	// Tick is called once a Period, until it returns false. It is told when it was due:
	// like a screen's frames, those times are evenly spaced, so each gives one input.
	Period time.Duration
	Tick   func(now, due time.Time) (more bool)
	// Between, unless it is nil, is called on the beats that have no Tick.
	Between func(now time.Time)
	// Survey, unless it is nil, is now and then asked what memory Tick touches.
	Survey func(*prefetch.Footprint)
}

// NewBeat returns a beat for so many matches at once.
func NewBeat(matches int) *Beat {
	const fewInALane = 100
	return &Beat{lanes: make([]lane, min(runtime.GOMAXPROCS(0), 1+matches/fewInALane))}
}

// Join adds a match.
func (b *Beat) Join(s Steps) {
	l := &b.lanes[int(b.joined.Add(1))%len(b.lanes)]
	l.mu.Lock()
	defer l.mu.Unlock()
	l.arriving = append(l.arriving, member{s, time.Now().Add(rand.N(s.Period)), &prefetch.Footprint{}})
}

// Run beats until ctx ends.
func (b *Beat) Run(ctx context.Context) {
	var lanes sync.WaitGroup
	for i := range b.lanes {
		lanes.Go(func() { b.runLane(ctx, &b.lanes[i]) })
	}
	lanes.Wait()
}

func (b *Beat) runLane(ctx context.Context, l *lane) {
	ticker := time.NewTicker(beatEvery)
	defer ticker.Stop()
	var members []member
	var due []*member
	for ; ctx.Err() == nil; <-ticker.C {
		l.mu.Lock()
		members, l.arriving = append(members, l.arriving...), nil
		l.mu.Unlock()
		now := time.Now()
		for i := range members {
			if m := &members[i]; !now.Before(m.due) {
				due = append(due, m)
			} else if m.Between != nil {
				m.Between(now)
			}
		}
		for i, m := range due {
			// A footprint must itself have arrived before what it lists can be asked for.
			prefetch.Fetch(prefetch.Of(due[min(i+2, len(due)-1)].footprint))
			due[min(i+1, len(due)-1)].footprint.Fetch()
			b.tick(m, time.Now())
		}
		due = due[:0]
		members = slices.DeleteFunc(members, func(m member) bool { return m.Tick == nil })
	}
}

// tick passes over the ticks that are too late to be of use.
func (b *Beat) tick(m *member, now time.Time) {
	missed := now.Sub(m.due) / m.Period
	b.ticks.Add(1 + int64(missed))
	b.late.Add(int64(missed))
	due := m.due.Add(missed * m.Period)
	if m.due = due.Add(m.Period); !m.Tick(now, due) {
		m.Tick = nil
	} else if m.Survey != nil && rand.IntN(surveyEvery) == 0 {
		*m.footprint = prefetch.Footprint{}
		m.Survey(m.footprint)
	}
}

// Count returns how many ticks have been due so far, and how many of them came only after
// the next was.
func (b *Beat) Count() (ticks, late int) { return int(b.ticks.Load()), int(b.late.Load()) }

package rig

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// beatEvery is a quarter of a usual tick: players are not all in step, and a detour's
// delays should not be whole ticks.
const beatEvery = time.Second / 240

// A Beat steps many matches on a few goroutines, since waking one for each would cost
// more than all else that a bot does.
type Beat struct {
	lanes       []lane
	joined      atomic.Int64
	ticks, late atomic.Int64
}

type lane struct {
	mu       sync.Mutex
	arriving []*member
}

type member struct {
	life   context.Context
	period time.Duration
	due    time.Time
	tick   func(now time.Time)
	beat   func(now time.Time)
}

// NewBeat returns a beat for so many matches at once.
func NewBeat(matches int) *Beat {
	const fewInALane = 100
	return &Beat{lanes: make([]lane, min(runtime.GOMAXPROCS(0), 1+matches/fewInALane))}
}

// Join has tick called once a period until life ends, and beat, unless it is nil, more
// often between. All calls are on one goroutine.
func (b *Beat) Join(life context.Context, period time.Duration, tick, beat func(now time.Time)) {
	l := &b.lanes[int(b.joined.Add(1))%len(b.lanes)]
	l.mu.Lock()
	defer l.mu.Unlock()
	l.arriving = append(l.arriving, &member{life, period, time.Now().Add(rand.N(period)), tick, beat})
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
	var members []*member
	for ; ctx.Err() == nil; <-ticker.C {
		l.mu.Lock()
		members, l.arriving = append(members, l.arriving...), nil
		l.mu.Unlock()
		now := time.Now()
		members = slices.DeleteFunc(members, func(m *member) bool {
			if now.Before(m.due) {
				if m.beat != nil {
					m.beat(now)
				}
				return false
			}
			now = time.Now()
			missed := int64(now.Sub(m.due) / m.period)
			b.ticks.Add(1 + missed)
			b.late.Add(missed)
			m.due = m.due.Add(time.Duration(1+missed) * m.period)
			m.tick(now)
			return m.life.Err() != nil
		})
	}
}

// Count returns how many ticks have been due so far, and how many of them came only after
// the next was.
func (b *Beat) Count() (ticks, late int) { return int(b.ticks.Load()), int(b.late.Load()) }

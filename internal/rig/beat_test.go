package rig

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestTicksAreDueAtEvenTimesAndThoseLostToAStallAreCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const period = time.Second / 50 // no whole number of beats
		var dues []time.Time
		b := NewBeat(1)
		b.Join(Steps{Period: period, Tick: func(_, due time.Time) bool {
			if dues = append(dues, due); len(dues) == 3 {
				time.Sleep(3*period + period/2)
			}
			return len(dues) < 6
		}})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		b.Run(ctx)

		var got []time.Duration
		for _, due := range dues {
			got = append(got, due.Sub(dues[0]))
		}
		want := []time.Duration{0, period, 2 * period, 5 * period, 6 * period, 7 * period}
		if ticks, late := b.Count(); !slices.Equal(got, want) || ticks != 8 || late != 2 {
			t.Errorf("%d ticks, %d late, due at %v; want 8, 2 and %v", ticks, late, got, want)
		}
	})
}

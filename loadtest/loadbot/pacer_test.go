package loadbot

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestTicksAreDueAtEvenTimesAndThoseLostToAStallAreCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const period = time.Second / 50 // This is not a multiple of wakeEvery.
		var dues []time.Time
		p := NewPacer(1)
		p.Add(Task{Period: period, Tick: func(_, due time.Time) bool {
			dues = append(dues, due)
			if len(dues) == 3 {
				time.Sleep(3*period + period/2)
			}
			return len(dues) < 6
		}})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		p.Run(ctx)

		var got []time.Duration
		for _, due := range dues {
			got = append(got, due.Sub(dues[0]))
		}
		want := []time.Duration{0, period, 2 * period, 5 * period, 6 * period, 7 * period}
		if !slices.Equal(got, want) {
			t.Errorf("the ticks were due at %v, want %v", got, want)
		}
		if ticks, late := p.Count(); ticks != 8 || late != 2 {
			t.Errorf("it counted %d ticks and %d late ones, want 8 and 2", ticks, late)
		}
	})
}

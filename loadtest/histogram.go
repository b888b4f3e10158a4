package loadtest

import (
	"maps"
	"math"
	"slices"
	"time"
)

// A histogram counts times by whole milliseconds, so its size follows their
// spread and not their number.
type histogram map[int]int

func (h histogram) add(d time.Duration) { h[int(d.Round(time.Millisecond).Milliseconds())]++ }

func (h histogram) merge(other histogram) {
	for ms, n := range other {
		h[ms] += n
	}
}

// quantile returns the least time that a share of the samples do not exceed.
func (h histogram) quantile(share float64) int {
	total := 0
	for _, n := range h {
		total += n
	}
	wanted, seen := int(math.Ceil(share*float64(total))), 0
	for _, ms := range slices.Sorted(maps.Keys(h)) {
		seen += h[ms]
		if seen >= wanted {
			return ms
		}
	}
	return 0
}

func (h histogram) percentiles() percentiles {
	return percentiles{P50: h.quantile(0.5), P99: h.quantile(0.99)}
}

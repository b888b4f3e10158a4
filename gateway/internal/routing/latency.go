package routing

import (
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// maxLatencyMS is more than any round trip over which a game could be played.
const maxLatencyMS = 10_000

// Plausible returns those of a client's measurements that are of listed regions and could be true.
// It returns nil if there are none.
func (m Map) Plausible(measured control.Latencies) (kept control.Latencies) {
	for _, region := range m.Regions {
		ms, ok := measured[region.Name]
		if !ok || ms < 0 || ms > maxLatencyMS {
			continue
		}
		if kept == nil {
			kept = control.Latencies{}
		}
		kept[region.Name] = ms
	}
	return kept
}

// Worst returns the longest round trip among some players, for each region that all of them reach.
func Worst(members []cluster.Member) (worst control.Latencies) {
	for region := range members[0].LatencyMS {
		longest, reachedByAll := 0, true
		for _, m := range members {
			ms, measured := m.LatencyMS[region]
			longest = max(longest, ms)
			reachedByAll = reachedByAll && measured
		}
		if !reachedByAll {
			continue
		}
		if worst == nil {
			worst = control.Latencies{}
		}
		worst[region] = longest
	}
	return worst
}

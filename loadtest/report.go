package loadtest

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"time"
)

type report struct {
	Players         int `json:"players"`
	Joined          int `json:"joined"`
	Failed          int `json:"failed"`
	Dropped         int `json:"dropped"`
	Desyncs         int `json:"desyncs"`
	MatchesFinished int `json:"matches_finished"`
	Transports      struct {
		WebRTC    int `json:"webrtc"`
		WebSocket int `json:"websocket"`
	} `json:"transports"`
	InputsPerSecond    float64     `json:"inputs_per_s"`
	SnapshotsPerSecond float64     `json:"snapshots_per_s"`
	SnapshotBytes      float64     `json:"snapshot_bytes"`
	JoinMS             percentiles `json:"join_ms"`
	SnapshotGapMS      struct {
		percentiles
		Max int `json:"max"`
	} `json:"snapshot_gap_ms"`
}

type percentiles struct {
	P50 int `json:"p50"`
	P99 int `json:"p99"`
}

func (r report) print(w io.Writer, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(w).Encode(r)
	}
	_, err := fmt.Fprintf(w, `Bots           %d: %d joined, %d failed, %d dropped
Links          %d on WebRTC, %d on the WebSocket
Matches        %d finished, %d desyncs
Each bot       %.1f inputs/s, %.1f snapshots/s of %.1f bytes
Time to join   p50 %d ms, p99 %d ms
Snapshot gap   p50 %d ms, p99 %d ms, max %d ms
`, r.Players, r.Joined, r.Failed, r.Dropped, r.Transports.WebRTC, r.Transports.WebSocket, r.MatchesFinished, r.Desyncs,
		r.InputsPerSecond, r.SnapshotsPerSecond, r.SnapshotBytes, r.JoinMS.P50, r.JoinMS.P99,
		r.SnapshotGapMS.P50, r.SnapshotGapMS.P99, r.SnapshotGapMS.Max)
	return err
}

// ratio divides to one decimal place, and gives 0 where there is nothing to divide by.
func ratio(count int, per float64) float64 {
	if per == 0 {
		return 0
	}
	return math.Round(float64(count)/per*10) / 10
}

// A histogram counts times by whole milliseconds, so its size follows their
// spread and not their number.
type histogram struct {
	counts map[int]int
	total  int
}

func (h *histogram) add(d time.Duration) {
	if h.counts == nil {
		h.counts = map[int]int{}
	}
	h.counts[int(d.Round(time.Millisecond).Milliseconds())]++
	h.total++
}

// quantile returns the least time that a share of the samples do not exceed.
func (h *histogram) quantile(share float64) int {
	rank := int(math.Ceil(share * float64(h.total)))
	for _, ms := range slices.Sorted(maps.Keys(h.counts)) {
		if rank -= h.counts[ms]; rank <= 0 {
			return ms
		}
	}
	return 0
}

func (h *histogram) percentiles() percentiles { return percentiles{h.quantile(0.5), h.quantile(0.99)} }

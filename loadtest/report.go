package loadtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"
)

// maxGeneratorLate is the share of its own ticks that a generator may be late for. Above
// it, the figures say more about the generator than about the cluster.
const maxGeneratorLate = 0.01

type report struct {
	Players         int `json:"players"` // This must come first, because merge looks for it.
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
	Missed        float64 `json:"missed_inputs"`
	Checking      int     `json:"checking"`
	*regionCounts         // It is nil for a cluster with no regions.
	// GeneratorLate is the share of the bots' ticks that their own machine was late for.
	GeneratorLate       float64   `json:"generator_late"`
	GeneratorBottleneck bool      `json:"generator_bottleneck"`
	LimitsMissed        []string  `json:"limits_missed"`
	Capacity            *capacity `json:"capacity,omitzero"`
	Tally               *tally    `json:"tally"`
}

type percentiles struct {
	P50 int `json:"p50"`
	P99 int `json:"p99"`
}

func newReport(t *tally, limits Limits) report {
	r := report{
		Players:            t.Players,
		Joined:             t.Players - t.Failed,
		Failed:             t.Failed,
		Dropped:            t.Dropped,
		Desyncs:            t.Desyncs,
		MatchesFinished:    len(t.Finished) + int(t.FinishedBeyond),
		InputsPerSecond:    ratio(t.Inputs, t.Seconds),
		SnapshotsPerSecond: ratio(t.Snapshots, t.Seconds),
		SnapshotBytes:      ratio(t.Bytes, float64(t.Snapshots)),
		JoinMS:             t.Joins.percentiles(),
		Missed:             share(t.Missed, t.Inputs),
		Checking:           t.Checking,
		GeneratorLate:      share(t.Late, t.Ticks),
		Tally:              t,
	}
	if t.ByRegion.Regions != nil {
		r.regionCounts = &t.ByRegion
	}
	r.Transports.WebRTC = t.WebRTC
	r.Transports.WebSocket = t.WebSocket
	r.SnapshotGapMS.percentiles = t.Gaps.percentiles()
	r.SnapshotGapMS.Max = t.Gaps.quantile(1)
	r.GeneratorBottleneck = r.GeneratorLate > maxGeneratorLate
	r.LimitsMissed = r.check(limits)
	return r
}

// check describes each limit that the run missed.
func (r report) check(limits Limits) []string {
	missed := []string{} // In JSON, nil would be null.
	addIf := func(isMissed bool, format string, args ...any) {
		if isMissed {
			missed = append(missed, fmt.Sprintf(format, args...))
		}
	}
	addIfOver := func(what string, ms int, limit time.Duration) {
		addIf(limit > 0 && time.Duration(ms)*time.Millisecond > limit, "%s was %d ms, over %s", what, ms, limit)
	}
	addIf(r.Failed > limits.Failed, "%d bots failed to join", r.Failed)
	addIf(r.Dropped > limits.Dropped, "%d bots were dropped", r.Dropped)
	addIf(r.Desyncs > 0, "there were %d desyncs", r.Desyncs)
	addIfOver("the p99 time to join", r.JoinMS.P99, limits.JoinP99)
	addIfOver("the p99 snapshot gap", r.SnapshotGapMS.P99, limits.GapP99)
	addIfOver("the longest snapshot gap", r.SnapshotGapMS.Max, limits.Gap)
	addIf(r.Missed > limits.Missed, "%s of inputs were missed, over %s", percent(r.Missed), percent(limits.Missed))
	onWebRTC := share(r.Transports.WebRTC, r.Transports.WebRTC+r.Transports.WebSocket)
	addIf(onWebRTC < limits.WebRTC, "%s of bots ended on WebRTC, under %s", percent(onWebRTC), percent(limits.WebRTC))
	return missed
}

// verdict returns an error if the run missed a limit.
func (r report) verdict() error {
	if len(r.LimitsMissed) == 0 {
		return nil
	}
	text := strings.Join(r.LimitsMissed, "; ")
	if r.Tally.FirstError != "" {
		text += "; the first error was: " + r.Tally.FirstError
	}
	return errors.New(text)
}

// A figure is a line of the report, for people.
type figure struct{ Name, Value string }

func (r report) figures() []figure {
	line := func(name, format string, args ...any) figure { return figure{name, fmt.Sprintf(format, args...)} }
	lines := []figure{
		line("Bots", "%d: %d joined, %d failed, %d dropped", r.Players, r.Joined, r.Failed, r.Dropped),
		line("Links", "%d on WebRTC (%s), %d on the WebSocket; %s", r.Transports.WebRTC, r.Tally.Stack, r.Transports.WebSocket, r.Tally.Network),
		line("Matches", "%d finished, %d desyncs", r.MatchesFinished, r.Desyncs),
		line("Each bot", "%.1f inputs/s (%s missed), %.1f snapshots/s of %.1f bytes", r.InputsPerSecond, percent(r.Missed), r.SnapshotsPerSecond, r.SnapshotBytes),
		line("Time to join", "p50 %d ms, p99 %d ms", r.JoinMS.P50, r.JoinMS.P99),
		line("Snapshot gap", "p50 %d ms, p99 %d ms, max %d ms", r.SnapshotGapMS.P50, r.SnapshotGapMS.P99, r.SnapshotGapMS.Max),
	}
	if r.regionCounts != nil {
		lines = append(lines, line("Regions", "%s", r.summary()))
	}
	if r.Checking < r.Players {
		lines = append(lines, line("Checking", "%d bots predicted and checked hashes; the rest only sent and acknowledged", r.Checking))
	}
	if n := len(r.Tally.Generators); n > 1 {
		lines = append(lines, line("Generators", "%d", n))
	}
	if r.GeneratorBottleneck {
		lines = append(lines, line("Warning", "the generator was the bottleneck: %s of its ticks were late. Give it more cores, or lower --checking", percent(r.GeneratorLate)))
	}
	if r.Capacity != nil {
		lines = append(lines, line("Capacity", "%s", r.Capacity))
	}
	return lines
}

func (r report) print(w io.Writer, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(w).Encode(r)
	}
	var text strings.Builder
	for _, f := range r.figures() {
		fmt.Fprintf(&text, "%-14s %s\n", f.Name, f.Value)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// ratio divides to one decimal place, and gives 0 where there is nothing to divide by.
func ratio(count int, per float64) float64 {
	if per == 0 {
		return 0
	}
	return math.Round(float64(count)/per*10) / 10
}

// share divides to five decimal places.
func share(part, whole int) float64 {
	return math.Round(1e5*float64(part)/float64(max(whole, 1))) / 1e5
}

func percent(share float64) string { return fmt.Sprintf("%.3g%%", 100*share) }

package loadtest

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/process"
)

const (
	tallyFormat = 1
	// maxSpans is about the most that a timeline has, however long the run.
	maxSpans = 600
	// maxRooms is how many finished matches are known by their ids, and so counted once.
	maxRooms = 100_000
)

// A tally is what a report is worked out from. Unlike percentiles, tallies add up.
type tally struct {
	Format     int      `json:"format"`
	Generators []string `json:"generators"`
	Queue      string   `json:"queue"`
	Stack      string   `json:"stack"`
	Network    string   `json:"network"`

	// Bots. The last four add up to Players.
	Players   int `json:"players"`
	Checking  int `json:"checking"`
	Failed    int `json:"failed"`
	Dropped   int `json:"dropped"`
	WebRTC    int `json:"webrtc"`
	WebSocket int `json:"websocket"`

	traffic
	Desyncs  int             `json:"desyncs"`
	Ticks    int             `json:"ticks"` // the generator's own
	Late     int             `json:"late"`
	Joins    histogram       `json:"joins"`
	Gaps     histogram       `json:"gaps"`
	Finished map[string]bool `json:"finished"`
	Unnamed  float64         `json:"unnamed"` // the matches beyond maxRooms, as an estimate
	Trouble  string          `json:"trouble,omitzero"`

	Step     int            `json:"step"`     // seconds in a span
	Timeline map[int64]span `json:"timeline"` // by Unix time over Step
	named    int            // how often a bot has finished one of the matches in Finished
}

func newTally() *tally {
	return &tally{Format: tallyFormat, Joins: histogram{}, Gaps: histogram{}, Finished: map[string]bool{}, Timeline: map[int64]span{}}
}

// traffic is summed over bots while they are in matches.
type traffic struct {
	Seconds   float64 `json:"seconds"`
	Inputs    int     `json:"inputs"`
	Missed    int     `json:"missed"`
	Snapshots int     `json:"snapshots"`
	Bytes     int     `json:"bytes"`
}

func (t *traffic) add(more traffic) {
	*t = traffic{t.Seconds + more.Seconds, t.Inputs + more.Inputs, t.Missed + more.Missed, t.Snapshots + more.Snapshots, t.Bytes + more.Bytes}
}

// A span is a stretch of the timeline.
type span struct {
	traffic
	Playing int `json:"playing"` // at its end
	WebRTC  int `json:"webrtc"`
	GapMS   int `json:"gap_ms"` // the longest
	JoinMS  int `json:"join_ms"`
	Ticks   int `json:"ticks"`
	Late    int `json:"late"`
}

// with returns two spans as one, with the bots of the second.
func (s span) with(other span) span {
	other.add(s.traffic)
	other.GapMS, other.JoinMS = max(s.GapMS, other.GapMS), max(s.JoinMS, other.JoinMS)
	other.Ticks, other.Late = s.Ticks+other.Ticks, s.Late+other.Late
	return other
}

// follow adds a second to the timeline.
func (t *tally) follow(unix int64, s span) {
	at := unix / int64(t.Step)
	t.Timeline[at] = t.Timeline[at].with(s)
}

// finish notes that one bot has played a match to its end.
func (t *tally) finish(room string) {
	if t.Finished[room] || len(t.Finished) < maxRooms {
		t.Finished[room] = true
		t.named++
	} else {
		t.Unnamed += maxRooms / float64(t.named)
	}
}

// join adds another generator's tally of the same run.
func (t *tally) join(o *tally) error {
	switch {
	case o.Format != tallyFormat:
		return fmt.Errorf("a report has format %d, and this release reads format %d", o.Format, tallyFormat)
	case slices.ContainsFunc(o.Generators, func(id string) bool { return slices.Contains(t.Generators, id) }):
		return errors.New("one generator's report is given twice")
	case o.Step < 1 || (t.Generators != nil && o.Step != t.Step):
		return errors.New("the reports are of runs of different lengths")
	}
	both := func(a, b string) string {
		if a != "" && a != b {
			return "mixed"
		}
		return b
	}
	t.Generators, t.Step, t.Trouble = append(t.Generators, o.Generators...), o.Step, cmp.Or(t.Trouble, o.Trouble)
	t.Queue, t.Stack, t.Network = both(t.Queue, o.Queue), both(t.Stack, o.Stack), both(t.Network, o.Network)
	for sum, n := range map[*int]int{
		&t.Players: o.Players, &t.Checking: o.Checking, &t.Failed: o.Failed, &t.Dropped: o.Dropped, &t.WebRTC: o.WebRTC,
		&t.WebSocket: o.WebSocket, &t.Desyncs: o.Desyncs, &t.Ticks: o.Ticks, &t.Late: o.Late,
	} {
		*sum += n
	}
	t.add(o.traffic)
	t.Joins.join(o.Joins)
	t.Gaps.join(o.Gaps)
	maps.Copy(t.Finished, o.Finished)
	t.Unnamed += o.Unnamed
	for at, s := range o.Timeline {
		s.Playing, s.WebRTC = s.Playing+t.Timeline[at].Playing, s.WebRTC+t.Timeline[at].WebRTC
		t.Timeline[at] = t.Timeline[at].with(s)
	}
	return nil
}

// merge adds up the reports in some generators' output, and passes over their other lines.
func merge(outputs []io.Reader) (*tally, error) {
	const maxLine = 16 << 20
	sum := newTally()
	for i, output := range outputs {
		lines, before := bufio.NewScanner(output), len(sum.Generators)
		var err error
		for lines.Buffer(nil, maxLine); err == nil && lines.Scan(); {
			var r struct{ Tally *tally }
			start := bytes.Index(lines.Bytes(), []byte(`{"players":`)) // kubectl can put a prefix before it
			if start < 0 {
				continue
			}
			if json.Unmarshal(lines.Bytes()[start:], &r) != nil || r.Tally == nil {
				err = errors.New("a report is cut short, or has been changed")
			} else {
				err = sum.join(r.Tally)
			}
		}
		if err = cmp.Or(err, lines.Err()); err == nil && len(sum.Generators) == before {
			err = errors.New("it has no report as --json prints one, on one line in UTF-8")
		}
		if err != nil {
			return nil, process.ConfigError{Err: fmt.Errorf("--merge: file %d: %w", i+1, err)}
		}
	}
	return sum, nil
}

// A histogram counts times by whole milliseconds, so its size follows their
// spread and not their number.
type histogram map[int]int

func (h histogram) add(d time.Duration) { h[int(d.Round(time.Millisecond).Milliseconds())]++ }

func (h histogram) join(other histogram) {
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
	rank := int(math.Ceil(share * float64(total)))
	for _, ms := range slices.Sorted(maps.Keys(h)) {
		if rank -= h[ms]; rank <= 0 {
			return ms
		}
	}
	return 0
}

func (h histogram) percentiles() percentiles { return percentiles{h.quantile(0.5), h.quantile(0.99)} }

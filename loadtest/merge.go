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
	"slices"

	"github.com/tickyard/tickyard/internal/cluster/process"
)

const maxReportLine = 16 << 20

// merge adds up the reports in some generators' output, and ignores their other lines.
func merge(outputs []io.Reader) (*tally, error) {
	sum := newTally()
	for i, output := range outputs {
		if err := sum.mergeOutput(output); err != nil {
			return nil, process.ConfigError{Err: fmt.Errorf("--merge: file %d: %w", i+1, err)}
		}
	}
	return sum, nil
}

func (t *tally) mergeOutput(output io.Reader) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxReportLine)
	found := false
	for lines.Scan() {
		start := bytes.Index(lines.Bytes(), []byte(`{"players":`)) // kubectl can put a prefix before it.
		if start < 0 {
			continue
		}
		var r struct{ Tally *tally }
		err := json.Unmarshal(lines.Bytes()[start:], &r)
		if err != nil || r.Tally == nil {
			return errors.New("a report is cut short, or has been changed")
		}
		if err := t.merge(r.Tally); err != nil {
			return err
		}
		found = true
	}
	if lines.Err() == nil && !found {
		return errors.New("it has no report as --json prints one, on one line in UTF-8")
	}
	return lines.Err()
}

// merge adds another generator's tally of the same run.
func (t *tally) merge(other *tally) error {
	switch {
	case other.Format != tallyFormat:
		return fmt.Errorf("a report has format %d, and this release reads format %d", other.Format, tallyFormat)
	case slices.ContainsFunc(other.Generators, func(id string) bool { return slices.Contains(t.Generators, id) }):
		return errors.New("one generator's report is given twice")
	case other.Step < 1 || (t.Generators != nil && other.Step != t.Step):
		return errors.New("the reports are of runs of different lengths")
	}
	t.Generators = append(t.Generators, other.Generators...)
	t.Step = other.Step
	t.FirstError = cmp.Or(t.FirstError, other.FirstError)
	t.Queue = mergeLabel(t.Queue, other.Queue)
	t.Stack = mergeLabel(t.Stack, other.Stack)
	t.Network = mergeLabel(t.Network, other.Network)

	t.Players += other.Players
	t.Checking += other.Checking
	t.Failed += other.Failed
	t.Dropped += other.Dropped
	t.WebRTC += other.WebRTC
	t.WebSocket += other.WebSocket
	t.Desyncs += other.Desyncs
	t.Ticks += other.Ticks
	t.Late += other.Late
	t.add(other.traffic)
	t.Joins.merge(other.Joins)
	t.Gaps.merge(other.Gaps)
	maps.Copy(t.Finished, other.Finished)
	t.FinishedBeyond += other.FinishedBeyond
	t.ByRegion.merge(other.ByRegion)

	for at, s := range other.Timeline {
		s.Playing += t.Timeline[at].Playing
		s.WebRTC += t.Timeline[at].WebRTC
		t.Timeline[at] = t.Timeline[at].combine(s)
	}
	return nil
}

// mergeLabel returns the label that two tallies share, or "mixed". The first is empty in a new tally.
func mergeLabel(a, b string) string {
	if a != "" && a != b {
		return "mixed"
	}
	return b
}

package loadtest

import (
	"context"
	"io"
	"testing"
)

// searchWith runs a search whose trials are made up by a function, which fills in their tallies.
func searchWith(t *testing.T, from int, trial func(*tally) error) report {
	t.Helper()
	r, err := search(t.Context(), Settings{Players: from, Stderr: io.Discard}, func(_ context.Context, s Settings) (report, error) {
		run := newTally()
		run.Players = s.Players
		if err := trial(run); err != nil {
			return report{}, err
		}
		return newReport(run, s.Limits), nil
	})
	if err != nil {
		t.Fatalf("the search failed: %v", err)
	}
	return r
}

func TestASearchFindsTheCapacityOrSaysThatTheGeneratorGaveOutFirst(t *testing.T) {
	for _, c := range []struct {
		name                     string
		from, cluster, generator int
	}{
		{"from below", 8, 700, 5000},
		{"from above", 4000, 700, 5000},
		{"the generator is the weaker", 8, 700, 300},
		{"one player fits", 8, 1, 99},
		{"nobody fits", 8, 0, 99},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := searchWith(t, c.from, func(run *tally) error {
				run.Failed = max(run.Players-c.cluster, 0)
				run.Ticks = 1
				if run.Players > c.generator {
					run.Late = 1
				}
				return nil
			})
			most := min(c.cluster, c.generator)
			if got := r.Capacity.Players; got > most || got < most*9/10 {
				t.Errorf("the capacity is %d, want from %d to %d", got, most*9/10, most)
			}
			if want := most == c.cluster; r.Capacity.Exact != want {
				t.Errorf("exact is %t, want %t", r.Capacity.Exact, want)
			}
			if passed, want := r.verdict() == nil, most > 0; passed != want {
				t.Errorf("the verdict is %v, want passing to be %t", r.verdict(), want)
			}
			if most == 0 && r.Players != c.from {
				t.Errorf("the report is of the trial of %d players, want the first, of %d", r.Players, c.from)
			}
		})
	}
}

func TestASearchFailsForADesync(t *testing.T) {
	r := searchWith(t, 8, func(run *tally) error {
		if run.Players > 16 {
			run.Desyncs = 1
		}
		return nil
	})
	if r.Desyncs != 1 || r.verdict() == nil {
		t.Errorf("the report has %d desyncs and the verdict %v, want 1 and a failure", r.Desyncs, r.verdict())
	}
}

func TestASearchKeepsItsReportIfTheClusterGoesDown(t *testing.T) {
	r := searchWith(t, 8, func(run *tally) error {
		if run.Players > 16 {
			return io.EOF
		}
		return nil
	})
	if r.Capacity.Players != 16 || r.verdict() == nil {
		t.Errorf("the capacity is %d and the verdict %v, want 16 and a failure", r.Capacity.Players, r.verdict())
	}
}

package loadtest

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"
	"time"
)

func TestHistogramQuantiles(t *testing.T) {
	h := histogram{}
	if h.quantile(1) != 0 {
		t.Error("an empty histogram has a maximum")
	}
	for ms := 200; ms > 0; ms-- {
		h.add(time.Duration(ms) * time.Millisecond)
	}
	if got := h.percentiles(); got != (percentiles{100, 198}) || h.quantile(1) != 200 {
		t.Errorf("%+v, max %d", got, h.quantile(1))
	}
}

func TestAShareIsExactAndNeverRoundedToNobody(t *testing.T) {
	for _, c := range []struct {
		share      float64
		bots, want int
	}{{0, 9, 0}, {1, 9, 9}, {0.05, 100, 5}, {0.05, 8, 1}, {0.1, 30, 3}} {
		got := 0
		for i := range c.bots {
			if among(c.share, i) {
				got++
			}
		}
		if got != c.want {
			t.Errorf("%+v: %d", c, got)
		}
	}
}

// output is what a generator of 100 bots prints, whose snapshots all came a gap apart.
func output(id string, gapMS, snapshots int) string {
	t := newTally()
	t.Generators, t.Queue, t.Step, t.Players, t.WebRTC = []string{id}, "<b>", 1, 100, 100
	t.traffic, t.Gaps[gapMS] = traffic{Seconds: 100, Inputs: 6000, Missed: 60, Snapshots: snapshots}, snapshots
	t.finish("shared")
	t.finish(id)
	t.follow(1000, span{Playing: 100, GapMS: gapMS})
	var text bytes.Buffer
	_ = t.report(Limits{}).print(&text, true)
	return "10s left: 100/100 playing\n[pod/" + id + "] " + text.String()
}

func TestGeneratorsMergeIntoOneReportThatTheLimitsJudge(t *testing.T) {
	run := func(limits Limits, texts ...string) (printed, page string, err error) {
		var stdout, html bytes.Buffer
		s := Settings{Limits: limits, Stdout: &stdout, HTML: &html}
		for _, text := range texts {
			s.Merge = append(s.Merge, strings.NewReader(text))
		}
		err = Run(t.Context(), s)
		return stdout.String(), html.String(), err
	}
	a, b := output("a", 33, 3000), output("b", 100, 1000)
	printed, page, err := run(Limits{Missed: 0.01, GapP99: 100 * time.Millisecond, WebRTC: 1}, a+b)
	for _, want := range []string{"200: 200 joined", "3 finished", "(1% missed), 20.0 snapshots/s", "p50 33 ms, p99 100 ms"} {
		if !strings.Contains(printed, want) || !strings.Contains(page, want) || err != nil {
			t.Errorf("no %q, or %v, in %s", want, err, printed)
		}
	}
	if strings.Contains(page, "of <b>") || strings.Contains(page, "src=") || !strings.Contains(page, ">300</text>") {
		t.Errorf("the page has markup from the queue's name, needs another file, or does not chart 200 bots: %s", page)
	}
	if _, _, err := run(Limits{Missed: 0.009, Gap: 99 * time.Millisecond}, a, b); err == nil || strings.Count(err.Error(), "over") != 2 {
		t.Errorf("past two limits: %v", err)
	}
	for text, words := range map[string]string{a + a: "twice", a[:len(a)-9]: "cut short", "Bots  8": "no report", strings.Replace(a, `"format":1`, `"format":2`, 1): "format 2"} {
		if _, _, err := run(Limits{}, b, text); err == nil || !strings.Contains(err.Error(), "file 2") || !strings.Contains(err.Error(), words) {
			t.Errorf("want %q: %v", words, err)
		}
	}
}

func TestASearchFindsTheCapacityOrSaysThatTheGeneratorGaveOutFirst(t *testing.T) {
	for _, c := range []struct{ from, cluster, generator int }{{8, 700, 5000}, {4000, 700, 5000}, {8, 700, 300}, {8, 1, 99}, {8, 0, 99}} {
		r, err := search(t.Context(), Settings{Players: c.from, Stderr: io.Discard}, func(_ context.Context, s Settings) (report, error) {
			run := newTally()
			run.Players, run.Failed, run.Ticks, run.Late = s.Players, max(s.Players-c.cluster, 0), 1, min(max(s.Players-c.generator, 0), 1)
			return run.report(s.Limits), nil
		})
		most, found := min(c.cluster, c.generator), r.Capacity
		if err != nil || found.Players > most || found.Players < most*9/10 || found.Exact != (most == c.cluster) || (r.verdict() == nil) != (most > 0) {
			t.Errorf("%+v: %+v, %v", c, found, err)
		}
		if most == 0 && r.Players != c.from {
			t.Errorf("none passed, and the report is of the trial of %d", r.Players)
		}
	}
}

func TestASearchFailsForADesyncAndKeepsItsReportIfTheClusterFalls(t *testing.T) {
	for _, desyncs := range []int{0, 1} {
		r, err := search(t.Context(), Settings{Players: 8, Stderr: io.Discard}, func(_ context.Context, s Settings) (report, error) {
			run := newTally()
			if run.Players = s.Players; s.Players > 16 && desyncs == 0 {
				return report{}, io.EOF
			} else if s.Players > 16 {
				run.Desyncs = desyncs
			}
			return run.report(s.Limits), nil
		})
		if err != nil || r.verdict() == nil || r.Desyncs != desyncs || (desyncs == 0 && r.Capacity.Players != 16) {
			t.Errorf("with %d desyncs: %+v, %v", desyncs, r, err)
		}
	}
}

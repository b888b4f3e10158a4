package loadtest

import (
	"bytes"
	"strings"
	"testing"
	"time"
)

func TestHistogramQuantiles(t *testing.T) {
	h := histogram{}
	if got := h.quantile(1); got != 0 {
		t.Errorf("an empty histogram's maximum is %d, want 0", got)
	}
	for ms := 200; ms > 0; ms-- {
		h.add(time.Duration(ms) * time.Millisecond)
	}
	for share, want := range map[float64]int{0.5: 100, 0.99: 198, 1: 200} {
		if got := h.quantile(share); got != want {
			t.Errorf("quantile %g of 1 to 200 ms is %d, want %d", share, got, want)
		}
	}
}

func TestAShareIsExactAndNeverRoundedToNobody(t *testing.T) {
	for _, c := range []struct {
		share      float64
		bots, want int
	}{{0, 9, 0}, {1, 9, 9}, {0.05, 100, 5}, {0.05, 8, 1}, {0.1, 30, 3}} {
		got := 0
		for i := range c.bots {
			if inShare(c.share, i) {
				got++
			}
		}
		if got != c.want {
			t.Errorf("a share of %g of %d bots is %d, want %d", c.share, c.bots, got, c.want)
		}
	}
}

// generatorOutput is what a generator of 100 bots prints, whose snapshots all came gapMS apart.
// It finished one match of its own, and one that every generator shares.
func generatorOutput(id string, gapMS, snapshots int) string {
	t := newTally()
	t.Generators = []string{id}
	t.Queue = "<b>"
	t.Step = 1
	t.Players, t.WebRTC = 100, 100
	t.traffic = traffic{Seconds: 100, Inputs: 6000, Missed: 60, Snapshots: snapshots}
	t.Gaps[gapMS] = snapshots
	t.addFinishedMatch("shared")
	t.addFinishedMatch(id)
	t.addSecond(1000, span{Playing: 100, GapMS: gapMS})
	var text bytes.Buffer
	_ = newReport(t, Limits{}).print(&text, true) // A buffer never fails.
	return "10s left: 100/100 playing\n[pod/" + id + "] " + text.String()
}

var (
	fastGenerator = generatorOutput("a", 33, 3000)
	slowGenerator = generatorOutput("b", 100, 1000)
)

func runMerge(t *testing.T, limits Limits, files ...string) (printed, page string, err error) {
	var stdout, html bytes.Buffer
	s := Settings{Limits: limits, Stdout: &stdout, HTML: &html}
	for _, text := range files {
		s.Merge = append(s.Merge, strings.NewReader(text))
	}
	err = Run(t.Context(), s)
	return stdout.String(), html.String(), err
}

func TestGeneratorsMergeIntoOneReport(t *testing.T) {
	printed, page, err := runMerge(t, Limits{Missed: 0.01, GapP99: 100 * time.Millisecond, WebRTC: 1}, fastGenerator+slowGenerator)
	if err != nil {
		t.Fatalf("a run that is just within its limits failed: %v", err)
	}
	for _, want := range []string{"200: 200 joined", "3 finished", "(1% missed), 20.0 snapshots/s", "p50 33 ms, p99 100 ms"} {
		if !strings.Contains(printed, want) {
			t.Errorf("the report lacks %q:\n%s", want, printed)
		}
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(page, "of <b>") {
		t.Error("the page has the queue's name as markup, want it escaped")
	}
	if strings.Contains(page, "src=") {
		t.Error("the page refers to another file, want it to need none")
	}
	if !strings.Contains(page, ">300</text>") {
		t.Error("no chart's scale ends at 300, as that of 200 bots should")
	}
}

func TestLimitsApplyToTheMergedReport(t *testing.T) {
	_, page, err := runMerge(t, Limits{Missed: 0.009, Gap: 99 * time.Millisecond}, fastGenerator, slowGenerator)
	const want = "the longest snapshot gap was 100 ms, over 99ms; 1% of inputs were missed, over 0.9%"
	if err == nil || err.Error() != want {
		t.Errorf("got the error %v, want %q", err, want)
	}
	if !strings.Contains(page, "over 99ms") {
		t.Error("the page does not name the limit that was missed")
	}
}

func TestAFileThatCannotBeMergedIsNamed(t *testing.T) {
	for want, text := range map[string]string{
		"twice":     fastGenerator + fastGenerator,
		"cut short": fastGenerator[:len(fastGenerator)-9],
		"no report": "Bots  8",
		"format 2":  strings.Replace(fastGenerator, `"format":1`, `"format":2`, 1),
	} {
		_, _, err := runMerge(t, Limits{}, slowGenerator, text)
		if err == nil || !strings.Contains(err.Error(), "file 2") || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q and %q", err, "file 2", want)
		}
	}
}

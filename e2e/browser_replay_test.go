//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/internal/engine/lab"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
)

const (
	replayRTT     = 280 // ms
	replayTicks   = 18  // a moment with a shorter replay is skipped
	replayRepeats = 10  // at each moment, since a browser's clock counts in tenths of a millisecond
)

// A replayRun is a match in the lab, whose replays are timed at evenly spaced moments.
type replayRun struct {
	game             *game.Game
	players, moments int
	every            int // ticks
}

// replays are the totals of one platform.
type replays struct {
	Moments, Ticks int
	Milliseconds   float64
	Slowest        float64 // ms for each tick, at the worst moment
	Hash           uint32
}

func (r replays) mean() float64 { return r.Milliseconds / float64(r.Ticks) * replayTicks }

// replayInBrowser is replayNatively for the page's thread, where a match's predictor runs.
const replayInBrowser = `(async (bundle, players, rtt, least, moments, every, repeats) => {
	const { Lab } = await import("/lab/lab.js");
	const lab = await Lab.load(new URL(bundle, location).href);
	const totals = { moments: 0, ticks: 0, milliseconds: 0, slowest: 0 };
	lab.start({ seed: 1, players, rtt });
	for (let moment = 0; moment < moments; moment++) {
		lab.step(every);
		if (lab.replay() < least) continue;
		let ticks = 0;
		const began = performance.now();
		for (let i = 0; i < repeats; i++) ticks += lab.replay();
		const took = performance.now() - began;
		totals.moments++;
		totals.ticks += ticks;
		totals.milliseconds += took;
		totals.slowest = Math.max(totals.slowest, took / ticks);
	}
	return { ...totals, hash: lab.scene().hash };
})(%q, %d, %d, %d, %d, %d, %d)`

func replayNatively(run replayRun) (totals replays) {
	l := lab.New(testgame.Sim(run.game), lab.Settings{Seed: 1, Players: uint8(run.players), RTT: fixed.Int(replayRTT)})
	for range run.moments {
		for range run.every {
			l.Step()
		}
		p := l.Predictor()
		if !p.Ready() || p.Replay() < replayTicks {
			continue
		}
		ticks, began := 0, time.Now()
		for range replayRepeats {
			ticks += p.Replay()
		}
		took := time.Since(began).Seconds() * 1000
		totals.Moments++
		totals.Ticks += ticks
		totals.Milliseconds += took
		totals.Slowest = max(totals.Slowest, took/float64(ticks))
	}
	totals.Hash = l.Figures().Hash
	return totals
}

// A comparison is what the test logs for the benchmark.
type comparison struct{ Chromium, Native replays }

// compareReplays plays a run in a browser and natively, and logs the times of both.
func compareReplays(t *testing.T, site, bundle string, run replayRun) {
	b := openTab(t, site+"/lobby/icon.svg") // of the site's origin, and runs nothing
	got := eval[replays](b, replayInBrowser, bundle, run.players, replayRTT, replayTicks, run.moments, run.every, replayRepeats)
	want := replayNatively(run)
	if got.Moments != want.Moments || got.Ticks != want.Ticks || got.Hash != want.Hash {
		t.Errorf("Chromium replayed %+v, and Go %+v", got, want)
	}
	if want.Moments < run.moments*9/10 {
		t.Errorf("only %d of %d moments had %d ticks to replay", want.Moments, run.moments, replayTicks)
	}
	t.Logf("compared: %s", must(json.Marshal(comparison{got, want})))
}

func TestBrowserReplaysAsTheServerWould(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		s := startSite(t, "fast")
		compareReplays(t, s.url, s.bundleOf(t, "brawl"), replayRun{game: brawl.Game, players: 8, moments: 360, every: 10})
	})
}

// BenchmarkBrowserReplay reports what 18 ticks take to replay, through a minute of brawl and
// the first half of a derby.
func BenchmarkBrowserReplay(b *testing.B) {
	b.Run("brawl", func(b *testing.B) { reportReplays(b, "TestBrowserReplaysAsTheServerWould") })
	b.Run("derby", func(b *testing.B) {
		mean := reportReplays(b, "TestDerbyReplaysInABrowserAsTheServerWould")
		target(b, "ms/18ticks", mean, 4)
	})
}

// reportReplays runs a test that calls compareReplays, and returns Chromium's mean time in
// milliseconds. A browser needs a network namespace, which only a test can have.
func reportReplays(b *testing.B, test string) float64 {
	var chromium, native, slowest, ticks float64
	for b.Loop() {
		output, err := exec.CommandContext(b.Context(), must(os.Executable()), "-test.v", "-test.run=^"+test+"$").CombinedOutput()
		if err == nil && strings.Contains(string(output), "--- SKIP") {
			b.Skipf("%s", output)
		}
		var c comparison
		logged := regexp.MustCompile(`compared: (.*)`).FindSubmatch(output)
		if err != nil || logged == nil || json.Unmarshal(logged[1], &c) != nil {
			b.Fatalf("the test gave no figures (%v):\n%s", err, output)
		}
		chromium, native = chromium+c.Chromium.mean(), native+c.Native.mean()
		slowest, ticks = max(slowest, c.Chromium.Slowest*replayTicks), float64(c.Native.Ticks)/float64(c.Native.Moments*replayRepeats)
	}
	b.ReportMetric(0, "ns/op") // which is mostly a browser starting
	b.ReportMetric(chromium/float64(b.N), "ms/18ticks")
	b.ReportMetric(slowest, "worst-ms/18ticks")
	b.ReportMetric(native/float64(b.N), "native-ms/18ticks")
	b.ReportMetric(chromium/native, "x-native")
	b.ReportMetric(ticks, "ticks/replay")
	return chromium / float64(b.N)
}

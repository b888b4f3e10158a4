// Package simulation runs a whole cluster in virtual time: the services' own cores and
// drivers, the real Redis scripts, and the real room and predictor. Only the clock, the
// network, NATS and the clients' outer shells stand in for the real ones.
//
// TestSeeds brings seeded faults down on it. The other tests each script one failure. All of
// them make the checks in check_*_test.go. docs/simulation.md says how to use it.
package simulation

import (
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/engine/sim"
)

var (
	seeds       = flag.Uint64("seeds", 200, "how many seeds to run")
	firstSeed   = flag.Uint64("first", 1, "the first seed to run")
	onlySeed    = flag.Uint64("seed", 0, "run this one seed, and print its whole trace")
	onlyRegions = flag.Bool("regions", false, "skip the seeds that have a single cluster")
	shownLines  = flag.Int("lines", 60, "how many lines of its trace a failure prints")
)

// maxFailures ends a run in which so many seeds have failed.
const maxFailures = 10

// One seed in regionsEvery has two regions. It is a prime, so that those seeds play every game.
const regionsEvery = 13

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // A seed makes much garbage, and keeps little.
	os.Exit(m.Run())
}

// runSeed returns a hash of all that happened, and the first promise that was broken.
func runSeed(t *testing.T, seed uint64, trace io.Writer) (hash uint64, violation error) {
	games := [2]*sim.Game{largeGame, smallGame}
	if seed%3 == 0 {
		games = [2]*sim.Game{largeKnockout, smallKnockout}
	}
	g := games[seed%2]
	duelLength := time.Duration(8+seed%13) * time.Second
	var c *testCluster
	if seed%regionsEvery == 0 {
		c = newSeededRegions(newWorld(t, seed, trace), g, duelLength).clusters[0]
	} else {
		c = newCluster(t, seed, g, duelLength, trace)
	}
	defer c.Close()
	defer func() {
		if cause := recover(); cause != nil {
			hash, violation = c.Hash(), fmt.Errorf("at %.4f s, a panic: %v\n%s", c.Elapsed().Seconds(), cause, debug.Stack())
		}
	}()
	runStorm(c.deployment)
	return c.Hash(), c.violation
}

func TestSeeds(t *testing.T) {
	if *onlySeed != 0 {
		if _, violation := runSeed(t, *onlySeed, os.Stdout); violation != nil {
			t.Errorf("seed %d: %v", *onlySeed, violation)
		}
		return
	}
	failures := 0
	for seed := *firstSeed; seed < *firstSeed+*seeds && failures < maxFailures; seed++ {
		if *onlyRegions && seed%regionsEvery != 0 {
			continue
		}
		hash, violation := runSeed(t, seed, nil)
		if violation != nil {
			failures++
			reportFailure(t, seed, hash, violation)
		}
	}
}

// reportFailure runs a seed again to get its trace, which is too costly to keep for all.
func reportFailure(t *testing.T, seed, hash uint64, violation error) {
	var trace strings.Builder
	if again, _ := runSeed(t, seed, &trace); again != hash {
		t.Errorf("seed %d did not replay exactly, so some code takes time or chance from outside the world", seed)
	}
	t.Errorf("seed %d: %v\nIts trace ends:\n%s\nFor all of it: go test ./e2e/simulation -run Seeds -seed %d",
		seed, violation, lastLines(trace.String(), *shownLines), seed)
}

func TestASeedReplaysExactly(t *testing.T) {
	hashes := map[uint64]bool{}
	for _, seed := range []uint64{1, 2, 3, 4, 5, 6, regionsEvery} {
		var first, second strings.Builder
		untraced, _ := runSeed(t, seed, nil)
		traced, _ := runSeed(t, seed, &first)
		_, _ = runSeed(t, seed, &second) // Only its trace matters.
		if line, got, want := firstDifference(second.String(), first.String()); line != 0 {
			t.Errorf("seed %d: line %d of its trace was\n%s\nand then\n%s", seed, line, want, got)
		}
		if traced != untraced {
			t.Errorf("seed %d has the hash %x with a trace, and %x without", seed, traced, untraced)
		}
		if hashes[traced] {
			t.Errorf("seed %d has the same hash as an earlier seed", seed)
		}
		hashes[traced] = true
	}
}

// firstDifference returns the number of the first line in which two texts differ, or 0.
func firstDifference(a, b string) (number int, lineOfA, lineOfB string) {
	for number = 1; a != "" || b != ""; number++ {
		lineOfA, a, _ = strings.Cut(a, "\n")
		lineOfB, b, _ = strings.Cut(b, "\n")
		if lineOfA != lineOfB {
			return number, lineOfA, lineOfB
		}
	}
	return 0, "", ""
}

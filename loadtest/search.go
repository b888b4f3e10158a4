package loadtest

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

const (
	// A search stops when it has the capacity within a tenth, or after maxTrials.
	closeEnough = 1.1
	maxTrials   = 16
)

// A capacity is what a search found.
type capacity struct {
	Players int `json:"players"` // This is the most that kept within the limits.
	// Exact says that the cluster failed with more. Otherwise the generator gave out first, or
	// the search was stopped.
	Exact  bool    `json:"exact"`
	Trials []trial `json:"trials"`
}

type trial struct {
	Players int    `json:"players"`
	Verdict string `json:"verdict"`
}

func (c *capacity) String() string {
	if c.Exact {
		return fmt.Sprintf("%d players", c.Players)
	}
	return fmt.Sprintf("at least %d players; the cluster's own limit was not reached", c.Players)
}

// search doubles the bots until a run misses a limit, and then bisects. It returns the report
// of the largest run that passed. If none did, it returns that of the first, because the later
// ones may have failed only for having fewer bots than a match needs.
func search(ctx context.Context, s Settings, play func(context.Context, Settings) (report, error)) (report, error) {
	var found capacity
	var best report
	fewestFailed := 0 // It is 0 until a trial fails.
	for len(found.Trials) < maxTrials && s.Players > found.Players {
		isFirst := len(found.Trials) == 0
		r, err := play(ctx, s)
		if !isFirst && ctx.Err() != nil { // A run that was cut short proves nothing.
			found.Exact = false
			break
		}
		if !isFirst && err != nil { // The trial before may have brought the cluster down.
			found.Trials = append(found.Trials, trial{s.Players, err.Error()})
			best.LimitsMissed = append(best.LimitsMissed, fmt.Sprintf("the trial of %d players could not run: %v", s.Players, err))
			break
		}
		err = cmp.Or(err, ctx.Err())
		if err != nil || r.Desyncs > 0 { // A desync is a fault at any load.
			return r, err
		}

		failure := trialFailure(r)
		if failure == "" {
			found.Players = s.Players
		} else {
			fewestFailed = s.Players
			found.Exact = !r.GeneratorBottleneck
		}
		if failure == "" || isFirst {
			best = r
		}
		verdict := cmp.Or(failure, "passed")
		found.Trials = append(found.Trials, trial{s.Players, verdict})
		fmt.Fprintf(s.Stderr, "%d players: %s\n", s.Players, verdict)

		if fewestFailed == 0 {
			s.Players *= 2
			continue
		}
		if float64(fewestFailed) <= closeEnough*float64(found.Players) {
			break
		}
		s.Players = (found.Players + fewestFailed) / 2
	}
	best.Capacity = &found
	return best, nil
}

// trialFailure says why a trial did not pass, or returns "" if it did.
func trialFailure(r report) string {
	if r.GeneratorBottleneck {
		return "the generator could not keep up"
	}
	return strings.Join(r.LimitsMissed, "; ")
}

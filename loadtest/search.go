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
	Players int `json:"players"` // the most that kept within the limits
	// Exact is false if nothing but the generator, or the search's end, kept it from being more.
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

// search doubles the bots until a run misses a limit, and then halves the difference. It
// returns the report of the largest run that passed, or if none did, of the first: with
// fewer bots than a match needs, the later ones may fail for that alone.
func search(ctx context.Context, s Settings, play func(context.Context, Settings) (report, error)) (report, error) {
	var found capacity
	var best report
	tooMany := 0
	for len(found.Trials) < maxTrials && s.Players > found.Players {
		r, err := play(ctx, s)
		if ctx.Err() != nil && best.Tally != nil { // a run that was cut short proves nothing
			found.Exact = false
			break
		}
		if err != nil && best.Tally != nil { // the trial before may have brought the cluster down
			found.Trials = append(found.Trials, trial{s.Players, err.Error()})
			best.Missing = append(best.Missing, fmt.Sprintf("the trial of %d players could not run: %v", s.Players, err))
			break
		}
		if err = cmp.Or(err, ctx.Err()); err != nil || r.Desyncs > 0 { // a desync is no matter of load
			return r, err
		}
		verdict := strings.Join(r.Missing, "; ")
		if r.GeneratorBottleneck {
			verdict = "the generator could not keep up"
		}
		if verdict != "" {
			tooMany, found.Exact = s.Players, !r.GeneratorBottleneck
		} else {
			verdict, found.Players = "passed", s.Players
		}
		if found.Players == s.Players || len(found.Trials) == 0 {
			best = r
		}
		found.Trials = append(found.Trials, trial{s.Players, verdict})
		fmt.Fprintf(s.Stderr, "%d players: %s\n", s.Players, verdict)
		if s.Players *= 2; tooMany > 0 {
			s.Players = (found.Players + tooMany) / 2
		}
		if tooMany > 0 && float64(tooMany) <= closeEnough*float64(found.Players) {
			break
		}
	}
	best.Capacity = &found
	return best, nil
}

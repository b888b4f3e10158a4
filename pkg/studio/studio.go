// Package studio is for a studio's own Go code around its games: hooks that hear of queues,
// matches and results, a small profile for each player, and HTTP routes on the gateway.
//
// Here players earn XP, which unlocks a skin:
//
//	type Profile struct {
//		XP int `json:"xp"`
//	}
//
//	var hooks = studio.Define(studio.Spec[Profile]{
//		Result: func(ctx context.Context, r studio.Result, p *Profile) error {
//			p.XP += 10 + 25*r.Figures["kills"]
//			return nil
//		},
//		Queue: func(ctx context.Context, e studio.Entry, p Profile) error {
//			if data, ok := e.Data.(*rules.Loadout); ok && data.Skin == rules.Gold && p.XP < 500 {
//				return studio.Refuse("The gold skin unlocks at 500 XP.")
//			}
//			return nil
//		},
//	})
//
// Give them to the program as tickyard.Options.Hooks. This code runs in gateways and
// matchmakers, never in a tick or a browser, so it need not be deterministic and may do I/O. The
// rules must not import it. docs/studio.md is the guide.
package studio

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/hooks"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Spec declares a studio's hooks. Any of them may be nil.
//
// P is a player's profile: a struct or a map that encoding/json makes an object of, of at most
// [MaxProfile] bytes. A new player's is the zero value, or an empty map. Players can read their
// own, and only the studio's code can change it. Use struct{} to have none.
//
// Hooks are called concurrently, and each call's context ends at its deadline. A call that
// returns an error, panics or is late is logged and counted, and changes nothing.
type Spec[P any] struct {
	// Games names the games that the hooks are for, and the others then cost nothing. If it is
	// empty, the hooks are for all of the program's games.
	Games []string

	// Queue is called for each player who is about to be queued, and for each who opens or joins
	// a private room. It may change [Entry].Data, or return [Refuse] to keep the player out. It has
	// 2 s. If it fails, the player is not queued, and their client tries again.
	Queue func(ctx context.Context, e Entry, profile P) error

	// MatchStart is called when a match's room has started. It has 5 s. If it fails, it is called
	// again later, for up to a week. A crash can repeat a call that succeeded.
	MatchStart func(ctx context.Context, m Match) error

	// Result is called for each person in a result, and may change their profile. The change is
	// stored exactly once, whatever crashes. To achieve that the hook may be called more than
	// once, so any other effect must be safe to repeat. It has 5 s, and is retried as MatchStart is.
	Result func(ctx context.Context, r Result, profile *P) error

	// Report is like Result, for each value that the rules pass to game.Report. If the report is
	// not about a person, the profile is a new one, which is then discarded.
	Report func(ctx context.Context, r Report, profile *P) error

	// Moderate is called for each chat message, and for a player's name when they queue or join a
	// party, whatever the game. It returns the text that others will see, or [Refuse] to stop the
	// message or the player. It has 2 s. If it fails, nobody sees the text.
	Moderate func(ctx context.Context, t Text) (string, error)
}

// Hooks are a checked [Spec], for tickyard.Options.
type Hooks hooks.Handle

// Define checks a spec and returns its hooks. It is meant for a package-level variable, and
// panics with the reason if P cannot be a profile.
func Define[P any](spec Spec[P]) *Hooks {
	if _, err := withDefaults[P](nil); err != nil {
		panic(fmt.Sprintf("studio: %T cannot be a profile: %v", *new(P), err))
	}
	set := hooks.Set{Only: slices.Clone(spec.Games), WithDefaults: withDefaults[P]}
	if spec.Queue != nil {
		set.Queue = spec.callQueue
	}
	if spec.Moderate != nil {
		set.Moderate = spec.callModerate
	}
	if spec.MatchStart != nil {
		set.Start = spec.callMatchStart
	}
	if spec.Result != nil {
		set.Result = spec.callResult
	}
	if spec.Report != nil {
		set.Report = spec.callReport
	}
	return (*Hooks)(set.Handle())
}

func (spec Spec[P]) callQueue(ctx context.Context, e hooks.Entry) error {
	profile, err := decode[P](e.Profile)
	if err != nil {
		return err
	}
	return spec.Queue(ctx, entryOf(e), profile)
}

func (spec Spec[P]) callMatchStart(ctx context.Context, e cluster.Event) error {
	return spec.MatchStart(ctx, matchOf(e))
}

func (spec Spec[P]) callResult(ctx context.Context, r *control.Result, own control.Standing, stored json.RawMessage) (json.RawMessage, error) {
	return change(stored, func(profile *P) error { return spec.Result(ctx, resultOf(r, own), profile) })
}

func (spec Spec[P]) callReport(ctx context.Context, e cluster.Event, value any, stored json.RawMessage) (json.RawMessage, error) {
	return change(stored, func(profile *P) error { return spec.Report(ctx, reportOf(e, value), profile) })
}

// Refuse returns an error whose text the player is shown, with the code "refused". It is for the
// Queue hook and for a [Route], and may be wrapped. The text of any other error goes only to the log.
func Refuse(reason string) error { return hooks.Refusal{Reason: reason} }

// Package hooks holds a studio's own code with its types erased, and runs that code so that it
// cannot stall or crash the service that calls it. Package pkg/studio is the studio's side.
package hooks

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Studio is all of a program's own code. The zero value has none.
type Studio struct {
	Set
	Routes http.Handler // or nil
	// Games are the program's own. They give the types of player data and of reports.
	Games []*sim.Game
}

// game returns the program's own build of a game, or nil.
func (s Studio) game(name string) *sim.Game {
	i := slices.IndexFunc(s.Games, func(g *sim.Game) bool { return g.Name == name })
	if i < 0 {
		return nil
	}
	return s.Games[i]
}

// A Set is a studio's hooks, of which any may be nil. A hook that is given a profile returns its
// new data, or nil if it has not changed.
type Set struct {
	// Only names the games that the hooks are for. If it is empty, they are for all.
	Only []string

	Queue  func(ctx context.Context, e Entry) error
	Start  func(ctx context.Context, e cluster.Event) error
	Result func(ctx context.Context, r *control.Result, own control.Standing, profile json.RawMessage) (json.RawMessage, error)
	Report func(ctx context.Context, e cluster.Event, value any, profile json.RawMessage) (json.RawMessage, error)
	// Moderate is for all games, since a name belongs to none.
	Moderate func(ctx context.Context, t Text) (string, error)
	// WithDefaults returns a profile with every field that the studio's type has.
	WithDefaults func(profile json.RawMessage) (json.RawMessage, error)
}

// For returns the hooks of a game, which are none if they are only for others.
func (s Set) For(game string) Set {
	if len(s.Only) > 0 && !slices.Contains(s.Only, game) {
		return Set{}
	}
	return s
}

// A Text is a name or a chat message.
type Text struct {
	Player control.Player
	Text   string
	IsName bool
}

// An Entry is one player's request for a match.
type Entry struct {
	Player      control.Player
	Party       []control.Player
	Queue, Game string
	Private     bool
	// Data points to the player's data, which the hook may change. It is nil if the program does
	// not have the game.
	Data any
	// Profile is empty if there is a ProfileErr.
	Profile    json.RawMessage
	ProfileErr error
}

// Handle is the underlying type of studio.Hooks. It lets the services reach the set inside,
// while a studio sees no field and no method.
type Handle struct{ set Set }

// Handle wraps s.
func (s Set) Handle() *Handle { return &Handle{s} }

// Set unwraps h. A nil handle has no hooks.
func (h *Handle) Set() Set {
	if h == nil {
		return Set{}
	}
	return h.set
}

// A Refusal is an error whose text is meant for the player.
type Refusal struct{ Reason string }

func (r Refusal) Error() string { return r.Reason }

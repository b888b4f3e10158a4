// Package rig makes the Go client into a load test's bot. It reaches the client through
// a context, so that none of this is a promise to those who import it.
package rig

import (
	"context"

	"github.com/tickyard/tickyard/internal/transport/impair"
)

// A Rig is how one bot differs from an ordinary client. The zero one does not.
type Rig struct {
	// Beat steps its matches, in place of a timer for each.
	Beat *Beat
	// Light has it use the fast link's own client, in place of pion. It needs a Beat.
	Light bool
	// Skim has it send inputs at random and acknowledge snapshots, without simulating.
	Skim bool
	// Network needs a Beat too.
	Network impair.Conditions
}

type key struct{}

// On returns a context with which a client is dialled as the rig says.
func (r Rig) On(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, r) }

// Of returns a context's rig.
func Of(ctx context.Context) Rig {
	r, _ := ctx.Value(key{}).(Rig)
	return r
}

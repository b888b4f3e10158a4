package lobby

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store"
)

const maxCachedBans = 1 << 15

// Bans finds players' bans. It remembers the latest, for when Redis cannot be read. It is
// safe for concurrent use.
type Bans struct {
	store  *store.Store
	cached *lru.Cache[string, *cluster.Ban] // by player
}

// NewBans returns the bans of a store.
func NewBans(s *store.Store) *Bans {
	cached, _ := lru.New[string, *cluster.Ban](maxCachedBans) // The size is valid.
	return &Bans{store: s, cached: cached}
}

// Note takes a notice, which may ban or unban a player.
func (b *Bans) Note(n cluster.Notice) {
	switch {
	case n.Ban != nil:
		b.cached.Add(n.Player, n.Ban)
	case n.Unban:
		b.cached.Remove(n.Player)
	}
}

// Find returns the ban that holds for a player, or nil.
func (b *Bans) Find(ctx context.Context, player string, now time.Time) *cluster.Ban {
	ban, err := b.store.BanInForce(ctx, player)
	if err != nil {
		ban, _ = b.cached.Get(player)
	}
	if !ban.Holds(now) {
		return nil
	}
	b.cached.Add(player, ban)
	return ban
}

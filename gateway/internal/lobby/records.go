package lobby

import (
	"context"
	"errors"
	"maps"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// recordsPatience is how long a player waits for a records store that is apart. That is time
	// enough to open a connection across an ocean.
	recordsPatience  = 1500 * time.Millisecond
	maxCachedPlayers = 1 << 16
)

// Records looks players up in the records store, in one round trip. If that store is apart, it
// remembers their names and ratings, so that they can play while it is away. It is safe for concurrent use.
type Records struct {
	services *Services
	cached   *lru.Cache[string, cachedPlayer] // by player
}

// A cachedPlayer has no profile, since an old one could let a player spend the same coins twice.
type cachedPlayer struct {
	rename string
	skills map[string]float64 // by ladder; it is never changed once cached
}

// NewRecords returns the records of a gateway.
func NewRecords(s *Services) *Records {
	cached, _ := lru.New[string, cachedPlayer](maxCachedPlayers) // The size is valid.
	return &Records{services: s, cached: cached}
}

// Note takes a notice. An erasure comes as a kick, so it forgets a player who is kicked.
func (r *Records) Note(n cluster.Notice) {
	if n.Kick {
		r.cached.Remove(n.Player)
	}
}

// lookUp returns a record for each player, in order.
func (r *Records) lookUp(ctx context.Context, l store.Lookup) ([]store.PlayerRecord, *control.Problem) {
	s := r.services
	if !s.Store.RecordsApart() { // If Redis does not answer, the player could not play anyway.
		found, err := s.Store.Records.LookUp(ctx, l)
		if err != nil {
			return nil, s.Report.Unavailable("read your records", err)
		}
		return found, nil
	}
	ctx, cancel := s.Scheduler.WithTimeout(ctx, recordsPatience)
	defer cancel()
	found, err := s.Store.Records.LookUp(ctx, l)
	if err == nil {
		r.remember(l, found)
		return found, nil
	}
	if !errors.Is(err, store.ErrRecordsAway) { // An outage is logged once, by whatever noticed it.
		s.Report.Failure("read a player's records", err)
	}
	return r.recall(l), nil
}

func (r *Records) remember(l store.Lookup, found []store.PlayerRecord) {
	for i, id := range l.Players {
		player, _ := r.cached.Get(id)
		player.rename = found[i].Rename
		if l.Ladder != "" {
			skills := map[string]float64{}
			maps.Copy(skills, player.skills)
			skills[l.Ladder] = found[i].Skill
			player.skills = skills
		}
		r.cached.Add(id, player)
	}
}

// recall answers a lookup from memory. A player who is not remembered is matched as a newcomer.
func (r *Records) recall(l store.Lookup) (found []store.PlayerRecord) {
	for _, id := range l.Players {
		player, _ := r.cached.Get(id)
		skill, known := player.skills[l.Ladder]
		if !known {
			skill = rating.New().Mu
		}
		found = append(found, store.PlayerRecord{Rename: player.rename, Skill: skill, ProfileErr: store.ErrRecordsAway})
	}
	return found
}

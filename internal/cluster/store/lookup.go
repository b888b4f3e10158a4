package store

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/tickyard/tickyard/internal/cluster/store/profiles"
)

// A Lookup asks what the records say of some players.
type Lookup struct {
	Players  []string
	Ladder   string // Their ratings are read unless this is empty.
	Profiles bool
}

// A PlayerRecord is the answer to a [Lookup] for one player.
type PlayerRecord struct {
	Rename string // the name that an operator gave them, or empty
	Skill  float64
	// Profile is empty for a player who has none, or if there is a ProfileErr.
	Profile    json.RawMessage
	ProfileErr error
}

// LookUp returns a record for each player, in order. It takes one round trip.
func (r Records) LookUp(ctx context.Context, l Lookup) ([]PlayerRecord, error) {
	pipe := r.redis.Pipeline()
	readNames := r.Renames.GetLater(ctx, pipe, l.Players)
	var rated []string
	if l.Ladder != "" {
		rated = l.Players
	}
	readContenders := r.Ratings.ContendersLater(ctx, pipe, l.Ladder, rated)
	var readProfiles []func() (profiles.Profile, error)
	if l.Profiles {
		for _, player := range l.Players {
			readProfiles = append(readProfiles, r.Profiles.GetLater(ctx, pipe, player))
		}
	}
	_, _ = pipe.Exec(ctx) // Each reply has its own error.

	names, namesErr := readNames()
	contenders, err := readContenders()
	if err := cmp.Or(namesErr, err); err != nil {
		return nil, err
	}
	found := make([]PlayerRecord, len(l.Players))
	for i, player := range l.Players {
		found[i].Rename = names[player]
	}
	for i, c := range contenders {
		found[i].Skill = c.Mu
	}
	for i, read := range readProfiles {
		profile, err := read()
		found[i].Profile, found[i].ProfileErr = profile.Data, err
	}
	return found, nil
}

package store

import (
	"context"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Glance is what an operator sees of a running room. It is saved with each
// checkpoint, so that looking costs the pods nothing, and works when one is lost.
type Glance struct {
	Tick   int      `json:"tick"`
	AgeMS  int64    `json:"age_ms"`
	Bots   int      `json:"bots,omitzero"`
	People []Sitter `json:"people"`
}

// A Sitter is a person in a seat, and how their link did in the last second.
type Sitter struct {
	control.Occupant
	Quality
}

// Quality is how a player's link is doing.
type Quality struct {
	Link   string  `json:"link,omitzero"` // "webrtc" or "websocket", or empty while they have none
	RTTMS  float64 `json:"rtt_ms,omitzero"`
	Loss   float64 `json:"loss,omitzero"`   // the share of their packets that did not come
	Missed float64 `json:"missed,omitzero"` // the share of ticks that lacked their input
}

// A Listing is a room in brief.
type Listing struct {
	ID, Queue, Game string
	State           RoomState // empty if there is no such room
	Pod             string
	Glance
}

// RoomIDs returns, in order, the first rooms after one that have seats on a pod, or
// on any if pod is empty. With none left it returns none.
func (s *Store) RoomIDs(ctx context.Context, pod, after string, limit int) ([]string, error) {
	if pod != "" {
		ids, err := s.Ledger(ctx, pod)
		ids = slices.DeleteFunc(ids, func(id string) bool { return id <= after })
		slices.Sort(ids)
		return ids[:min(len(ids), limit)], err
	}
	// "!" follows the space that parts an entry's room from its pod.
	ids, err := s.redis.ZRangeByLex(ctx, fleetKeys("")[7], &redis.ZRangeBy{Min: "[" + after + "!", Max: "+", Count: int64(limit)}).Result()
	for i, entry := range ids {
		ids[i], _, _ = strings.Cut(entry, " ")
	}
	return slices.Compact(ids), err // a room that is moving is on two pods
}

// Listings returns a listing of each of some rooms.
func (s *Store) Listings(ctx context.Context, ids ...string) ([]Listing, error) {
	pipe, replies := s.redis.Pipeline(), make([]*redis.SliceCmd, len(ids))
	for i, id := range ids {
		replies[i] = pipe.HMGet(ctx, roomKeys(id)[0], "queue", "game", "state", "pod", "glance")
	}
	_, err := pipe.Exec(ctx)
	listings := make([]Listing, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		field := func(n int) string { text, _ := replies[i].Val()[n].(string); return text }
		listings[i] = Listing{ID: ids[i], Queue: field(0), Game: field(1), State: RoomState(field(2)), Pod: field(3)}
		if field(4) != "" {
			listings[i].Glance, err = decode[Glance](field(4))
		}
	}
	return listings, err
}

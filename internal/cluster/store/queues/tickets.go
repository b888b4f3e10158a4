// Package queues keeps each queue's tickets, the matches that are being started from them, and
// its running rooms that take more people. Queueing a ticket also gives it to its players.
package queues

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/cluster/store/players"
	"github.com/tickyard/tickyard/internal/cluster/store/rooms"
)

// A Store keeps the queues. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
	players *players.Store
	rooms   *rooms.Store

	// unreadable has the latest tickets that could not be decoded. They are kept out of turns,
	// or each would spoil the same match at every turn.
	unreadable *lru.Cache[cluster.TicketID, struct{}]
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped, players *players.Store, rooms *rooms.Store) *Store {
	unreadable, _ := lru.New[cluster.TicketID, struct{}](lua.Page) // It fails only for a size below 1.
	return &Store{redis: client, skipped: skipped, players: players, rooms: rooms, unreadable: unreadable}
}

// script makes a script that has names for [keys.Queue].
func script(body string) *redis.Script {
	return lua.Script(`
		local bodies, waiting, leases, spent, matches, claims, open, status = unpack(KEYS)
	` + body)
}

// requestOf is equal for two tickets that want the same thing.
func requestOf(t cluster.Ticket) string {
	terms := t.ID.Terms()
	t.ID = cluster.TicketID(terms.Group)
	t.LatencyMS = nil // New measurements do not cost a ticket its place.
	sum := sha256.Sum256([]byte(record.Encode(t)))
	return hex.EncodeToString(sum[:8])
}

// enqueueScript answers "waiting", or the fate of a ticket that has left the queue: "cancelled",
// or the room that it was matched into.
var enqueueScript = script(`
	local ticket, body, lease, waited, asked = unpack(ARGV)
	local fate = redis.call('HGET', spent, ticket)
	if fate then return fate end
	if redis.call('HSETNX', bodies, ticket, body) == 1 then
		redis.call('ZADD', waiting, now() - waited, ticket)
	elseif asked == '1' then
		redis.call('HSET', bodies, ticket, body)
	end
	redis.call('ZADD', leases, now() + lease, ticket)
	return 'waiting'`)

// Enqueue queues a ticket or renews its lease, and returns what its first member then holds.
// That may be a seat, or the ticket of an earlier request for the same thing, which keeps its
// place. A new request, unlike a renewal, cancels the members' tickets for other things.
func (s *Store) Enqueue(ctx context.Context, t cluster.Ticket, by cluster.Asker) (cluster.Holding, error) {
	h, err := s.enqueue(ctx, t, by)
	if errors.Is(err, cluster.ErrCancelled) && by.New {
		// It was an earlier request's ticket that had been cancelled, and that is now out of the way.
		return s.enqueue(ctx, t, by)
	}
	return h, err
}

func (s *Store) enqueue(ctx context.Context, t cluster.Ticket, by cluster.Asker) (cluster.Holding, error) {
	request := requestOf(t)
	held, err := s.holdAll(ctx, t, t.Members[:1], request, by, by.New)
	if err != nil {
		return cluster.Holding{}, err
	}
	h := held[0]
	switch {
	case h.Asker != by.ID || (h.Ticket != "" && h.Request != request && !by.New):
		return h.Holding, cluster.ErrReplaced
	case h.Ticket == "" || h.Request != request: // They have a seat, or are about to get one.
		return h.Holding, nil
	}
	t.ID = h.Ticket
	if err := s.holdParty(ctx, t, request, by.New); err != nil {
		return h.Holding, err
	}

	fate, err := enqueueScript.Run(ctx, s.redis, keys.Queue(t.Queue),
		string(t.ID), record.Encode(t), cluster.TicketLease.Milliseconds(), t.Waited.Milliseconds(), by.New).Text()
	switch {
	case err != nil || fate == "waiting":
		return h.Holding, err
	case fate == "cancelled":
		return h.Holding, errors.Join(cluster.ErrCancelled, s.players.DropTicket(ctx, t.ID, t.Players()))
	case h.Fresh: // Its match began and ended between two renewals.
		return cluster.Holding{Room: fate}, s.players.DropTicket(ctx, t.ID, t.Players())
	}
	return h.Holding, nil
}

// holdAll gives a ticket to those of some members who are free, and returns what
// each holds. With force, it first cancels their tickets for other things.
func (s *Store) holdAll(ctx context.Context, t cluster.Ticket, members []cluster.Member, request string, by cluster.Asker, force bool) ([]players.Held, error) {
	held, err := s.players.Hold(ctx, t, members, request, by)
	if err != nil || !force {
		return held, err
	}
	cancelled := false
	for i, h := range held {
		other := h.Request != request || (by.ID == "" && h.Ticket != t.ID)
		overtaken := by.ID != "" && h.Asker != by.ID
		if h.Ticket == "" || !other || overtaken {
			continue
		}
		if _, err := s.Cancel(ctx, members[i].ID, h.Holding); err != nil {
			return nil, err
		}
		cancelled = true
	}
	if cancelled {
		return s.players.Hold(ctx, t, members, request, by)
	}
	return held, nil
}

// holdParty gives the ticket to the leader's companions too, or withdraws it.
func (s *Store) holdParty(ctx context.Context, t cluster.Ticket, request string, force bool) error {
	others := t.Members[1:]
	held, err := s.holdAll(ctx, t, others, request, cluster.Asker{}, force)
	for i, h := range held {
		if h.Ticket == t.ID {
			continue
		}
		freed, err := s.Cancel(ctx, t.Members[0].ID, cluster.Holding{Ticket: t.ID, Queue: t.Queue})
		if err != nil || freed == nil { // The ticket has been matched, and they are being seated.
			return err
		}
		return errors.Join(cluster.BusyError{Player: others[i].Player}, s.players.DropTicket(ctx, t.ID, t.Players()))
	}
	return err
}

var waitedScript = script(`
	local since = redis.call('ZSCORE', waiting, ARGV[1])
	return since and now() - since or 0`)

// Waited returns how long the ticket that a player holds has waited, or 0 if it has left its queue.
func (s *Store) Waited(ctx context.Context, h cluster.Holding) (time.Duration, error) {
	ms, err := waitedScript.Run(ctx, s.redis, keys.Queue(h.Queue), string(h.Ticket)).Int64()
	return time.Duration(ms) * time.Millisecond, err
}

var cancelScript = script(`
	local ticket, lease = unpack(ARGV)
	local fate = redis.call('HGET', spent, ticket)
	if fate then return fate == 'cancelled' and '' or 'matched' end
	local body = redis.call('HGET', bodies, ticket)
	redis.call('HDEL', bodies, ticket)
	redis.call('ZREM', waiting, ticket)
	redis.call('HSET', spent, ticket, 'cancelled')
	redis.call('ZADD', leases, now() + lease, ticket)
	return body or ''`)

// Cancel withdraws the ticket that a player holds, and returns the players who
// are free again. It returns nil if the ticket is already matched.
func (s *Store) Cancel(ctx context.Context, player string, h cluster.Holding) (freed []string, err error) {
	body, err := cancelScript.Run(ctx, s.redis, keys.Queue(h.Queue), string(h.Ticket), cluster.TicketLease.Milliseconds()).Text()
	if err != nil || body == "matched" {
		return nil, err
	}
	freed = []string{player}
	if t, err := record.Decode[cluster.Ticket](body); err == nil {
		freed = t.Players()
	}
	return freed, s.players.DropTicket(ctx, h.Ticket, freed)
}

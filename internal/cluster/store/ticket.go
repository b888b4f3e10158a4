package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// TicketLease is how long a ticket keeps its place without being renewed. It is
// also how long a spent ticket is remembered, so that a late renewal cannot
// bring it back.
const TicketLease = 10 * time.Second

// A Ticket is a request for a match, by one player or by a party's leader.
type Ticket struct {
	ID      TicketID `json:"id"`
	Queue   string   `json:"queue"`
	Members []Member `json:"members"` // the one who asked comes first
	Order   *Order   `json:"order,omitzero"`
}

// An Order is what a studio's backend asks of a match that it makes for a group.
type Order struct {
	Rated   bool           `json:"rated,omitzero"`
	Options map[string]any `json:"options,omitzero"` // in place of the queue's
}

// A Member is a player on a ticket or in a party.
type Member struct {
	control.Player
	Data    json.RawMessage `json:"data,omitzero"`    // player data from their client
	Granted json.RawMessage `json:"granted,omitzero"` // and from their signed token, which overrides it
	Team    *int            `json:"team,omitzero"`    // in a private room or a rematch
	Away    bool            `json:"-"`                // from their party: they have no connection
}

// Settings returns a member's Data and then their Granted, as a game takes them. One
// token serves every game and every build, so its fields that a game lacks are left out.
func (m Member) Settings(game sim.Schema) [2]any {
	var data any
	var granted map[string]any
	_, _ = json.Unmarshal(m.Data, &data), json.Unmarshal(m.Granted, &granted) // no text leaves nil
	maps.DeleteFunc(granted, func(name string, _ any) bool { return game.Check(map[string]any{name: nil}) != nil })
	return [2]any{data, granted}
}

// Players returns the ids of the ticket's members.
func (t Ticket) Players() []string {
	ids := make([]string, len(t.Members))
	for i, m := range t.Members {
		ids[i] = m.ID
	}
	return ids
}

// A TicketID is a random word followed by the ticket's [Terms], so that a
// matchmaker can go through a whole queue without reading a ticket.
type TicketID string

// Terms are all that matching needs to know of a ticket.
type Terms struct {
	Size   int
	Skill  float64
	Group  string // tickets that play only each other, or empty
	Expect int    // players in that group
}

// PrivateGroup returns the group of a private room's ticket. A rematch's is the
// id of the room before.
func PrivateGroup(code string) string { return "party:" + code }

// Private reports whether the ticket is a private room's.
func (t Terms) Private() bool { return strings.HasPrefix(t.Group, PrivateGroup("")) }

// NewID returns an id for a ticket with these terms.
func (t Terms) NewID() TicketID {
	return TicketID(fmt.Sprintf("%s,%d,%.2f,%d,%s", token.NewID(), t.Size, t.Skill, t.Expect, t.Group))
}

// Terms reads the terms in an id.
func (id TicketID) Terms() Terms {
	var parts [4]string
	rest := string(id)
	for i := range parts {
		parts[i], rest, _ = strings.Cut(rest, ",")
	}
	skill, _ := strconv.ParseFloat(parts[2], 64)
	return Terms{max(number(parts[1]), 1), skill, rest, number(parts[3])}
}

// ask is equal for two tickets that want the same thing.
func (t Ticket) ask() string {
	terms := t.ID.Terms()
	t.ID = TicketID(terms.Group)
	sum := sha256.Sum256([]byte(encode(t)))
	return hex.EncodeToString(sum[:8])
}

// Why a ticket is not in its queue.
var (
	ErrCancelled = errors.New("the ticket has been cancelled")
	ErrReplaced  = errors.New("another connection has asked since")
)

// A BusyError names a member of a party who cannot be queued with it.
type BusyError struct{ control.Player }

func (e BusyError) Error() string { return e.Name + " is in another match or queue" }

var enqueueScript = script(`
	local ticket = ARGV[1]
	local fate = redis.call('HGET', KEYS[4], ticket)
	if fate then return fate end
	if redis.call('HSETNX', KEYS[1], ticket, ARGV[2]) == 1 then redis.call('ZADD', KEYS[2], now(), ticket) end
	redis.call('ZADD', KEYS[3], now() + ARGV[3], ticket)
	return 'waiting'`)

// Enqueue queues a ticket or renews its lease, and returns what its first member
// then holds. That may be a seat, or the ticket of an earlier request for the
// same thing, which keeps its place. If they have just asked, its members' other
// tickets give way.
func (s *Store) Enqueue(ctx context.Context, t Ticket, by Asker) (Holding, error) {
	h, err := s.enqueue(ctx, t, by)
	if errors.Is(err, ErrCancelled) && by.New { // the earlier request's ticket, which is now out of the way
		return s.enqueue(ctx, t, by)
	}
	return h, err
}

func (s *Store) enqueue(ctx context.Context, t Ticket, by Asker) (Holding, error) {
	ask := t.ask()
	held, err := s.holdAll(ctx, t, t.Members[:1], ask, by, by.New)
	if err != nil {
		return Holding{}, err
	}
	h := held[0]
	switch {
	case h.Asker != by.ID || (h.Ticket != "" && h.ask != ask && !by.New):
		return h, ErrReplaced
	case h.Ticket == "" || h.ask != ask: // seated, or about to be
		return h, nil
	}
	t.ID = h.Ticket
	if err := s.holdParty(ctx, t, ask, by.New); err != nil {
		return h, err
	}

	fate, err := enqueueScript.Run(ctx, s.redis, queueKeys(t.Queue), string(t.ID), encode(t), TicketLease.Milliseconds()).Text()
	switch {
	case err != nil || fate == "waiting":
		return h, err
	case fate == "cancelled":
		return h, errors.Join(ErrCancelled, s.drop(ctx, "ticket", string(t.ID), t.Players()))
	case h.fresh: // its match came and went between two renewals
		return Holding{Room: fate}, s.drop(ctx, "ticket", string(t.ID), t.Players())
	}
	return h, nil
}

// holdAll gives a ticket to those of some members who are free, and returns what
// each holds. With force, it first cancels their tickets for other things.
func (s *Store) holdAll(ctx context.Context, t Ticket, members []Member, ask string, by Asker, force bool) ([]Holding, error) {
	replies, err := each(ctx, s, holdScript, members, func(m Member) call { return t.hold(m.ID, ask, by) })
	if err != nil {
		return nil, err
	}
	held, again := make([]Holding, len(members)), false
	for i, reply := range replies {
		h, err := readHolding(hash(reply))
		if other := h.ask != ask || (by.ID == "" && h.Ticket != t.ID); err == nil && force && h.Ticket != "" && other {
			again = true
			_, err = s.Cancel(ctx, members[i].ID, h)
		}
		if held[i] = h; err != nil {
			return nil, err
		}
	}
	if again {
		return s.holdAll(ctx, t, members, ask, by, false)
	}
	return held, nil
}

// holdParty gives the ticket to the leader's companions too, or withdraws it.
func (s *Store) holdParty(ctx context.Context, t Ticket, ask string, force bool) error {
	others := t.Members[1:]
	held, err := s.holdAll(ctx, t, others, ask, Asker{}, force)
	for i, h := range held {
		if h.Ticket == t.ID {
			continue
		}
		freed, err := s.Cancel(ctx, t.Members[0].ID, Holding{Ticket: t.ID, Queue: t.Queue})
		if err != nil || freed == nil { // it has been matched, and they are being seated
			return err
		}
		return errors.Join(BusyError{others[i].Player}, s.drop(ctx, "ticket", string(t.ID), t.Players()))
	}
	return err
}

var cancelScript = script(`
	local ticket = ARGV[1]
	local fate = redis.call('HGET', KEYS[4], ticket)
	if fate then return fate == 'cancelled' and '' or 'matched' end
	local body = redis.call('HGET', KEYS[1], ticket)
	redis.call('HDEL', KEYS[1], ticket)
	redis.call('ZREM', KEYS[2], ticket)
	redis.call('HSET', KEYS[4], ticket, 'cancelled')
	redis.call('ZADD', KEYS[3], now() + ARGV[2], ticket)
	return body or ''`)

// Cancel withdraws the ticket that a player holds, and returns the players who
// are free again. It returns nil if the ticket is already matched.
func (s *Store) Cancel(ctx context.Context, player string, h Holding) (freed []string, err error) {
	body, err := cancelScript.Run(ctx, s.redis, queueKeys(h.Queue), string(h.Ticket), TicketLease.Milliseconds()).Text()
	if err != nil || body == "matched" {
		return nil, err
	}
	freed = []string{player}
	if t, err := decode[Ticket](body); err == nil {
		freed = t.Players()
	}
	return freed, s.drop(ctx, "ticket", string(h.Ticket), freed)
}

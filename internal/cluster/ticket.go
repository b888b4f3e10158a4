package cluster

import (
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

// RematchWait is how long those who want a rematch wait for the rest, before
// they join the queue like anybody else.
const RematchWait = 15 * time.Second

// A Ticket is a request for a match, by one player or by a party's leader.
type Ticket struct {
	ID      TicketID `json:"id"`
	Queue   string   `json:"queue"`
	Members []Member `json:"members"` // the one who asked comes first
	Order   *Order   `json:"order,omitzero"`

	// LatencyMS has the longest of its members' round trips, to each region that all of them reach.
	LatencyMS control.Latencies `json:"latency_ms,omitempty"`
	Region    string            `json:"region,omitzero"` // the one that its player chose by hand
	// Waited is how long it waited in other regions, and TurnedAway are those that were closed, full or down.
	Waited     time.Duration `json:"-"`
	TurnedAway []string      `json:"-"`
}

// Players returns the ids of the ticket's members.
func (t Ticket) Players() []string {
	ids := make([]string, len(t.Members))
	for i, m := range t.Members {
		ids[i] = m.ID
	}
	return ids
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
	Setup   *control.Setup  `json:"setup,omitzero"`   // what they chose, as the host of a private room
	Away    bool            `json:"-"`                // from their party: they have no connection
	Playing bool            `json:"-"`                // by their party's record, they have a seat in a match

	LatencyMS control.Latencies `json:"latency_ms,omitempty"` // only in a party; a ticket has its own
}

// Settings returns a member's Data and then their Granted, as a game takes them. One
// token serves every game and every build, so its fields that a game lacks are left out.
func (m Member) Settings(game sim.Schema) [2]any {
	var data any
	var granted map[string]any
	_ = json.Unmarshal(m.Data, &data) // An empty text leaves nil.
	_ = json.Unmarshal(m.Granted, &granted)
	maps.DeleteFunc(granted, func(name string, _ any) bool { return game.Check(map[string]any{name: nil}) != nil })
	return [2]any{data, granted}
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

// IsRematch reports whether the ticket asks to play an earlier match again.
func (t Terms) IsRematch() bool { return t.Group != "" && !t.Private() }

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
	size, _ := strconv.Atoi(parts[1])
	expect, _ := strconv.Atoi(parts[3])
	return Terms{Size: max(size, 1), Skill: skill, Group: rest, Expect: expect}
}

// A Holding is what a player has: a ticket, a seat, or neither.
type Holding struct {
	Ticket TicketID
	Queue  string // the ticket's
	Room   string
	Seat   int
	// SeatTicket is the ticket that the seat was given for. It is empty if that was not recorded.
	SeatTicket TicketID
	Asker      string // the connection that the ticket or the seat is for
}

// An Asker is a connection that wants a match for its player.
type Asker struct {
	ID  string
	New bool // the player has just asked, so it takes over from any that asked before
	// At is when they asked, by the caller's clock. A request that is slow to reach Redis must not
	// take over from a later one. Zero means that the order does not matter.
	At time.Time
}

// Why a ticket is not in its queue.
var (
	ErrCancelled = errors.New("the ticket has been cancelled")
	ErrReplaced  = errors.New("another connection has asked since")
)

// A BusyError names a member of a party who cannot be queued with it.
type BusyError struct{ control.Player }

func (e BusyError) Error() string { return e.Name + " is in another match or queue" }

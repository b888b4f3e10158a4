package cluster

import (
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Transfer is what a player takes along to another region. Their client carries it in a signed
// token, so a move needs no path between the regions and no records store.
type Transfer struct {
	// These describe their ticket, if they were the one who asked for it.
	Queue      string        `json:"queue,omitzero"`
	Waited     time.Duration `json:"waited_ns,omitzero"`
	TurnedAway []string      `json:"turned_away,omitempty"` // as in [Ticket]

	Party *PartyPlace `json:"party,omitzero"`
}

// A PartyMove says that a party has left for another region.
type PartyMove struct {
	Region string                 `json:"region"`
	Reason control.RedirectReason `json:"reason"`
	Expect int                    `json:"expect"` // the members who were connected
}

// A PartyPlace is one member's share of a party that is moving. The party is put together again
// from the places of those who arrive.
type PartyPlace struct {
	PartyMove
	Number  int    `json:"number"` // of the party's moves, this one included
	Code    string `json:"code"`
	Queue   string `json:"queue,omitzero"` // a private room's
	MaxSize int    `json:"max_size"`
	Order   int    `json:"order"` // The member with the lowest leads.
	Member  Member `json:"member"`
}

package cluster

import (
	"time"

	"github.com/tickyard/tickyard/internal/cluster/queue"
)

// ClaimLease is how long a matchmaker has a match to itself before another
// may carry on with it.
const ClaimLease = 2 * time.Second

// A Match is who plays what. It is all that a pod needs to start a room.
type Match struct {
	ID    string      `json:"id"` // the room's, unless it is Late
	Room  string      `json:"room"`
	Late  bool        `json:"late,omitzero"` // its players join a room that is running
	Queue queue.Queue `json:"queue"`         // as it was when the match formed
	Seed  uint64      `json:"seed,string"`
	Seats []MatchSeat `json:"seats"` // of its people
	// Retried says that the match was placed a second time. Its first pod may have played it
	// already, if Redis has lost the writes that would show it.
	Retried bool `json:"retried,omitzero"`
	// Arranged says that a studio's backend named the players, who did not queue.
	Arranged bool `json:"arranged,omitzero"`
}

// A MatchSeat is a seat that has been found for a player.
type MatchSeat struct {
	Seat   int      `json:"seat"`
	Ticket TicketID `json:"ticket"`
	Member
}

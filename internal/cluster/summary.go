package cluster

import "github.com/tickyard/tickyard/internal/protocol/control"

// A RoomSummary is what an operator sees of a running room. It is saved with each
// checkpoint, so that looking costs the pods nothing, and works when one is lost.
type RoomSummary struct {
	Tick   int           `json:"tick"`
	AgeMS  int64         `json:"age_ms"`
	Bots   int           `json:"bots,omitzero"`
	People []SeatSummary `json:"people"`
}

// A SeatSummary is a person in a seat, and how their link did in the last second.
type SeatSummary struct {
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
	RoomSummary
}

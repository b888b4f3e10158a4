package cluster

import (
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// RegionLease is how long a region counts as running after it last published its status.
const RegionLease = 5 * time.Second

// A RegionStatus is what a region tells the others about itself, through the records store.
type RegionStatus struct {
	Name string `json:"name"`
	// Cluster is a random id that is kept in the region's own Redis. It tells apart two clusters
	// that were given one name.
	Cluster string `json:"cluster"`
	// Proof is a token that shows which secret the region has.
	Proof  string       `json:"proof"`
	Closed bool         `json:"closed,omitzero"`
	Load   RegionLoad   `json:"load"`
	Queues []QueueState `json:"queues"` // without those that are paused

	Age time.Duration `json:"-"` // since it was published
}

// Live reports whether the region's lease still held when its status was read.
func (s RegionStatus) Live() bool { return s.Age < RegionLease }

// Queue returns the state of one of the region's queues, and whether it has that queue.
func (s RegionStatus) Queue(name string) (QueueState, bool) {
	if i := slices.IndexFunc(s.Queues, func(q QueueState) bool { return q.Name == name }); i >= 0 {
		return s.Queues[i], true
	}
	return QueueState{}, false
}

// A RegionLoad sums up a region's live pods and its queues.
type RegionLoad struct {
	Pods      int `json:"pods"`
	Seats     int `json:"seats"` // of the pods that take rooms
	UsedSeats int `json:"used_seats"`
	Rooms     int `json:"rooms"`
	Players   int `json:"players"` // people in matches
	Waiting   int `json:"waiting"` // people in queues
}

// A QueueState is what other regions need to know to send tickets to a queue.
type QueueState struct {
	Name     string `json:"name"`
	HasSeats bool   `json:"has_seats"` // Some pod has space for another of its rooms.
	// Tickets are the oldest of those that are open to any match, and Openings are some running
	// matches that take more people.
	Tickets  []WaitingTicket `json:"tickets,omitempty"`
	Openings []OpenMatch     `json:"openings,omitempty"`
}

// A WaitingTicket is a ticket as other regions see it.
type WaitingTicket struct {
	ID TicketID `json:"id"`
	// Owner is a hash of the id of the player who asked. Unlike ID, it stays the same in another region.
	Owner     string            `json:"owner"`
	Waited    time.Duration     `json:"waited_ns"`
	LatencyMS control.Latencies `json:"latency_ms,omitempty"`
}

// An OpenMatch is a running match that takes more people.
type OpenMatch struct {
	Free   []int `json:"free"`   // seats, by team
	Allows int   `json:"allows"` // people in all
}

// MeetingLease is how long the tickets of a [Meeting] have to gather. Until then they can be in
// no other, so two tickets never set out for each other's regions.
const MeetingLease = 15 * time.Second

// A Meeting is some tickets of several regions that can make a match in one of them.
type Meeting struct {
	Queue   string
	Region  string
	Tickets []WaitingTicket
}

// An Outlook is what a region's gateways know of the other regions. A matchmaker copies it to
// the region's own Redis, so that no gateway has to wait for the records store.
type Outlook struct {
	// Others are the other regions that run and are not closed. Unknown is set, and there are
	// none, while the records store cannot be read.
	Others  []OpenRegion `json:"others,omitempty"`
	Unknown bool         `json:"unknown,omitzero"`
	// Moves has the region that each of some tickets is to go to.
	Moves map[TicketID]string `json:"moves,omitempty"`
}

// An OpenRegion is a region that takes new matches.
type OpenRegion struct {
	Name   string   `json:"name"`
	Queues []string `json:"queues"` // those that have seats
}

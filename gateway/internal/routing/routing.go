// Package routing decides in which region a ticket plays. It does no I/O.
package routing

import (
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// fullAfter is how long a queue must have been without seats for its region to count as full.
	// A deploy or a crash takes the free seats for less than that.
	fullAfter = 3 * time.Second
	// minGainMS is how much nearer a region must be to be worth a move. Less could be noise.
	minGainMS = 5
)

// A Map is the regions as one gateway sees them.
type Map struct {
	Here    string
	Regions []queue.Region // none in a single cluster
	Closed  bool
	Down    bool // This region has lost its Redis or its matchmakers.
	Outlook cluster.Outlook
}

// IsOpen reports whether a region takes new matches. Another region is taken to, while nothing is
// known of it.
func (m Map) IsOpen(region string) bool {
	if region == m.Here {
		return !m.Closed && !m.Down
	}
	return m.Outlook.Unknown || slices.ContainsFunc(m.Outlook.Others, func(r cluster.OpenRegion) bool { return r.Name == region })
}

func (m Map) hasSeats(region, queue string) bool {
	return m.Outlook.Unknown || slices.ContainsFunc(m.Outlook.Others, func(r cluster.OpenRegion) bool {
		return r.Name == region && slices.Contains(r.Queues, queue)
	})
}

// Other returns the listed region of a name, and whether there is one other than this gateway's.
func (m Map) Other(name string) (queue.Region, bool) {
	region, listed := queue.Config{Regions: m.Regions}.Region(name)
	return region, listed && name != m.Here
}

// FirstOpen returns the first other region that is open, and whether there is one.
func (m Map) FirstOpen() (queue.Region, bool) {
	for _, region := range m.Regions {
		if region.Name != m.Here && m.IsOpen(region.Name) {
			return region, true
		}
	}
	return queue.Region{}, false
}

// A Stage is how far a ticket has come.
type Stage int

// The stages.
const (
	Asked   Stage = iota // Its player has just asked for a match.
	Arrived              // Another region has just sent it here.
	Waiting              // It is in this region's queue.
)

// A Question asks where a ticket is to play.
type Question struct {
	Ticket  cluster.Ticket
	Stage   Stage
	Limit   time.Duration // the queue's latency_limit
	Starved time.Duration // how long the queue has been without seats here
}

// A Route sends a ticket to another region. The zero value keeps it here.
type Route struct {
	Region string
	Reason control.RedirectReason
}

// Route answers a question. A ticket stays if it has nowhere to go, even in a closed region.
func (m Map) Route(q Question) Route {
	t := q.Ticket
	if t.ID.Terms().IsRematch() {
		return Route{} // Only this region knows who finished the match that is to be played again.
	}
	others := m.candidates(q)
	withSeats := filter(others, func(region string) bool { return m.hasSeats(region, t.Queue) })
	switch {
	case m.Down:
		return best(t, control.FromDown, withSeats, others)
	case m.Closed:
		return best(t, control.FromClosed, withSeats, others)
	case q.Starved >= fullAfter:
		withinLimit := func(region string) bool { return time.Duration(t.LatencyMS[region])*time.Millisecond <= q.Limit }
		return best(t, control.FromFull, filter(withSeats, withinLimit))
	case q.Stage == Waiting && slices.Contains(others, m.Outlook.Moves[t.ID]):
		return Route{m.Outlook.Moves[t.ID], control.ToOtherPlayers}
	case q.Stage == Asked && t.Region != m.Here:
		return best(t, control.ToBestRegion, filter(withSeats, func(region string) bool { return m.isBetter(t, region) }))
	}
	return Route{}
}

// candidates returns the other open regions that all of a ticket's players can reach.
func (m Map) candidates(q Question) (regions []string) {
	// The outlook takes a few seconds to show why a region has just turned the ticket away.
	mayReturn := q.Stage == Waiting && !m.Outlook.Unknown
	for _, region := range m.Regions {
		_, measured := q.Ticket.LatencyMS[region.Name]
		turnedAway := slices.Contains(q.Ticket.TurnedAway, region.Name) && !mayReturn
		if measured && region.Name != m.Here && m.IsOpen(region.Name) && !turnedAway {
			regions = append(regions, region.Name)
		}
	}
	return regions
}

// isBetter reports whether a ticket's players would rather play in a region than here.
func (m Map) isBetter(t cluster.Ticket, region string) bool {
	here, measured := t.LatencyMS[m.Here]
	return region == t.Region || (measured && t.LatencyMS[region]+minGainMS <= here)
}

// best returns the route to a region of the first list that has any: the one that the player
// chose, or else the nearest.
func best(t cluster.Ticket, reason control.RedirectReason, lists ...[]string) Route {
	for _, regions := range lists {
		if slices.Contains(regions, t.Region) {
			return Route{t.Region, reason}
		}
		if len(regions) > 0 {
			return Route{slices.MinFunc(regions, func(a, b string) int { return t.LatencyMS[a] - t.LatencyMS[b] }), reason}
		}
	}
	return Route{}
}

func filter(regions []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(regions), func(region string) bool { return !keep(region) })
}

package client

import (
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
)

// A Region is one of a game's clusters, as the client last measured it.
type Region struct {
	Name, URL string
	Latency   time.Duration // This is the round trip, or 0 if the region has not answered.
	Open      bool          // It has answered that it takes new matches.
}

// A RegionReason says why the client has come to a region. A later release may add others.
type RegionReason string

// The reasons for a move that the client decides on.
const (
	RegionNearest  = RegionReason(gatewayclient.Nearest)
	RegionChosen   = RegionReason(gatewayclient.Chosen)   // The player chose it by hand.
	RegionResumed  = RegionReason(gatewayclient.Resumed)  // The player already had a seat or a party there.
	RegionParty    = RegionReason(gatewayclient.ForParty) // It has the party that the player joined.
	RegionWatch    = RegionReason(gatewayclient.ToWatch)  // It has the match that the player asked to watch.
	RegionReturned = RegionReason(gatewayclient.Returned) // The region that the client set out for did not take it.
	RegionLost     = RegionReason(gatewayclient.Lost)     // The last region stopped answering.
)

// The reasons for a move that a gateway asks for.
const (
	RegionBest    = RegionReason(control.ToBestRegion)   // It is the player's choice, or the nearest to them or their party.
	RegionPlayers = RegionReason(control.ToOtherPlayers) // The player can be matched there.
	RegionClosed  = RegionReason(control.FromClosed)     // An operator has closed the last region.
	RegionFull    = RegionReason(control.FromFull)       // The last region had no seats for the match.
	RegionDown    = RegionReason(control.FromDown)       // The last region could not make matches.
)

// Region returns the name of the region that the client is in, or "" if the game has none.
func (c *Client) Region() string { return c.inner.Region() }

// Regions returns the game's regions. A far one may get its latency a moment after [Dial] returns.
func (c *Client) Regions() []Region {
	var regions []Region
	for _, r := range c.inner.Regions() {
		regions = append(regions, Region(r))
	}
	return regions
}

// SetRegion chooses a region by its name, or with "" leaves the choice to the client again. It does
// not wait for the move. A player in a match or a party moves with their next ticket.
func (c *Client) SetRegion(name string) error { return c.inner.SetRegion(name) }

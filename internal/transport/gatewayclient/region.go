package gatewayclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// ErrUnknownRegion is wrapped by the error for a name that is not in the game's list of regions.
var ErrUnknownRegion = errors.New("there is no such region")

// A Region is one of a game's clusters, as the client last measured it.
type Region struct {
	Name, URL string
	Latency   time.Duration // It is 0 if the region has not answered.
	Open      bool          // It has answered that it takes new matches.
}

// NearestFirst returns the open regions of a list, by their latency.
func NearestFirst(regions []Region) []Region {
	open := slices.DeleteFunc(slices.Clone(regions), func(r Region) bool { return !r.Open })
	slices.SortStableFunc(open, func(a, b Region) int { return cmp.Compare(a.Latency, b.Latency) })
	return open
}

// A Measurement is a game's regions as one client found them. A cluster with no regions has none.
type Measurement struct{ Regions []Region }

// A Reason says why the client is in a region. It is one of these, or the reason in a gateway's redirect.
type Reason string

// The reasons that the client has of its own.
const (
	Nearest  Reason = "nearest"
	Chosen   Reason = "chosen"   // The player chose it by hand.
	Resumed  Reason = "resumed"  // The player already had a seat or a party there.
	ForParty Reason = "party"    // It has the party that the player joined.
	ToWatch  Reason = "watch"    // It has the match that the player asked to watch.
	Returned Reason = "returned" // The region that the client set out for did not take it.
	Lost     Reason = "lost"     // The region that the client was in stopped answering.
)

// Region returns the name of the region that last welcomed the client, or "" if the game has none.
func (c *Client) Region() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.route.home.region
}

// Regions returns the game's regions as they have been measured so far.
func (c *Client) Regions() []Region {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.meter.regions)
}

// Measurement waits until the first measurement is complete or ctx ends, and returns the latest.
func (c *Client) Measurement(ctx context.Context) *Measurement {
	if c.Region() != "" {
		c.meter.finished.await(ctx)
	}
	return &Measurement{c.Regions()}
}

// SetRegion chooses a region by hand, or with "" leaves the choice to the client again. A player
// with nothing to lose moves at once. Any other is moved by the gateway, when it gets their ticket.
func (c *Client) SetRegion(name string) error {
	c.mu.Lock()
	defer c.unlock()
	if err := c.checkRegionName(name); err != nil {
		return err
	}
	c.route.chosen = name
	if c.lobby.waiter != nil || c.lobby.assigned != nil || c.match != nil || c.party != nil {
		c.lobby.sendTicket()
		return nil
	}
	if to, reason, ok := c.preferredRegion(); ok && to.region != c.route.target().region {
		c.route.begin(&move{to: to, reason: reason, tentative: true})
	}
	return nil
}

func (c *Client) checkRegionName(name string) error {
	if name == "" || c.meter.region(name) != nil {
		return nil
	}
	var names []string
	for _, r := range c.meter.regions {
		names = append(names, r.Name)
	}
	return fmt.Errorf("%w as %.40q; the gateway lists %s", ErrUnknownRegion, name, cmp.Or(strings.Join(names, ", "), "none"))
}

// preferredRegion returns the region that the player chose, or else the nearest, if there is either.
func (c *Client) preferredRegion() (to gateway, reason Reason, ok bool) {
	name, reason := c.route.chosen, Chosen
	if name == "" {
		name, reason = c.meter.nearest(), Nearest
	}
	to, ok = c.meter.gateway(name)
	return to, reason, ok
}

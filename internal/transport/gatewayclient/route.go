package gatewayclient

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// maxHops is how many wrong_region errors one request follows. It is also how many moves in a row
// are made without a wait, so that two regions that disagree cannot keep a client spinning.
const maxHops = 5

// A move is a change of region that has yet to be welcomed.
type move struct {
	to     gateway
	reason Reason
	// tentative says that the client goes back if its first attempt fails. Otherwise it keeps trying.
	tentative bool
	failed    bool

	// A move that follows a referral is connected already. Its caller waits on arrived.
	socket  *socket
	arrived chan bool
}

// A route says which region the client connects to. The client's mutex guards it.
type route struct {
	client *Client
	home   gateway // It gave the last welcome.
	move   *move   // It is nil unless the client is leaving home.
	chosen string  // This is the region that the player chose by hand, if any.
	// transfer is the token of the last redirect, until a welcome comes.
	transfer string
	// hops counts the moves since a connection last lasted for stableAfter.
	hops int
	// interrupt ends the attempt to connect that is under way, or the wait for it. It may be nil.
	interrupt context.CancelFunc
}

// target returns where the next connection goes.
func (r *route) target() gateway {
	if r.move != nil {
		return r.move.to
	}
	// The first URL may be a name that leads to any region, so a region's own is better.
	if listed := r.client.meter.region(r.home.region); listed != nil && listed.Latency > 0 {
		if own, ok := r.client.meter.gateway(listed.Name); ok {
			return own
		}
	}
	return r.home
}

// begin drops the connection, and has the next one go to another region.
func (r *route) begin(m *move) {
	c := r.client
	r.endMove(false)
	r.move = m
	r.hops++
	if m.socket != nil && c.party != nil {
		c.socket.closeAfter(control.Message{Type: control.PartyLeave})
	} else {
		c.socket.close()
	}
	if r.interrupt != nil {
		r.interrupt()
	}
	c.heardAt, c.brokenAt = time.Now(), time.Now() // The new region has not been silent yet.
	c.lobby.leavingRegion()
}

func (r *route) endMove(arrived bool) {
	if r.move != nil && r.move.arrived != nil {
		r.move.arrived <- arrived
	}
	r.move = nil
}

// isUrgent reports whether the next attempt is made without a wait.
func (r *route) isUrgent() bool { return r.move != nil && !r.move.failed && r.hops <= maxHops }

// redirected obeys a gateway's redirect, unless that would take the player out of their match.
func (r *route) redirected(m control.Message) {
	c := r.client
	if c.lobby.isPlaying() {
		return
	}
	to, err := c.config.gateway(m.Region, m.URL)
	if err != nil {
		c.meter.forget(m.Region)
		to = r.home // The ticket has been withdrawn, and a new connection sends it again.
	}
	r.transfer = m.Transfer
	r.begin(&move{to: to, reason: Reason(m.Reason), tentative: err == nil})
}

// failed is told that an attempt to connect has failed. It reports whether that settles the matter,
// so that a refusal does not stop the client: the move has been replaced, or the client turns back.
func (r *route) failed(m *move) (handled bool) {
	switch {
	case m != r.move:
		return true
	case m == nil:
		return false
	case m.tentative:
		r.client.meter.forget(m.to.region)
		r.begin(&move{to: r.home, reason: Returned})
		return true
	}
	m.failed = true
	return false
}

// welcomed is told of a new socket, and of the move that led to it, which is nil for a reconnection.
func (r *route) welcomed(s *socket, m *move) {
	c := r.client
	before, reason := r.home.region, Nearest
	if m != nil {
		r.home, reason = m.to, m.reason
	}
	r.home.region = s.welcome.Region
	if r.move == nil || r.move == m {
		r.transfer = ""
		r.endMove(true)
	} else {
		s.close() // Another move began just as this one arrived.
	}
	region := r.home.region
	if c.config.OnRegion != nil && region != "" && (region != before || reason == Returned) {
		c.notify(func() { c.config.OnRegion(region, reason) })
	}
}

// refreshLatencies measures the regions again in the background, if the game has any and that is due.
func (r *route) refreshLatencies() {
	if r.home.region != "" {
		r.client.meter.refresh(r.target())
	}
}

// annotate adds to a request what a gateway needs in order to choose the player's region.
func (r *route) annotate(request control.Message) control.Message {
	r.refreshLatencies()
	request.LatencyMS = r.client.meter.latencies()
	// A gateway would send the player to their chosen region even if they cannot reach it.
	if request.Type == control.Queue && (request.LatencyMS[r.chosen] > 0 || r.chosen == r.home.region) {
		request.Region = r.chosen
	}
	return request
}

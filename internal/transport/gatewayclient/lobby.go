package gatewayclient

import (
	"context"
	"fmt"
	"time"

	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	firstQueueWait   = 500 * time.Millisecond
	longestQueueWait = 4 * time.Second
	// maxBusyRetries is how often a party's ticket is sent again after the refusal "busy".
	// Just after a match, the other members hold their seats for a moment longer.
	maxBusyRetries = 2
	// staleSeatFor is how long a welcome may still name a seat that its room has freed.
	staleSeatFor = 5 * time.Second
	// While regions are being measured, a ticket is checked this often for one that it lacks.
	amendEvery = time.Second
)

var (
	errBusy    = control.Problemf(control.Busy, "the client is already queued or in a match")
	errNoParty = control.Problemf(control.NoParty, "the player is in no party")
)

// A waiterKind says where a waiter's seat is to come from.
type waiterKind int

const (
	ownTicket     waiterKind = iota // The player queues.
	leadersTicket                   // The leader of the player's party queues.
	noTicket                        // Somebody else arranges the match.
	spectator                       // The player has been given a place to watch from.
)

// A waiter is a call of Play, Follow, AwaitMatch or Watch that has no seat yet.
type waiter struct {
	kind    waiterKind
	options MatchOptions
	place   *control.Assignment // Only a spectator has one.

	// Only a waiter with its own ticket uses these.
	request     control.Message
	refusals    backoff
	busyRetries int
	referrals   int       // This counts the wrong_region errors that it has followed.
	sends       int       // This counts how often the request has been sent.
	resendAt    time.Time // It is zero unless the request is to be sent again.
	// unavailableSince is when the region began to refuse the request as unavailable, or zero.
	unavailableSince time.Time

	// Either match or err is set when done is closed.
	done  chan struct{}
	match *Match
	err   error
}

func newWaiter(kind waiterKind, request control.Message, o MatchOptions) *waiter {
	return &waiter{kind: kind, request: request, options: o, done: make(chan struct{})}
}

// The lobby is the client between matches: it pairs the seats that the gateway
// assigns with the call that is waiting for one. The client's mutex guards it.
type lobby struct {
	client *Client
	waiter *waiter
	// assigned is a seat that the player holds, and that no waiter has taken yet.
	assigned *control.Assignment
	// cancelledAt is when a cancel was sent. It is zero once that has been answered.
	cancelledAt time.Time

	// A welcome may name a seat that the client should not go back to by itself: that in
	// finishedRoom, for a moment after finishedAt, and that in lostRoom, which ended in an error.
	finishedRoom string
	finishedAt   time.Time
	lostRoom     string
}

// checkIdle returns an error if the client cannot begin to wait for a seat.
func (l *lobby) checkIdle() error {
	c := l.client
	switch {
	case c.ctx.Err() != nil:
		return context.Cause(c.ctx)
	case l.waiter != nil, c.match != nil && c.match.seat.inPlay():
		return errBusy
	}
	return nil
}

// watchingOn reports whether the player has a seat that the rules have finished. They give that up
// when they wait for another.
func (l *lobby) watchingOn() bool {
	return l.client.match != nil && l.client.match.seat.earlyResult != nil
}

// isPlaying reports whether the player is in a match that they would lose by leaving the region.
func (l *lobby) isPlaying() bool {
	m := l.client.match
	return m != nil && m.seat.inPlay() && !m.Watching() && !l.watchingOn()
}

// isSeated is like isPlaying, and also counts a seat that the player has yet to take.
func (l *lobby) isSeated() bool { return l.isPlaying() || l.assigned != nil }

func (l *lobby) begin(w *waiter) error {
	c := l.client
	takesAssigned := l.assigned != nil && (w.kind == noTicket || (w.kind == leadersTicket && c.party != nil))
	if takesAssigned && l.waiter == nil && c.match != nil && c.match.Watching() {
		c.match.seat.release(Outcome{Err: control.Problemf(control.SeatLeft, "you stopped watching to take your own seat")})
	}
	if l.waiter == nil && l.watchingOn() && w.kind != spectator {
		c.match.seat.leave(time.Now())
	}
	if err := l.checkIdle(); err != nil {
		return err
	}
	switch {
	case w.kind == leadersTicket && c.party == nil:
		return errNoParty
	case w.kind == spectator && w.place == nil:
		return errNoAnswer
	case w.kind == ownTicket:
		// The seat may be long gone. If it is not, the gateway answers the ticket with it.
		l.assigned = nil
		w.refusals = backoff{first: firstQueueWait, longest: longestQueueWait, random: c.config.Random}
	}
	l.waiter = w
	l.proceed()
	return nil
}

// proceed gives the waiter the seat that is there for it, or else sends its ticket. It does
// neither while the client still has a seat, such as one that it is leaving.
func (l *lobby) proceed() {
	w := l.waiter
	switch {
	case w == nil || l.client.match != nil:
	case w.kind == spectator:
		l.startMatch(*w.place)
	case l.assigned != nil:
		a := *l.assigned
		l.assigned = nil
		l.startMatch(a)
	default:
		l.sendTicket()
	}
}

// sendTicket sends the waiter's ticket with the latest latencies, if there is one to send.
// A ticket that is waiting already keeps its place.
func (l *lobby) sendTicket() {
	c, w := l.client, l.waiter
	if w == nil || w.kind != ownTicket || c.match != nil || c.usableSocket() == nil {
		return
	}
	request := c.route.annotate(w.request)
	c.socket.send(request)
	w.sends++
	l.resendAfter(resendAfter)
	l.amendLater(w, request.LatencyMS)
}

// amendLater has a ticket sent again if a region that it lacks answers. A ticket does not wait for
// the far regions, but may have to be matched in one of them.
func (l *lobby) amendLater(w *waiter, sent control.Latencies) {
	c, sends := l.client, w.sends
	if !c.meter.measuring {
		return
	}
	c.after(amendEvery, func() {
		if l.waiter != w || w.sends != sends {
			return
		}
		for region := range c.meter.latencies() {
			if sent[region] == 0 {
				l.sendTicket()
				return
			}
		}
		l.amendLater(w, sent)
	})
}

// resendAfter has the waiter's ticket sent again, in place of any earlier plan to.
func (l *lobby) resendAfter(delay time.Duration) {
	w := l.waiter
	at := time.Now().Add(delay)
	w.resendAt = at
	l.client.after(delay, func() {
		if l.waiter == w && w.resendAt.Equal(at) {
			l.proceed()
		}
	})
}

// finish wakes the waiter.
func (l *lobby) finish(m *Match, err error) {
	l.waiter.match, l.waiter.err = m, err
	close(l.waiter.done)
	l.waiter = nil
}

// withdraw ends a wait that its caller has given up, unless it has just ended anyway.
func (l *lobby) withdraw(w *waiter, why error) {
	if l.waiter != w {
		return
	}
	l.finish(nil, why)
	s := l.client.socket
	if s == nil || w.kind == noTicket || w.kind == spectator {
		return
	}
	s.send(control.Message{Type: control.Cancel})
	at := time.Now()
	l.cancelledAt = at
	l.client.after(resendAfter, func() {
		if l.cancelledAt.Equal(at) {
			s.close() // The gateway withdraws the ticket of a connection that closes.
		}
	})
}

func (l *lobby) handle(m control.Message) {
	switch {
	case m.Type == control.Assigned && m.Assignment != nil && !m.Assignment.Watching:
		l.assign(*m.Assignment)
	case m.Type == control.Cancelled && m.Code == "":
		l.cancelledAt = time.Time{}
	case l.waiter != nil:
		l.handleTicketNews(l.waiter, m)
	}
}

func (l *lobby) handleTicketNews(w *waiter, m control.Message) {
	switch {
	case m.Type == control.Queued:
		w.resendAt, w.unavailableSince = time.Time{}, time.Time{}
		w.refusals.reset()
		if w.options.OnQueued != nil {
			l.client.notify(func() { w.options.OnQueued(m.Waiting, time.Duration(m.EstimateMS)*time.Millisecond) })
		}
	case m.Type == control.Cancelled && w.kind == ownTicket:
		l.finish(nil, &m.Problem)
	case m.Type != control.Failed || m.About != control.Queue || w.kind == spectator:
	case w.kind == ownTicket && isTemporary(m.Code):
		if m.Code == control.Unavailable && w.unavailableSince.IsZero() {
			w.unavailableSince = time.Now()
		}
		l.resendAfter(w.refusals.next())
	case w.kind == ownTicket && m.Code == control.WrongRegion && w.referrals < maxHops && l.client.party == nil:
		w.referrals++
		w.request.Redirected = true
		m.Reason = control.FromClosed
		l.client.route.redirected(m)
	case w.kind == ownTicket && m.Code == control.Busy && w.busyRetries < maxBusyRetries:
		w.busyRetries++
		l.resendAfter(w.refusals.next())
	default:
		l.finish(nil, &m.Problem)
	}
}

// assign takes the news that the player holds a seat.
func (l *lobby) assign(a control.Assignment) {
	c := l.client
	cancelledTooLate := !l.cancelledAt.IsZero() && !a.Arranged
	l.cancelledAt = time.Time{}
	switch {
	case c.match != nil && !c.match.Watching() && c.match.Room() == a.Room && (!l.watchingOn() || c.match.Seat() == a.Seat):
	case l.waiter != nil && l.waiter.kind != spectator:
		l.assigned = &a
		l.proceed()
	case cancelledTooLate && c.party == nil:
		l.decline(a)
	default:
		isNews := l.assigned == nil || l.assigned.Room != a.Room
		l.assigned = &a
		if isNews && c.config.OnAssigned != nil {
			c.notify(func() { c.config.OnAssigned(a) })
		}
	}
}

// connected is given the seat that a welcome names, or nil.
func (l *lobby) connected(held *control.Assignment) {
	if held == nil || held.Room == l.lostRoom || (held.Room == l.finishedRoom && time.Since(l.finishedAt) < staleSeatFor) {
		l.assigned = nil
		l.proceed()
		return
	}
	l.assign(*held)
}

func (l *lobby) disconnected() { l.cancelledAt = time.Time{} }

// leavingRegion lets go of what cannot come along to another region.
func (l *lobby) leavingRegion() {
	l.assigned = nil
	if w := l.waiter; w != nil {
		w.unavailableSince = time.Time{}
		w.refusals.reset()
	}
	if m := l.client.match; m != nil {
		m.seat.release(Outcome{Err: control.Problemf(control.SeatLeft, "you left the match for another region")})
	}
}

// regionLost ends the match with an error. A rematch cannot be had elsewhere, so any match will do.
func (l *lobby) regionLost(why error) {
	if l.waiter != nil {
		l.waiter.request.Rematch = ""
	}
	if m := l.client.match; m != nil && m.seat.inPlay() {
		m.seat.release(Outcome{Err: why})
	}
}

func (l *lobby) partyEnded() {
	if l.waiter != nil && l.waiter.kind == leadersTicket {
		l.finish(nil, errNoParty)
	}
}

// released is told that the client's match no longer has its seat.
func (l *lobby) released(m *Match) {
	l.client.match = nil
	switch {
	case m.Watching():
	case m.outcome.Result != nil || CodeOf(m.outcome.Err) == control.SeatLeft:
		l.finishedRoom, l.finishedAt = m.Room(), time.Now()
	default:
		l.lostRoom = m.Room()
	}
	l.proceed()
}

// startMatch gives the waiter a match, or gives the seat back if the client cannot play it.
func (l *lobby) startMatch(a control.Assignment) {
	c, options := l.client, l.waiter.options
	if c.ctx.Err() != nil {
		l.finish(nil, context.Cause(c.ctx))
		return
	}
	g, err := l.gameOf(a)
	if err == nil && options.Bot && !g.HasBot {
		err = fmt.Errorf("%s has no Bot", g.Name)
	}
	if err != nil {
		l.finish(nil, err)
		l.decline(a)
		return
	}
	c.match = startMatch(c, g, a, options)
	l.finish(c.match, nil)
}

func (l *lobby) gameOf(a control.Assignment) (*sim.Game, error) {
	err := fmt.Errorf("the match is of %s, which is not among the client's games", a.Game)
	for _, known := range l.client.config.Games {
		g := (*sim.Handle)(known).Game()
		if g.Name != a.Game {
			continue
		}
		if g.Build == a.Build && (a.Watching || (a.Seat >= 0 && a.Seat < g.Seats)) {
			return g, nil
		}
		err = control.Problemf(control.WrongBuild, "the match runs build %s of %s, and the client has build %s", a.Build, a.Game, g.Build)
	}
	return nil, err
}

// decline gives a seat back, so that the other players do not wait for it to be taken.
func (l *lobby) decline(a control.Assignment) {
	if !a.Watching {
		l.client.socket.send(control.Message{Type: control.Join, Token: a.Token, Build: a.Build, Session: "declined"})
		l.client.socket.send(control.Message{Type: control.Leave})
	}
}

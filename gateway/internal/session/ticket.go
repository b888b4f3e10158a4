package session

import (
	"slices"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A ticketState says how a player is waiting for a match.
type ticketState int

const (
	idle      ticketState = iota
	queued                // They asked through this session, which renews their ticket.
	following             // They are on a ticket of their party's leader.
)

func (l *lobby) draft() {
	wasChosen := l.state == queued && l.ticket.Region != ""
	l.start(queueing, Draft{Request: l.serving, Party: l.party, LastRoom: l.lastRoom, Transfer: l.transfer, WasChosen: wasChosen})
}

// drafted goes on with a request for a match. One that is refused here leaves any earlier
// ticket as it was.
func (l *lobby) drafted(e Drafted) {
	if e.Problem == nil || e.Problem.Code != control.Unavailable {
		l.transfer = cluster.Transfer{}
	}
	if e.Problem != nil {
		l.out.refuse(l.serving, e.Problem)
		return
	}
	if l.closing {
		return
	}
	l.stopWaiting()
	l.ticket = e.Ticket
	if e.Route.Region != "" {
		l.start(queueing, Relocate{Route: e.Route, Ticket: l.ticket, Party: l.party, Asked: true})
		return
	}
	l.start(queueing, Enqueue{Ticket: l.ticket, Asked: true})
}

// refresh brings the client up to date with its party, its ticket and its seat.
func (l *lobby) refresh() {
	switch {
	case !l.needsRefresh():
	case l.party.Code != "":
		l.start(refreshing, ReadParty{Waiting: l.state != idle})
	default:
		l.refreshTicket()
	}
}

func (l *lobby) refreshTicket() {
	if l.state == queued {
		l.start(refreshing, Recheck{Ticket: l.ticket, Party: l.party})
	} else {
		l.start(refreshing, ReadHolding{KnownRoom: l.knownRoom})
	}
}

func (l *lobby) rechecked(e Rechecked) {
	switch {
	case e.Obsolete != nil:
		l.giveUp(*e.Obsolete)
	case e.Route.Region != "" && !l.closing:
		l.start(refreshing, Relocate{Route: e.Route, Ticket: l.ticket, Party: l.party})
	default:
		l.renew()
	}
}

// relocated sends the client to another region, or carries on here if that has come to nothing.
func (l *lobby) relocated(t task, e Relocated) {
	const doing = "send you to another region"
	switch {
	case e.Redirect != nil:
		l.stopWaiting()
		l.party = cluster.Party{}
		l.out.send(*e.Redirect)
	case t == queueing && e.Err != nil:
		l.unavailable(doing, e.Err)
	case t == queueing:
		l.start(queueing, Enqueue{Ticket: l.ticket, Asked: true}) // This finds the seat.
	default:
		if e.Err != nil {
			l.out.add(Report{Doing: doing, Err: e.Err})
		}
		if l.state == queued {
			l.renew()
		}
	}
}

func (l *lobby) renew() { l.start(refreshing, Enqueue{Ticket: l.ticket}) }

func (l *lobby) enqueued(t task, e Enqueued) {
	l.ticket.ID = e.Ticket
	switch {
	case e.News.Type == control.Queued:
		l.wait(queued, e.News)
	case e.News.Type == control.Assigned:
		l.assign(e.News)
	case t == refreshing && e.News.Code == control.Unavailable:
		// The next renewal will do, and puts the ticket back if it has expired.
	default:
		if t == queueing && e.News.Type == control.Failed {
			e.News.ID = l.serving.ID
		}
		l.stopWaiting()
		l.out.send(e.News)
		if l.arrangedRoom != "" { // The backend's match has taken the ticket's place.
			l.refresh()
		}
	}
}

// holdingRead tells a player what has become of a ticket that is not their own.
func (l *lobby) holdingRead(e HoldingRead) {
	switch {
	case e.Err != nil:
		return
	case e.News.Type == control.Assigned && !l.expectsSeatIn(e.News.Assignment.Room):
		// Another of the player's connections asked for that seat, and may be playing it.
	case e.News.Type == control.Queued:
		l.wait(following, e.News)
		return
	case e.News.Type == control.Assigned:
		l.assign(e.News)
	case l.state == following:
		l.stopWaiting()
		l.out.send(Cancellation("your party has stopped waiting"))
	}
	l.arrangedRoom = ""
}

// rematchRead tells the client who wants a rematch, if that is news.
func (l *lobby) rematchRead(e RematchRead) {
	if e.Err == nil && !slices.Equal(e.Players, l.rematchAskers) {
		l.rematchAskers = e.Players
		l.out.send(control.Message{Type: control.RematchAsked, Room: e.Room, Players: e.Players})
	}
}

func (l *lobby) expectsSeatIn(room string) bool {
	return l.state != idle || l.party.Code != "" || room == l.arrangedRoom
}

// wait tells the client how its queue stands, if that is news.
func (l *lobby) wait(state ticketState, figures control.Message) {
	told := l.figures
	l.state = state
	l.figures = figures
	if figures.Queue != told.Queue || figures.Waiting != told.Waiting || figures.EstimateMS != told.EstimateMS || figures.Rematch != told.Rematch {
		l.out.send(figures)
	}
}

func (l *lobby) stopWaiting() {
	l.state = idle
	l.ticket = cluster.Ticket{}
	l.figures = control.Message{}
}

func (l *lobby) assign(assigned control.Message) {
	seat := assigned.Assignment
	if seat.Room == l.arrangedRoom {
		seat.Arranged = true
		l.arrangedRoom = ""
		l.unaskedToken = seat.Token
	}
	l.knownRoom = seat.Room
	l.stopWaiting()
	l.out.send(assigned)
}

// declineSession is the session of a join by which the Go client gives a seat back. A leave
// follows it.
const declineSession = "declined"

// isAutomaticDecline reports whether a join comes from a Go client that does not know of
// arranged seats, and so gives back any seat that it is not waiting for. Its program expects
// to find the seat when it next asks for a match, so the seat is kept.
func (l *lobby) isAutomaticDecline(j Join) bool {
	return j.Session == declineSession && j.Token == l.unaskedToken
}

func (l *lobby) cancel() {
	if l.state == idle {
		l.out.send(control.Message{Type: control.Cancelled})
		return
	}
	l.start(cancelling, Withdraw{Own: l.state == queued})
}

// giveUp withdraws the ticket and then sends the client a notice, unless a match has already been found.
func (l *lobby) giveUp(notice control.Message) {
	if l.state != idle {
		l.giveUpNotice = notice
		l.start(givingUp, Withdraw{Own: l.state == queued})
	}
}

func (l *lobby) withdrawn(t task, e Withdrawn) {
	done := e.Err == nil && !e.TooLate
	switch {
	case t == departing: // If that failed, the ticket expires.
	case t == givingUp && done:
		l.stopWaiting()
		l.out.send(l.giveUpNotice)
	case t == givingUp:
		if l.state == queued {
			l.renew() // This finds the seat, if there is one by now.
		}
	case done:
		l.stopWaiting()
		l.out.send(control.Message{Type: control.Cancelled})
	case e.Err != nil:
		l.unavailable("cancel your ticket", e.Err)
	default:
		l.out.refuse(l.serving, control.Problemf(control.AlreadyMatched, "a match has already been found"))
	}
}

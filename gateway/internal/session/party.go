package session

import (
	"reflect"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// PublicParty returns a party as its members see it, or nil for the zero party.
func PublicParty(p cluster.Party) *control.Party {
	if p.Code == "" {
		return nil
	}
	party := &control.Party{Code: p.Code, Queue: p.Queue, Setup: p.Setup()}
	for _, m := range p.Members {
		party.Members = append(party.Members, control.PartyMember{Player: m.Player, Team: m.Team})
	}
	return party
}

// partyRead tells the client of a change to its party, and goes on with the task.
func (l *lobby) partyRead(t task, e PartyRead) {
	if e.Err != nil {
		if t == queueing {
			l.unavailable("queue you", e.Err)
		}
		return
	}
	if e.Party.Moved && !l.closing {
		l.start(t, FollowParty{Code: e.Party.Code})
		return
	}
	if !reflect.DeepEqual(PublicParty(e.Party), PublicParty(l.party)) {
		l.out.send(control.Message{Type: control.InParty, Party: PublicParty(e.Party)})
	}
	l.party = e.Party
	switch {
	case l.closing:
	case t == queueing:
		l.draft()
	default:
		l.refreshTicket()
	}
}

// partyChanged answers a request to make, join or leave a party. A ticket from the party
// before is no longer what the player wants.
func (l *lobby) partyChanged(e PartyChanged) {
	if e.Problem != nil {
		l.out.refuse(l.serving, e.Problem)
		return
	}
	before := l.party
	l.party = e.Party
	l.out.send(control.Message{Type: control.InParty, ID: l.serving.ID, Party: PublicParty(e.Party)})
	if e.Party.Code != before.Code {
		l.giveUp(Cancellation("the party has changed"))
	}
}

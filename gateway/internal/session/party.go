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
		party.Members = append(party.Members, control.PartyMember{Player: m.Player, Team: m.Team, Away: m.Away, Playing: m.Playing})
	}
	return party
}

// ErrNotInParty refuses a request that only a party's member can make.
var ErrNotInParty = control.Problemf(control.NoParty, "you are not in a party or a private room")

// setParty takes the party as it was read. A player hears only what is said after they have come.
func (l *lobby) setParty(p cluster.Party) {
	if p.Code != l.party.Code {
		l.heard = p.Said
	}
	l.party = p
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
	l.setParty(e.Party)
	switch {
	case l.closing:
	case t == queueing:
		l.draft()
	default:
		l.refreshTicket()
	}
}

// partyChanged answers a request about the party. A ticket from the party
// before is no longer what the player wants.
func (l *lobby) partyChanged(e PartyChanged) {
	if e.Problem != nil {
		l.out.refuse(l.serving, e.Problem)
		return
	}
	before := l.party
	l.setParty(e.Party)
	l.out.send(control.Message{Type: control.InParty, ID: l.serving.ID, Party: PublicParty(e.Party), Player: e.Player, Token: e.Token})
	if e.Party.Code != before.Code {
		l.giveUp(Cancellation("the party has changed"))
	}
}

// say serves a chat message for the party, which the driver has moderated.
func (l *lobby) say() {
	request := l.serving
	text, problem := checkChat(request.Text)
	switch {
	case problem != nil:
		l.out.refuse(request, problem)
	case l.party.Code == "" || l.party.Code != request.PartyCode:
		l.out.refuse(request, ErrNotInParty)
	default:
		request.Text = text
		l.start(chatting, Chat{Request: request, Party: l.party, Heard: l.heard})
	}
}

func (l *lobby) chatRead(e ChatRead) {
	l.heard = e.Heard
	l.party.Said = e.Heard // If the read has failed, the next refresh finds the messages again.
	for _, m := range e.News {
		l.out.send(m)
	}
}

package lobby

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/accounts"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A partyMember is a visitor who is in a party or a private room.
type partyMember struct{ *Visitor }

// notePlaying brings the player's Playing up to date, in Redis and among the party's members. Each
// member reports their own, so that a party of any size costs one more read for each. After a
// failure, the next renewal tries again.
func (v partyMember) notePlaying(ctx context.Context, party cluster.Party, waiting bool) {
	playing := false
	if party.Code != "" && !waiting {
		held, err := v.Store.Players.Holding(ctx, v.Member.ID)
		if err != nil {
			return
		}
		playing = held.Room != ""
	}
	for i, m := range party.Members {
		if m.ID == v.Member.ID && m.Playing != playing {
			party.Members[i].Playing = playing
			_ = v.Store.Parties.SetPlaying(ctx, party.Code, m.ID, playing)
		}
	}
}

// ownParty returns the player's party, for a request to change it.
func (v partyMember) ownParty(ctx context.Context) (cluster.Party, *control.Problem) {
	read := v.readParty(ctx)
	switch {
	case read.Err != nil:
		return cluster.Party{}, v.partyProblem(read.Err)
	case read.Party.Code == "":
		return cluster.Party{}, session.ErrNotInParty
	}
	return read.Party, nil
}

// rename gives a guest another name. They stay the same player, so their place in the party and any
// ticket of its are kept.
func (v partyMember) rename(ctx context.Context, typed string) session.PartyChanged {
	name, problem := v.checkNewName(typed)
	if problem != nil {
		return session.PartyChanged{Problem: problem}
	}
	party, problem := v.ownParty(ctx)
	if problem != nil {
		return session.PartyChanged{Problem: problem}
	}
	me, _ := party.Member(v.Member.ID)
	me.Name = name
	renamed := me.Player
	me, problem = v.Moderator.checkName(ctx, me)
	if problem != nil {
		return session.PartyChanged{Problem: problem}
	}
	party, err := v.Store.Parties.Update(ctx, party.Code, me)
	if err != nil {
		return session.PartyChanged{Problem: v.partyProblem(err)}
	}
	v.newName.Store(&name)
	return session.PartyChanged{Party: party, Player: &renamed, Token: v.Keys.SignPlayer(renamed)}
}

// checkNewName holds a name to the rules of a guest's sign-in.
func (v partyMember) checkNewName(typed string) (string, *control.Problem) {
	name, err := accounts.CleanName(typed)
	switch {
	case !v.IsGuest:
		return "", control.Problemf(control.BadRequest, "your name comes from your account, and cannot be changed here")
	case strings.TrimSpace(typed) == "":
		return "", control.Problemf(control.BadRequest, "the new name is empty")
	case err != nil:
		return "", control.Problemf(control.BadRequest, "%v", err)
	case v.Catalog.Latest().Words.Blocks(name):
		return "", control.Problemf(control.BadRequest, "the name has a word that is not allowed; choose another")
	}
	return name, nil
}

// remove lets a leader take another member out of their party. It does nothing if that member has gone.
func (v partyMember) remove(ctx context.Context, member string) (cluster.Party, *control.Problem) {
	party, problem := v.ownParty(ctx)
	switch {
	case problem != nil:
		return cluster.Party{}, problem
	case party.Members[0].ID != v.Member.ID:
		return cluster.Party{}, control.Problemf(control.NotLeader, "only %s can remove a member", party.Members[0].Name)
	case member == "" || member == v.Member.ID:
		return cluster.Party{}, control.Problemf(control.BadRequest, "give the id of another member")
	}
	party.Members = slices.DeleteFunc(party.Members, func(m cluster.Member) bool { return m.ID == member })
	return party, v.partyProblem(v.Store.Parties.Remove(ctx, party.Code, member))
}

// chat passes on the player's message, if they have one, and returns those that they have yet to hear.
func (v partyMember) chat(ctx context.Context, e session.Chat) session.ChatRead {
	var own cluster.PartyMessage
	if e.Request.Type != "" {
		var problem *control.Problem
		own, problem = v.say(ctx, e.Party, e.Request.Text)
		if problem != nil {
			return session.ChatRead{News: []control.Message{session.Refusal(e.Request, problem)}, Heard: e.Heard}
		}
	}
	read := session.ChatRead{Heard: e.Heard}
	messages, latest, err := v.Store.Parties.Chat(ctx, e.Party.Code, e.Heard)
	if err == nil {
		read.Heard = latest
	}
	// The sender must have their answer, even if the messages before it cannot be read.
	isOwn := func(m cluster.PartyMessage) bool { return m.Number == own.Number }
	if own.Number != 0 && !slices.ContainsFunc(messages, isOwn) {
		messages = slices.Insert(messages, 0, own)
		read.Heard = max(read.Heard, own.Number)
	}
	for _, m := range messages {
		said := control.Message{Type: control.SaidToParty, Player: &m.From, Text: m.Text}
		if isOwn(m) {
			said.ID = e.Request.ID
		}
		read.News = append(read.News, said)
	}
	return read
}

func (v partyMember) say(ctx context.Context, party cluster.Party, text string) (cluster.PartyMessage, *control.Problem) {
	me, _ := party.Member(v.Member.ID) // The party has the name that moderation gave.
	message := cluster.PartyMessage{From: me.Player, Text: text}
	var err error
	message.Number, err = v.Store.Parties.Say(ctx, party.Code, message)
	switch {
	case errors.Is(err, cluster.ErrNoParty):
		return message, session.ErrNotInParty
	case err != nil:
		return message, v.Report.Unavailable("send your message", err)
	}
	v.hint(party.Members)
	return message, nil
}

package client

import (
	"context"
	"reflect"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Party is players who queue together and stay on one team, or who share a
// private room.
type Party struct {
	Code    string   // with which others join
	Queue   string   // a private room's, or empty
	Members []Member // the first leads, or hosts
}

// A Member is a player in a party.
type Member struct {
	ID, Name string
	Team     *int // the one they chose, in a private room
}

// PartyOptions say what a player brings to a party.
type PartyOptions struct {
	// Data is their player data, for the matches that the leader finds.
	Data any
	// Team is the one they want in a private room. With nil they even the teams out.
	Team *int
}

var errNoParty = asError(control.Problem{Code: control.NoParty, Message: "the player is in no party"})

func asParty(p *control.Party) *Party {
	if p == nil {
		return nil
	}
	party := &Party{Code: p.Code, Queue: p.Queue}
	for _, m := range p.Members {
		party.Members = append(party.Members, Member{m.ID, m.Name, m.Team})
	}
	return party
}

// Party returns the player's party, or nil.
func (c *Client) Party() *Party {
	c.mu.Lock()
	defer c.mu.Unlock()
	return asParty(c.party)
}

// CreateParty makes a party that the player leads, in place of any they are in.
func (c *Client) CreateParty(ctx context.Context, o PartyOptions) (*Party, error) {
	return c.changeParty(ctx, control.Message{Type: control.PartyCreate}, o)
}

// CreatePrivateRoom makes a party whose members play a queue's game against each
// other, when the player calls [Client.Play].
func (c *Client) CreatePrivateRoom(ctx context.Context, queue string, o PartyOptions) (*Party, error) {
	return c.changeParty(ctx, control.Message{Type: control.PartyCreate, Queue: queue}, o)
}

// JoinParty joins a party or a private room by its code. Joining again changes
// the player's options.
func (c *Client) JoinParty(ctx context.Context, code string, o PartyOptions) (*Party, error) {
	return c.changeParty(ctx, control.Message{Type: control.PartyJoin, PartyCode: code}, o)
}

// LeaveParty leaves the player's party or private room, if they have one.
func (c *Client) LeaveParty(ctx context.Context) error {
	_, err := c.changeParty(ctx, control.Message{Type: control.PartyLeave}, PartyOptions{})
	return err
}

func (c *Client) changeParty(ctx context.Context, m control.Message, o PartyOptions) (_ *Party, err error) {
	m.Team = o.Team
	if m.Data, err = encodeData(o.Data); err == nil {
		m, err = c.call(ctx, m)
	}
	return asParty(m.Party), err
}

func (c *Client) setParty(p *control.Party) (callback func()) {
	changed := !reflect.DeepEqual(p, c.party)
	if c.party = p; p == nil && c.request != nil && c.request.follows() {
		c.settle(nil, errNoParty)
	}
	if !changed || c.options.OnParty == nil {
		return nil
	}
	return func() { c.options.OnParty(asParty(p)) }
}

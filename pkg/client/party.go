package client

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Party is players who queue together and stay on one team, or who share a
// private room.
type Party struct {
	Code    string   // Others join with it.
	Queue   string   // Only a private room has one.
	Members []Member // The first is the leader, or the host.
	Setup   Setup    // It is what the host of a private room has chosen.
}

// A Setup is the choices of a private room's host, from those that its queue offers. What it
// leaves out is as the queue has it.
type Setup struct {
	// Options has fields of the game's options. Give a named value by its name.
	Options map[string]any
	// Bots is the most bots in the match.
	Bots *int
}

// A Member is a player in a party.
type Member struct {
	ID, Name string
	Team     *int // It is nil unless they chose a team in a private room.
	Away     bool // They have no connection.
	Playing  bool // They have a seat in a match.
}

// PartyOptions say what a player brings to a party.
type PartyOptions struct {
	// Data is their player data, for the matches that the leader finds.
	Data any
	// Team is the one they want in a private room. With nil they even the teams out.
	Team *int
}

func asParty(p *control.Party) *Party {
	if p == nil {
		return nil
	}
	party := &Party{Code: p.Code, Queue: p.Queue}
	if p.Setup != nil {
		party.Setup = Setup{Options: maps.Clone(p.Setup.Options), Bots: p.Setup.Bots}
	}
	for _, m := range p.Members {
		party.Members = append(party.Members, Member{ID: m.ID, Name: m.Name, Team: m.Team, Away: m.Away, Playing: m.Playing})
	}
	return party
}

// Party returns the player's party, or nil.
func (c *Client) Party() *Party { return asParty(c.inner.Party()) }

// CreateParty makes a party that the player leads, in place of any they are in.
func (c *Client) CreateParty(ctx context.Context, o PartyOptions) (*Party, error) {
	return c.changeParty(ctx, control.Message{Type: control.PartyCreate}, o)
}

// CreatePrivateRoom makes a party whose members play a queue's game against each
// other, when the player calls [Client.Play].
func (c *Client) CreatePrivateRoom(ctx context.Context, queue string, o PartyOptions) (*Party, error) {
	return c.changeParty(ctx, control.Message{Type: control.PartyCreate, Queue: queue}, o)
}

// SetUpRoom replaces the choices of the private room that the player hosts.
func (c *Client) SetUpRoom(ctx context.Context, s Setup) (*Party, error) {
	setup, err := json.Marshal(control.Setup{Bots: s.Bots, Options: s.Options})
	if err != nil {
		return nil, fmt.Errorf("encoding the options: %w", err)
	}
	return c.changeParty(ctx, control.Message{Type: control.PartySetup, Setup: setup}, PartyOptions{})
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

// RemoveFromParty takes another member out of the party or the private room that the player leads.
func (c *Client) RemoveFromParty(ctx context.Context, playerID string) (*Party, error) {
	return c.changeParty(ctx, control.Message{Type: control.PartyRemove, Member: playerID}, PartyOptions{})
}

// RenameInParty gives a guest who is in a party another name, and a new [Client.Token]. They stay
// the same player, and keep their place and their team.
func (c *Client) RenameInParty(ctx context.Context, name string) (*Party, error) {
	return c.changeParty(ctx, control.Message{Type: control.PartyRename, Name: name}, PartyOptions{})
}

// SayToParty sends a chat message to the player's party or private room. Its limits are those of [Match.Say].
func (c *Client) SayToParty(ctx context.Context, text string) error {
	_, err := c.inner.Call(ctx, control.Message{Type: control.SayToParty, Text: text})
	return asError(err)
}

func (c *Client) changeParty(ctx context.Context, request control.Message, o PartyOptions) (*Party, error) {
	data, err := encodeData(o.Data)
	if err != nil {
		return nil, err
	}
	request.Data, request.Team = data, o.Team
	answer, err := c.inner.Call(ctx, request)
	return asParty(answer.Party), asError(err)
}

// Package client plays on a Tickyard cluster from Go, as a browser does: it
// signs in, queues, predicts, and uses WebRTC when it can. It is for bots,
// tests and native programs. docs/client.md is its guide.
//
// Every callback is optional. It runs on one of the client's goroutines, so it must return
// soon, and must not call a method that waits, such as [Client.Play] or [Match.Leave].
package client

import (
	"context"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
	"github.com/tickyard/tickyard/pkg/game"
)

// Options say who connects, and how.
type Options struct {
	// Games are those that the client can play. Each must be the same build as
	// the cluster's.
	Games []*game.Game
	// Token says who the player is: a studio's JWT, or an earlier [Client.Token].
	// If it is empty, a new guest signs in as Name.
	Token, Name string
	// FreshToken, if set, is asked for the token before each connection, so that
	// a short-lived one can be renewed.
	FreshToken func(context.Context) (string, error)
	// NoWebRTC keeps game packets on the WebSocket.
	NoWebRTC bool
	// Region is the name of the region to play in. If it is empty, the client takes the nearest.
	Region string
	// OnRegion is told of each region that the client arrives in, and why. The first call is during
	// [Dial]. It is never called if the game has no regions.
	OnRegion func(region string, reason RegionReason)
	// OnParty is called when the player's party changes, with nil once they have none.
	OnParty func(*Party)
	// OnSaidToParty is given each message in the party's chat, the player's own included. Only the
	// sender's ID and Name are set.
	OnSaidToParty func(from Member, text string)
	// OnRematch is told who else wants to play the player's last match again, whenever that changes.
	// Only their ID and Name are set. To accept, call [Client.Play] with the room as [PlayOptions.Rematch].
	OnRematch func(room string, players []Member)
	// OnAnnouncement is given what an operator announces.
	OnAnnouncement func(text string)
	// OnAssigned is told of a seat that no call is waiting for: one in a match that an
	// operator or the party's leader has arranged, or one that the player still holds from
	// an earlier connection. Take it with [Client.AwaitMatch]. It may be called during [Dial].
	OnAssigned func(room, queue string)
}

func (o Options) config() gatewayclient.Config {
	config := gatewayclient.Config{
		Games: o.Games, Token: o.Token, Name: o.Name, FreshToken: o.FreshToken,
		NoWebRTC: o.NoWebRTC, Region: o.Region, OnAnnouncement: o.OnAnnouncement,
	}
	if o.OnRegion != nil {
		config.OnRegion = func(region string, reason gatewayclient.Reason) { o.OnRegion(region, RegionReason(reason)) }
	}
	if o.OnParty != nil {
		config.OnParty = func(p *control.Party) { o.OnParty(asParty(p)) }
	}
	if o.OnSaidToParty != nil {
		config.OnSaidToParty = func(from control.Player, text string) { o.OnSaidToParty(Member{ID: from.ID, Name: from.Name}, text) }
	}
	if o.OnRematch != nil {
		config.OnRematch = func(room string, players []control.Player) {
			var members []Member
			for _, p := range players {
				members = append(members, Member{ID: p.ID, Name: p.Name})
			}
			o.OnRematch(room, members)
		}
	}
	if o.OnAssigned != nil {
		config.OnAssigned = func(a control.Assignment) { o.OnAssigned(a.Room, a.Queue) }
	}
	return config
}

// A Client is one player's connection, which reconnects when it breaks. It
// plays one match at a time, and is safe for concurrent use.
type Client struct{ inner *gatewayclient.Client }

// Dial signs in and connects to the gateway at a URL such as
// http://127.0.0.1:8080. If the game has regions, the URL may be that of any, and the
// client connects to the nearest. Close the client after use.
func Dial(ctx context.Context, url string, o Options) (*Client, error) {
	return dial(ctx, url, o.config())
}

func dial(ctx context.Context, url string, config gatewayclient.Config) (*Client, error) {
	inner, err := gatewayclient.Dial(ctx, url, config)
	if err != nil {
		return nil, asError(err)
	}
	return &Client{inner}, nil
}

// ID returns the player's id.
func (c *Client) ID() string { return c.inner.ID() }

// Token returns the token with which a guest can dial again as the same player. It
// may be newer than the one that they dialled with, so keep it in that one's place.
func (c *Client) Token() string { return c.inner.Token() }

// Close disconnects. A seat and a place in a party are held for a while, so call
// [Match.Leave] and [Client.LeaveParty] first unless the player means to come back.
func (c *Client) Close() { c.inner.Close() }

// Play queues for a match, and returns once its first snapshot has come. A
// party's leader queues all of it, and a private room's host starts its match. A
// player who already holds a seat is put back in it. If ctx ends first, the
// ticket or the seat is given up.
func (c *Client) Play(ctx context.Context, queue string, o PlayOptions) (*Match, error) {
	data, err := encodeData(o.Data)
	if err != nil {
		return nil, err
	}
	request := control.Message{Type: control.Queue, Queue: queue, Data: data, Rematch: o.Rematch}
	return asMatch(c.inner.Play(ctx, request, o.matchOptions()))
}

// Follow is Play for the other members of a party or a private room: it waits for
// the match that their leader finds. If ctx ends while they are queued, the whole
// party stops waiting.
func (c *Client) Follow(ctx context.Context, o PlayOptions) (*Match, error) {
	return asMatch(c.inner.Follow(ctx, o.matchOptions()))
}

// AwaitMatch is Play without a ticket. It takes the seat that the player holds, or else waits
// until they are given one, as by an operator. A spectator who has a seat stops watching.
func (c *Client) AwaitMatch(ctx context.Context, o PlayOptions) (*Match, error) {
	return asMatch(c.inner.AwaitMatch(ctx, o.matchOptions()))
}

// Watch joins a running match as a spectator, and returns once its first snapshot has come.
// The error has [CodeNotFound] if the match is over, and [CodeNoPlace] if it takes no
// more spectators.
func (c *Client) Watch(ctx context.Context, room string, o WatchOptions) (*Match, error) {
	return asMatch(c.inner.Watch(ctx, room, o.matchOptions()))
}

// Package client plays on a Tickyard cluster from Go, as a browser does: it
// signs in, queues, predicts, and uses WebRTC when it can. It is for bots,
// tests and native programs.
package client

import (
	"context"
	"errors"
	"sync"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/rig"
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
	// OnParty, if set, is called when the player's party changes, with nil once
	// they have none. Like every callback here, it runs on one of the client's
	// goroutines, and must not wait for the client.
	OnParty func(*Party)
	// OnAnnouncement, if set, is given what an operator announces.
	OnAnnouncement func(text string)
}

// A Client is one player's connection, which mends itself when it breaks. It
// plays one match at a time, and is safe for concurrent use.
type Client struct {
	gateway gateway
	options Options
	player  control.Player
	rig     rig.Rig

	life    context.Context // its cause says why the client stopped
	stop    context.CancelCauseFunc
	running sync.WaitGroup

	// mu also guards every field of the client's matches.
	mu      sync.Mutex
	conn    *connection // nil while it is cut off
	request *request    // nil unless Play or Follow is waiting for a seat
	match   *Match      // nil unless there is a seat
	party   *control.Party
	offered *control.Assignment // a seat that the party's leader found, until Follow takes it
	calls   map[int]chan control.Message
	lastID  int
}

// Dial signs in and connects to the gateway at a URL such as
// http://127.0.0.1:8080. Close the client after use.
func Dial(ctx context.Context, url string, o Options) (*Client, error) {
	gw, err := parseGateway(url)
	if err != nil {
		return nil, err
	}
	if o.Token == "" && o.FreshToken == nil {
		if o.Token, err = gw.signIn(ctx, o.Name); err != nil {
			return nil, err
		}
	}
	conn, err := gw.connect(ctx, o)
	if err != nil {
		return nil, err
	}
	c := &Client{gateway: gw, options: o, rig: rig.Of(ctx), player: *conn.welcome.Player, calls: map[int]chan control.Message{}}
	c.life, c.stop = context.WithCancelCause(context.Background())
	c.setConnection(conn)
	c.running.Go(func() { c.stayConnected(conn) })
	return c, nil
}

// ID returns the player's id.
func (c *Client) ID() string { return c.player.ID }

// Token returns the token with which a guest can dial again as the same player. It
// may be newer than the one that they dialled with, so keep it in that one's place.
func (c *Client) Token() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.options.Token
}

// Close disconnects. A seat and a place in a party are held for a while, so call
// [Match.Leave] and [Client.LeaveParty] first unless the player means to come back.
func (c *Client) Close() {
	c.stop(ErrClosed)
	c.running.Wait()
}

// stayConnected serves a connection, and then another whenever it breaks.
func (c *Client) stayConnected(conn *connection) {
	for conn != nil {
		conn.run(c.life, c.handle, c.handlePacket)
		c.setConnection(nil)
		if conn = c.reconnect(); conn != nil {
			c.setConnection(conn)
		}
	}
}

func (c *Client) setConnection(conn *connection) {
	c.mu.Lock()
	if c.conn = conn; conn == nil {
		for id := range c.calls {
			c.answer(control.Message{ID: id, Type: control.Failed, Problem: errCutOff})
		}
	} else if c.match != nil {
		c.match.join()
	} else if c.request != nil {
		c.request.send(conn)
	}
	if conn != nil && conn.welcome.Token != "" {
		c.options.Token = conn.welcome.Token
	}
	following := c.request == nil || c.request.follows()
	c.mu.Unlock()

	if conn == nil {
		return
	}
	c.handle(control.Message{Type: control.InParty, Party: conn.welcome.Party})
	if a := conn.welcome.Assignment; a != nil && following && conn.welcome.Party != nil {
		c.handle(control.Message{Type: control.Assigned, Assignment: a})
	}
}

// reconnect returns nil when the client is closed, or refused for good.
func (c *Client) reconnect() *connection {
	for wait := (backoff{}); wait.sleep(c.life); {
		conn, err := c.gateway.connect(c.life, c.options)
		if err == nil {
			return conn
		}
		if code := codeOf(err); code != "" && !passing(code) {
			c.stop(err)
		}
	}
	return nil
}

func (c *Client) handle(m control.Message) {
	if callback := c.take(m); callback != nil {
		callback()
	}
}

// take acts on a message, and returns the caller's callback to make, if any, once
// the lock is free.
func (c *Client) take(m control.Message) (callback func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m.Type != control.Answer && m.About != control.Offer { // the channel numbers its own
		defer c.answer(m)
	}
	switch {
	case m.Type == control.InParty:
		return c.setParty(m.Party)
	case m.Type == control.Announced && c.options.OnAnnouncement != nil:
		return func() { c.options.OnAnnouncement(m.Text) }
	case m.Type == control.Failed && m.About == control.Hello:
		c.stop(asError(m.Problem))
	case c.match != nil:
		return c.match.handle(m)
	case c.request != nil:
		return c.handleWaiting(m)
	case m.Type != control.Assigned || m.Assignment == nil:
	case c.party != nil:
		c.offered = m.Assignment
	default: // the cancel came too late
		c.decline(*m.Assignment)
	}
	return nil
}

func (c *Client) handlePacket(packet []byte) {
	c.mu.Lock()
	m := c.match
	c.mu.Unlock()
	if m != nil {
		m.receive(netcode.Relay, packet)
	}
}

var errCutOff = control.Problem{Code: control.Unavailable, Message: "the connection is broken just now; try again"}

// call sends a request, and waits for the answer with its id.
func (c *Client) call(ctx context.Context, m control.Message) (control.Message, error) {
	answered := make(chan control.Message, 1)
	c.mu.Lock()
	c.lastID++
	m.ID, c.calls[c.lastID] = c.lastID, answered
	if c.conn.tell(m); c.conn == nil {
		c.answer(control.Message{ID: m.ID, Type: control.Failed, Problem: errCutOff})
	}
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.calls, m.ID)
	}()

	ctx, cancel := context.WithTimeoutCause(ctx, control.Patience, errors.New("the gateway did not answer"))
	defer cancel()
	select {
	case answer := <-answered:
		if answer.Type == control.Failed {
			return answer, asError(answer.Problem)
		}
		return answer, nil
	case <-ctx.Done():
		return control.Message{}, context.Cause(ctx)
	case <-c.life.Done():
		return control.Message{}, context.Cause(c.life)
	}
}

func (c *Client) answer(m control.Message) {
	if answered := c.calls[m.ID]; answered != nil {
		delete(c.calls, m.ID)
		answered <- m
	}
}

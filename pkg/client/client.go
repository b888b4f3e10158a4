// Package client plays on a Tickyard cluster from Go, as a browser does: it
// signs in, queues, predicts, and uses WebRTC when it can. It is for bots,
// tests and native programs.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/netcode"
	"github.com/tickyard/tickyard/internal/sim"
	"github.com/tickyard/tickyard/pkg/game"
)

// Options say who connects, and how.
type Options struct {
	// Games are those that the client can play. Each must be the same build as
	// the cluster's.
	Games []*game.Game
	// Token says who the player is. If it is empty, a new guest signs in as Name.
	Token, Name string
	// NoWebRTC keeps game packets on the WebSocket.
	NoWebRTC bool
}

// An Error is a refusal by the cluster, or the reason that a seat was lost.
// docs/protocol.md lists the codes.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

func asError(p control.Problem) error { return &Error{string(p.Code), p.Message} }

// ErrClosed is what calls return once their client is closed.
var ErrClosed = errors.New("the client is closed")

// A Client is one player's connection, which mends itself when it breaks. It
// plays one match at a time, and is safe for concurrent use.
type Client struct {
	gateway gateway
	options Options
	player  control.Player

	life    context.Context // its cause says why the client stopped
	stop    context.CancelCauseFunc
	running sync.WaitGroup

	// mu also guards every field of the client's matches.
	mu      sync.Mutex
	conn    *connection // nil while it is cut off
	request *request    // nil unless Play is waiting for a seat
	match   *Match      // nil unless there is a seat
}

// A request is a call of Play that has yet to get a seat.
type request struct {
	message control.Message
	options PlayOptions
	match   *Match
	err     error
	done    chan struct{}
}

// Dial signs in and connects to the gateway at a URL such as
// http://127.0.0.1:8080. Close the client after use.
func Dial(ctx context.Context, url string, o Options) (*Client, error) {
	gw, err := parseGateway(url)
	if err != nil {
		return nil, err
	}
	if o.Token == "" {
		if o.Token, err = gw.signIn(ctx, o.Name); err != nil {
			return nil, err
		}
	}
	conn, err := gw.connect(ctx, o)
	if err != nil {
		return nil, err
	}
	c := &Client{gateway: gw, options: o, player: conn.player, conn: conn}
	c.life, c.stop = context.WithCancelCause(context.Background())
	c.running.Go(func() { c.stayConnected(conn) })
	return c, nil
}

// ID returns the player's id.
func (c *Client) ID() string { return c.player.ID }

// Token returns the token with which to dial again as the same player.
func (c *Client) Token() string { return c.options.Token }

// Close disconnects. A seat is held for a while, so call [Match.Leave] first
// unless the player means to come back.
func (c *Client) Close() {
	c.stop(ErrClosed)
	c.running.Wait()
}

// PlayOptions say how to play one match.
type PlayOptions struct {
	// Data sets fields of the game's player data. It is sent as JSON.
	Data any
	// Bot lets the game's own bot give the input.
	Bot bool
	// OnSnapshot, if set, is called after each newer snapshot, on one of the
	// client's goroutines.
	OnSnapshot func()
}

// Play queues for a match, and returns once its first snapshot has come. A
// player who already holds a seat is put back in it. If ctx ends first, the
// ticket or the seat is given up.
func (c *Client) Play(ctx context.Context, queue string, o PlayOptions) (*Match, error) {
	r := &request{message: control.Message{Type: control.Queue, Queue: queue}, options: o, done: make(chan struct{})}
	if o.Data != nil {
		var err error
		if r.message.Data, err = json.Marshal(o.Data); err != nil {
			return nil, fmt.Errorf("the player data: %w", err)
		}
	}
	if err := c.ask(r); err != nil {
		return nil, err
	}
	select {
	case <-r.done:
	case <-ctx.Done():
		c.withdraw(r, ctx.Err())
	case <-c.life.Done():
		c.withdraw(r, context.Cause(c.life))
	}
	if r.err != nil {
		return nil, r.err
	}
	select {
	case <-r.match.playing:
		return r.match, nil
	case <-r.match.life.Done():
		if _, err := r.match.Result(); err != nil {
			return nil, err
		}
		return r.match, nil
	case <-ctx.Done():
		r.match.Leave()
		return nil, ctx.Err()
	}
}

func (c *Client) ask(r *request) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.request != nil || c.match != nil {
		return errors.New("the client is already queued or in a match")
	}
	c.request = r
	c.conn.tell(r.message)
	return nil
}

func (c *Client) withdraw(r *request, why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.request == r {
		c.conn.tell(control.Message{Type: control.Cancel})
		c.settle(nil, why)
	}
}

// settle ends the request.
func (c *Client) settle(m *Match, err error) {
	c.request.match, c.request.err = m, err
	close(c.request.done)
	c.request, c.match = nil, m
}

// stayConnected serves a connection, and then another whenever it breaks.
func (c *Client) stayConnected(conn *connection) {
	for conn != nil {
		c.setConnection(conn)
		conn.run(c.life, c.handle, c.handlePacket)
		c.setConnection(nil)
		conn = c.reconnect()
	}
}

func (c *Client) setConnection(conn *connection) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn == conn {
		return
	}
	c.conn = conn
	if c.match != nil {
		c.match.join()
	} else if c.request != nil {
		conn.tell(c.request.message)
	}
}

// reconnect returns nil when the client is closed, or refused for good.
func (c *Client) reconnect() *connection {
	for wait := (backoff{}); wait.sleep(c.life); {
		conn, err := c.gateway.connect(c.life, c.options)
		if err == nil {
			return conn
		}
		if _, refused := errors.AsType[*Error](err); refused {
			c.stop(err)
		}
	}
	return nil
}

func (c *Client) handle(m control.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.match != nil:
		c.match.handle(m)
	case m.Type == control.Assigned && m.Assignment != nil && c.request == nil: // the cancel came too late
		c.decline(*m.Assignment)
	case c.request == nil:
	case m.Type == control.Failed && m.About == control.Queue:
		c.settle(nil, asError(m.Problem))
	case m.Type == control.Assigned && m.Assignment != nil:
		match, err := c.take(*m.Assignment, c.request.options)
		if c.settle(match, err); err != nil {
			c.decline(*m.Assignment)
		}
	}
}

// decline gives a seat back, so that the others do not wait for its player.
func (c *Client) decline(a control.Assignment) {
	c.conn.tell(control.Message{Type: control.Join, Token: a.Token, Build: a.Build, Session: "declined"})
	c.conn.tell(control.Message{Type: control.Leave})
}

// take starts to play an assignment.
func (c *Client) take(a control.Assignment, o PlayOptions) (*Match, error) {
	for _, known := range c.options.Games {
		switch g := (*sim.Handle)(known).Game(); {
		case g.Name != a.Game:
		case g.Build != a.Build || a.Seat < 0 || a.Seat >= g.Seats:
			return nil, asError(*control.Problemf(control.WrongBuild, "the match runs build %s of %s, and the client has build %s", a.Build, a.Game, g.Build))
		case o.Bot && !g.HasBot:
			return nil, fmt.Errorf("%s has no Bot", g.Name)
		default:
			return newMatch(c, g, a, o), nil
		}
	}
	return nil, fmt.Errorf("the match is of %s, which is not among the client's games", a.Game)
}

func (c *Client) handlePacket(packet []byte) {
	c.mu.Lock()
	m := c.match
	c.mu.Unlock()
	if m != nil {
		m.receive(netcode.Relay, packet)
	}
}

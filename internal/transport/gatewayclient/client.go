// Package gatewayclient is a player's end of the protocol in docs/protocol.md. It signs in,
// chooses a region, keeps a WebSocket open, queues, holds a seat through moves and restores, and
// runs the predictor. pkg/client is its public face, and the load tester's bots use it directly.
//
// The JavaScript SDK has the same parts and the same timings. Both must pass the transcripts
// in internal/protocol/control/testdata/transcripts.
//
// A refusal by the cluster, or the loss of a seat, is an error of type [*control.Problem].
package gatewayclient

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/pkg/game"
)

// ErrClosed is what calls return once their client is closed.
var ErrClosed = errors.New("the client is closed")

// Config says who connects, and how. Its callbacks may be nil.
type Config struct {
	Games []*game.Game
	// Token says who the player is. Without it or FreshToken, a new guest signs in as Name.
	Token, Name string
	// FreshToken is asked for the token before each connection.
	FreshToken func(context.Context) (string, error)
	NoWebRTC   bool
	// Region is the one that the player chose by hand. Without it, the client takes the nearest.
	Region string
	// Measurement, if it is set, spares the client its first. Clients on one machine can share one.
	Measurement *Measurement

	// OnRegion is told of each region that the client arrives in, the first included.
	OnRegion       func(name string, reason Reason)
	OnParty        func(*control.Party)
	OnSaidToParty  func(from control.Player, text string)
	OnRematch      func(room string, players []control.Player)
	OnAnnouncement func(text string)
	// OnAssigned is told of a seat that no call is waiting for.
	OnAssigned func(control.Assignment)

	// NewDriver returns the driver of each match. The default is a [StandardDriver].
	NewDriver func(*Match) Driver
	// Random returns the jitter of each retry, from 0 to 1. The default is [rand.Float64].
	Random func() float64
	// HTTP makes the requests and opens the WebSockets. The default is [http.DefaultClient].
	HTTP *http.Client
}

// A Client is one player's connection to a cluster. It is safe for concurrent use.
type Client struct {
	config Config
	player control.Player

	ctx        context.Context // Its cause says why the client stopped.
	stop       context.CancelCauseFunc
	goroutines sync.WaitGroup

	// mu guards the fields below, and the client's ticket, seat, match and channels.
	mu        sync.Mutex
	callbacks []func() // They run when unlock releases mu.
	token     string
	socket    *socket   // It is nil between connections.
	heardAt   time.Time // This is when the socket last delivered a frame.
	brokenAt  time.Time // This is when the last socket ended.
	heartbeat time.Duration
	watched   bool // A watchdog is running.
	meter     meter
	route     route
	calls     calls
	party     *control.Party
	lobby     lobby
	match     *Match // It stays set until its seat is released, which can be after Done.
}

// ID returns the player's id.
func (c *Client) ID() string { return c.player.ID }

// Token returns the player's newest token.
func (c *Client) Token() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.token
}

// Party returns the player's party, or nil. The caller must not change it.
func (c *Client) Party() *control.Party {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.party
}

// gateway returns where the client's HTTP requests go.
func (c *Client) gateway() gateway {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.route.target()
}

// Result returns a result as the cluster keeps it.
func (c *Client) Result(ctx context.Context, id string) (control.Result, error) {
	return c.gateway().result(ctx, id)
}

// Leaderboard returns a page of a rated queue's players, with the player's own row.
func (c *Client) Leaderboard(ctx context.Context, queue string, offset, limit int) (control.Leaderboard, error) {
	return c.gateway().leaderboard(ctx, queue, c.ID(), offset, limit)
}

// Close disconnects, and waits for the client's goroutines.
func (c *Client) Close() {
	c.mu.Lock() // No goroutine starts once the context has ended under the mutex.
	c.stop(ErrClosed)
	c.mu.Unlock()
	c.goroutines.Wait()
}

// usableSocket returns the socket, or nil if there is none or the client is leaving its region.
func (c *Client) usableSocket() *socket {
	if c.route.move != nil {
		return nil
	}
	return c.socket
}

// notify queues one of the caller's callbacks, which must not run while mu is held.
func (c *Client) notify(callback func()) { c.callbacks = append(c.callbacks, callback) }

// unlock releases mu, and then runs the callbacks that were queued while it was held.
func (c *Client) unlock() {
	callbacks := c.callbacks
	c.callbacks = nil
	c.mu.Unlock()
	for _, callback := range callbacks {
		callback()
	}
}

// after runs a function with mu held after a delay, unless the client has stopped by then.
func (c *Client) after(delay time.Duration, f func()) {
	time.AfterFunc(delay, func() {
		c.mu.Lock()
		defer c.unlock()
		if c.ctx.Err() == nil {
			f()
		}
	})
}

// handleMessage passes a control message to each part of the client that may be waiting for it.
func (c *Client) handleMessage(m control.Message) {
	c.mu.Lock()
	defer c.unlock()
	if c.route.move != nil {
		return // It comes from the region that the client is leaving.
	}
	c.heardAt = time.Now()
	switch m.Type {
	case control.Redirect:
		c.route.redirected(m)
		return
	case control.Ping:
		c.socket.send(control.Message{Type: control.Pong})
	case control.InParty:
		if m.Token != "" { // The guest has a new name.
			c.token = m.Token
		}
		c.setParty(m.Party)
	case control.SaidToParty:
		if m.Player != nil && c.config.OnSaidToParty != nil {
			c.notify(func() { c.config.OnSaidToParty(*m.Player, m.Text) })
		}
	case control.RematchAsked:
		if c.config.OnRematch != nil {
			c.notify(func() { c.config.OnRematch(m.Room, m.Players) })
		}
	case control.Announced:
		if c.config.OnAnnouncement != nil {
			c.notify(func() { c.config.OnAnnouncement(m.Text) })
		}
	}
	c.calls.handle(m)
	c.lobby.handle(m)
	if c.match != nil {
		c.match.seat.handle(c.heardAt, m)
	}
}

func (c *Client) handlePacket(packet []byte) {
	c.mu.Lock()
	c.heardAt = time.Now()
	m := c.match
	c.mu.Unlock()
	if m != nil {
		m.driver.FromRelay(packet)
	}
}

func (c *Client) setParty(p *control.Party) {
	if reflect.DeepEqual(p, c.party) {
		return
	}
	c.party = p
	if p == nil {
		c.lobby.partyEnded()
	}
	if c.config.OnParty != nil {
		c.notify(func() { c.config.OnParty(p) })
	}
}

// Call sends a request about the party or the chat, and returns the gateway's answer. If the party
// or the room is in another region, the client goes there.
func (c *Client) Call(ctx context.Context, request control.Message) (control.Message, error) {
	if request.Type == control.PartyCreate || request.Type == control.PartyJoin {
		request = c.withLatencies(ctx, request)
	}
	answer, err := c.ask(ctx, request)
	for hops := 0; answer.Code == control.WrongRegion && hops < maxHops; hops++ {
		answer, err = c.followReferral(ctx, answer, request)
	}
	if answer.Type == control.Failed {
		return control.Message{}, &answer.Problem
	}
	return answer, err
}

// withLatencies annotates a request that cannot be amended later, as a ticket can. So it gives the
// far regions a moment to answer.
func (c *Client) withLatencies(ctx context.Context, request control.Message) control.Message {
	if c.Region() != "" {
		c.meter.heardAll.await(ctx)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.route.annotate(request)
}

// ask sends a request on the client's socket, and returns the answer, which may be a refusal. While
// the connection is broken, the request waits for the next one. It is never sent twice.
func (c *Client) ask(ctx context.Context, request control.Message) (control.Message, error) {
	c.mu.Lock()
	pending, err := c.calls.add(request)
	c.calls.flush(c.usableSocket())
	c.mu.Unlock()
	if err != nil {
		return control.Message{}, err
	}
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.calls.remove(pending)
	}()

	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, errNoAnswer)
	defer cancel()
	select {
	case answer := <-pending.answer:
		return answer, nil
	case <-ctx.Done():
		return control.Message{}, context.Cause(ctx)
	case <-c.ctx.Done():
		return control.Message{}, context.Cause(c.ctx)
	}
}

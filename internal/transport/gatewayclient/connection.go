package gatewayclient

import (
	"context"
	"fmt"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	firstReconnectWait   = 200 * time.Millisecond
	longestReconnectWait = 5 * time.Second
	welcomeTimeout       = 10 * time.Second
	tokenTimeout         = 20 * time.Second
	// A connection that lasts for stableAfter resets the backoff. One that a gateway
	// drops sooner counts as another failure.
	stableAfter = 5 * time.Second
)

var (
	firstTimeouts     = timeouts{accept: requestTimeout, welcome: requestTimeout}
	reconnectTimeouts = timeouts{accept: welcomeTimeout, welcome: welcomeTimeout}
	// Another region must show soon that it can be reached. Its welcome may wait for the player's party.
	moveTimeouts = timeouts{accept: 3 * time.Second, welcome: welcomeTimeout}
)

// connect opens a WebSocket, and waits for its welcome. transfer is a redirect's token, or empty.
func (c *Client) connect(ctx context.Context, to gateway, transfer string, limits timeouts) (*socket, error) {
	token, err := c.helloToken(ctx)
	if err != nil {
		return nil, fmt.Errorf("getting a token: %w", err)
	}
	hello := control.Message{Type: control.Hello, Protocol: control.Protocol, Token: token, Transfer: transfer}
	if !c.config.NoWebRTC {
		hello.Capabilities = []string{control.CapabilityWebRTC}
	}
	return openSocket(ctx, to, hello, limits)
}

func (c *Client) helloToken(ctx context.Context) (string, error) {
	if c.config.FreshToken == nil {
		return c.Token(), nil
	}
	ctx, cancel := context.WithTimeout(ctx, tokenTimeout)
	defer cancel()
	return c.config.FreshToken(ctx)
}

// stayConnected serves a socket, and then another whenever one breaks, until the client stops.
func (c *Client) stayConnected(s *socket) {
	wait := backoff{first: firstReconnectWait, longest: longestReconnectWait, random: c.config.Random}
	for {
		welcomedAt := time.Now()
		err := s.serve(c.ctx, c.handleMessage, c.handlePacket)
		wasStable := time.Since(welcomedAt) >= stableAfter
		if wasStable {
			wait.reset()
		}
		c.disconnected(wasStable)
		s, err = c.reconnect(&wait, err)
		if err != nil {
			c.stop(err)
			return
		}
	}
}

// reconnect tries until it has a socket, the client is closed, or a gateway refuses the
// player for good. err is what ended the last socket.
func (c *Client) reconnect(wait *backoff, err error) (*socket, error) {
	// A token can expire on its way, so a refused one is renewed once.
	mayRenewToken := c.config.FreshToken != nil
	for {
		code := CodeOf(err)
		switch {
		case code == control.BadToken && mayRenewToken:
			mayRenewToken = false
		case code != "" && !isTemporary(code):
			return nil, err
		}
		if c.ctx.Err() != nil {
			return nil, context.Cause(c.ctx)
		}
		var s *socket
		s, err = c.redial(wait)
		if s != nil {
			return s, nil
		}
	}
}

// redial makes one attempt to connect where the route leads, after any wait that is due. It returns
// neither a socket nor an error if the route has changed meanwhile.
func (c *Client) redial(wait *backoff) (*socket, error) {
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	c.mu.Lock()
	c.route.interrupt = cancel
	m, to, transfer, isUrgent := c.route.move, c.route.target(), c.route.transfer, c.route.isUrgent()
	c.mu.Unlock()

	if m != nil && m.socket != nil {
		c.connected(m.socket, m)
		return m.socket, nil
	}
	if !isUrgent && !sched.Sleep(ctx, wait.next()) {
		return nil, nil
	}
	limits := reconnectTimeouts
	if m != nil && m.tentative {
		limits = moveTimeouts
	}
	s, err := c.connect(ctx, to, transfer, limits)
	if err == nil {
		c.connected(s, m)
		return s, nil
	}
	c.mu.Lock()
	defer c.unlock()
	if c.route.failed(m) {
		return nil, nil
	}
	return nil, err
}

// connected takes in a new socket's welcome, and asks again for whatever the client was waiting for.
// m is the move that led to the socket, or nil.
func (c *Client) connected(s *socket, m *move) {
	c.mu.Lock()
	defer c.unlock()
	c.socket = s
	c.heardAt, c.heartbeat = time.Now(), s.heartbeat()
	c.route.welcomed(s, m)
	if s.welcome.Region != "" && !c.watched && c.ctx.Err() == nil {
		c.watched = true
		c.goroutines.Go(watchdog{c}.run)
	}
	if s.welcome.Token != "" {
		c.token = s.welcome.Token
	}
	if c.match != nil {
		c.match.seat.connected(c.heardAt, s.welcome.Assignment)
	}
	c.setParty(s.welcome.Party)
	c.calls.flush(c.usableSocket())
	c.lobby.connected(s.welcome.Assignment)
}

func (c *Client) disconnected(wasStable bool) {
	c.mu.Lock()
	defer c.unlock()
	c.socket = nil
	c.brokenAt = time.Now()
	if wasStable {
		c.route.hops = 0
	}
	c.calls.disconnected()
	c.lobby.disconnected()
	if c.match != nil {
		c.match.seat.disconnected()
	}
}

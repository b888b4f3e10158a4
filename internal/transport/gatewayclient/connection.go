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

// connect opens a WebSocket, and waits up to a timeout for its welcome.
func (c *Client) connect(ctx context.Context, timeout time.Duration) (*socket, error) {
	token, err := c.helloToken(ctx)
	if err != nil {
		return nil, fmt.Errorf("getting a token: %w", err)
	}
	hello := control.Message{Type: control.Hello, Protocol: control.Protocol, Token: token}
	if !c.config.NoWebRTC {
		hello.Capabilities = []string{control.CapabilityWebRTC}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return openSocket(ctx, c.gateway.url.JoinPath("v1/connect").String(), hello)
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
		if time.Since(welcomedAt) >= stableAfter {
			wait.reset()
		}
		c.disconnected()
		s, err = c.reconnect(&wait, err)
		if err != nil {
			c.stop(err)
			return
		}
		c.connected(s)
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
		if !sched.Sleep(c.ctx, wait.next()) {
			return nil, context.Cause(c.ctx)
		}
		var s *socket
		s, err = c.connect(c.ctx, welcomeTimeout)
		if err == nil {
			return s, nil
		}
	}
}

// connected takes in a new socket's welcome, and asks again for whatever the client was waiting for.
func (c *Client) connected(s *socket) {
	c.mu.Lock()
	defer c.unlock()
	c.socket = s
	c.heardAt = time.Now()
	if s.welcome.Token != "" {
		c.token = s.welcome.Token
	}
	if c.match != nil {
		c.match.seat.connected(c.heardAt, s.welcome.Assignment)
	}
	c.setParty(s.welcome.Party)
	c.calls.flush(s)
	c.lobby.connected(s.welcome.Assignment)
}

func (c *Client) disconnected() {
	c.mu.Lock()
	defer c.unlock()
	c.socket = nil
	c.calls.disconnected()
	c.lobby.disconnected()
	if c.match != nil {
		c.match.seat.disconnected()
	}
}

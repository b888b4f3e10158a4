package gatewayclient

import (
	"context"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

var errSeatedElsewhere = control.Problemf(control.Busy, "that is in another region, and the player has a seat in this one; leave the match first")

// followReferral repeats a request in the region that a wrong_region error names. It asks on a
// second socket, which replaces the client's own only if the request succeeds. So a mistyped code
// costs the player neither their party nor their place in a queue.
func (c *Client) followReferral(ctx context.Context, referral, request control.Message) (control.Message, error) {
	request.Redirected = true
	c.mu.Lock()
	isHome, isSeated := referral.Region == c.route.home.region, c.lobby.isSeated()
	request.ID = c.calls.nextID()
	c.mu.Unlock()
	switch {
	case isHome:
		return c.ask(ctx, request)
	case isSeated:
		return control.Message{}, errSeatedElsewhere
	}

	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, errNoAnswer)
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()
	to, err := c.config.gateway(referral.Region, referral.URL)
	if err != nil {
		return control.Message{}, err
	}
	s, err := c.connect(ctx, to, "", moveTimeouts)
	if err != nil {
		return control.Message{}, c.referralError(ctx, to, err)
	}
	answer, err := s.exchange(ctx, request)
	switch {
	case err != nil:
		s.discard()
		return control.Message{}, c.referralError(ctx, to, err)
	case answer.Type == control.Failed:
		s.discard()
		return answer, nil
	}

	m := &move{to: to, reason: ToWatch, socket: s, arrived: make(chan bool, 1)}
	if answer.Type == control.InParty {
		m.reason, s.welcome.Party = ForParty, answer.Party
	}
	if err := c.adopt(m); err != nil {
		s.discard()
		return control.Message{}, err
	}
	return answer, nil
}

// adopt makes a move's socket the client's own, and returns once it is.
func (c *Client) adopt(m *move) error {
	c.mu.Lock()
	isSeated := c.lobby.isSeated() // A match may have been found meanwhile.
	if !isSeated {
		c.route.begin(m)
	}
	c.unlock()
	if isSeated {
		return errSeatedElsewhere
	}
	select {
	case arrived := <-m.arrived:
		if !arrived {
			return errDisconnected
		}
		return nil
	case <-c.ctx.Done():
		return context.Cause(c.ctx)
	}
}

// referralError says why another region did not answer.
func (c *Client) referralError(ctx context.Context, to gateway, err error) error {
	switch {
	case c.ctx.Err() != nil:
		return context.Cause(c.ctx)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case CodeOf(err) != "":
		return err
	}
	return control.Problemf(control.Unavailable, "the region %s cannot be reached: %v", to.region, err)
}

package gatewayclient

import (
	"context"
	"math/rand/v2"
	"net/http"
	"time"
)

// The list of regions is asked for with the sign-in, so it should come with it. A new guest waits
// listGrace more for it, and then connects without it.
const listGrace = 50 * time.Millisecond

// Dial signs in at a URL and connects, to the best region if the game has several. It makes one
// attempt, and retries only once it has been welcomed.
func Dial(ctx context.Context, url string, config Config) (*Client, error) {
	config.setDefaults()
	entry, err := config.gateway("", url)
	if err != nil {
		return nil, err
	}
	c := newClient(config, entry)
	s, first, err := c.firstConnection(ctx, entry)
	if err != nil {
		c.Close()
		return nil, err
	}
	c.player = *s.welcome.Player
	c.connected(s, first)
	c.goroutines.Go(func() { c.stayConnected(s) })
	return c, nil
}

func (config *Config) setDefaults() {
	if config.NewDriver == nil {
		config.NewDriver = func(m *Match) Driver { return StandardDriver{m} }
	}
	if config.Random == nil {
		config.Random = rand.Float64
	}
	if config.HTTP == nil {
		config.HTTP = http.DefaultClient
	}
}

// newClient returns a client that has begun to measure the regions.
func newClient(config Config, entry gateway) *Client {
	c := &Client{config: config, token: config.Token}
	c.ctx, c.stop = context.WithCancelCause(context.Background())
	c.lobby = lobby{client: c}
	c.route = route{client: c, home: entry, chosen: config.Region}
	c.meter = newMeter(c)
	if config.Measurement != nil {
		c.meter.assume(config.Measurement.Regions)
	} else {
		c.meter.refresh(entry)
	}
	return c
}

// firstConnection returns a socket to the region that the player should begin in, and how it was chosen.
func (c *Client) firstConnection(ctx context.Context, entry gateway) (*socket, *move, error) {
	if c.config.Token == "" && c.config.FreshToken == nil {
		token, err := entry.signIn(ctx, c.config.Name)
		if err != nil {
			return nil, nil, err
		}
		c.token = token
		// A new guest has nothing to come back to, and so can go straight to the best region.
		if c.hasRegionsWithin(ctx, listGrace) {
			return c.connectToBest(ctx, entry, nil)
		}
	}

	s, err := c.connect(ctx, entry, "", firstTimeouts)
	switch {
	case err != nil:
		return nil, nil, err
	case s.welcome.Region == "" && c.config.Region == "":
		return s, &move{to: entry}, nil
	case s.welcome.Assignment != nil || s.welcome.Party != nil:
		return s, &move{to: entry, reason: Resumed}, nil
	}
	return c.connectToBest(ctx, entry, s)
}

// connectToBest connects to the best region, or to the entry if that fails. atEntry is a socket
// that the entry has already welcomed, or nil.
func (c *Client) connectToBest(ctx context.Context, entry gateway, atEntry *socket) (*socket, *move, error) {
	best, err := c.chooseRegion(ctx, entry)
	if err == nil && atEntry != nil && (!best.tentative || best.to.region == atEntry.welcome.Region) {
		return atEntry, best, nil
	}
	atEntry.discard()
	if err != nil {
		return nil, nil, err
	}

	if best.tentative {
		if s, err := c.connect(ctx, best.to, "", moveTimeouts); err == nil {
			return s, best, nil
		}
		c.mu.Lock()
		c.meter.forget(best.to.region)
		c.mu.Unlock()
		best = &move{to: entry, reason: Returned}
	}
	s, err := c.connect(ctx, best.to, "", firstTimeouts)
	return s, best, err
}

func (c *Client) hasRegionsWithin(ctx context.Context, wait time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	c.meter.listed.await(ctx)
	return len(c.Regions()) > 0
}

// chooseRegion waits until the best region is known. The move is tentative if that is not the entry.
func (c *Client) chooseRegion(ctx context.Context, entry gateway) (*move, error) {
	c.meter.canChoose.await(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.checkRegionName(c.config.Region); err != nil {
		return nil, err
	}
	to, reason, ok := c.preferredRegion()
	if !ok {
		to = entry
	}
	return &move{to: to, reason: reason, tentative: *to.url != *entry.url}, nil
}

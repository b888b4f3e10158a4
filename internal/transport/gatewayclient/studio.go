package gatewayclient

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// maxProfileTries bounds the wait for a result's change. The gateway waits 5 s in each try.
const maxProfileTries = 6

// Profile returns the player's profile. If after is a result's id, it waits for that result's change.
func (c *Client) Profile(ctx context.Context, after string) (json.RawMessage, error) {
	u := c.gateway().url.JoinPath("v1/profile")
	u.RawQuery = url.Values{"after": {after}}.Encode()
	for range maxProfileTries {
		var own control.OwnProfile
		if err := c.fetchAsPlayer(ctx, http.MethodGet, u, nil, &own); err != nil || !own.Pending {
			return own.Profile, err
		}
	}
	return nil, control.Problemf(control.Unavailable, "the profile does not have the result %s yet", after)
}

// API calls one of the studio's routes. path is what follows /api/, with any query.
func (c *Client) API(ctx context.Context, method, path string, body []byte, answer any) error {
	route, err := url.Parse("api/" + strings.TrimPrefix(path, "/"))
	if err != nil {
		return fmt.Errorf("the route's path: %w", err)
	}
	u := c.gateway().url.JoinPath(route.EscapedPath())
	u.RawQuery = route.RawQuery
	return c.fetchAsPlayer(ctx, method, u, body, answer)
}

func (c *Client) fetchAsPlayer(ctx context.Context, method string, u *url.URL, body []byte, answer any) (err error) {
	token := c.Token()
	if c.config.FreshToken != nil {
		token, err = c.config.FreshToken(ctx)
	}
	if err != nil {
		return fmt.Errorf("getting a token: %w", err)
	}
	return c.gateway().fetchAs(ctx, token, method, u, body, answer)
}

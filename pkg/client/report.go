package client

import (
	"context"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// Report tells the operators about another player of this client's latest match, by their id. The
// gateway attaches the chat that this client last heard there. The reason may have up to 200 characters.
func (c *Client) Report(ctx context.Context, player, reason string) error {
	_, err := c.inner.Call(ctx, control.Message{Type: control.Report, Reported: player, Text: reason})
	return asError(err)
}

package studio

import (
	"context"

	"github.com/tickyard/tickyard/internal/cluster/hooks"
)

// A Text is something that a player wrote, and that other players are about to see.
type Text struct {
	Player Player
	// Text already has asterisks in place of the words on the operator's list.
	Text string
	// IsName is set for the player's name. Otherwise the text is a chat message.
	IsName bool
}

func (spec Spec[P]) callModerate(ctx context.Context, t hooks.Text) (string, error) {
	return spec.Moderate(ctx, Text{Player: Player(t.Player), Text: t.Text, IsName: t.IsName})
}

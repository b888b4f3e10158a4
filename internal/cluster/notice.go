package cluster

import (
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Notice is the admin's word to every gateway and pod. It has one of Ban, Unban, Kick,
// Announce and Arranged.
type Notice struct {
	Ban      *Ban   `json:"ban,omitzero"`
	Unban    bool   `json:"unban,omitzero"`
	Kick     bool   `json:"kick,omitzero"`
	Announce bool   `json:"announce,omitzero"`
	Arranged bool   `json:"arranged,omitzero"` // a studio's backend has seated Player in Room
	Text     string `json:"text,omitzero"`     // the reason, or the announcement
	// Whom it concerns. An announcement with neither is for everybody.
	Player string `json:"player,omitzero"`
	Room   string `json:"room,omitzero"`
}

// IsForAllRegions reports whether a notice concerns more than the region in which it is posted. A room
// is in one region only.
func (n Notice) IsForAllRegions() bool { return n.Room == "" }

// Expulsion returns what to tell a player whom a notice takes out of their match or
// queue, or nil if it does not.
func (n Notice) Expulsion() *control.Problem {
	switch {
	case n.Ban != nil:
		return n.Ban.Problem()
	case n.Kick:
		return because(control.Kicked, "an operator has removed you", n.Text)
	}
	return nil
}

// A Ban keeps a player out.
type Ban struct {
	Player string    `json:"player"`
	Reason string    `json:"reason,omitzero"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Until  time.Time `json:"until,omitzero"` // zero for ever
}

// Holds reports whether a ban has yet to end. A nil one does not hold.
func (b *Ban) Holds(now time.Time) bool { return b != nil && (b.Until.IsZero() || now.Before(b.Until)) }

// Problem words a ban for its player.
func (b *Ban) Problem() *control.Problem {
	what := "you are banned"
	if !b.Until.IsZero() {
		what += " until " + b.Until.UTC().Format("2 January 2006, 15:04 MST")
	}
	return because(control.Banned, what, b.Reason)
}

func because(code control.Code, what, reason string) *control.Problem {
	if reason != "" {
		what += ": " + reason
	}
	return &control.Problem{Code: code, Message: what}
}

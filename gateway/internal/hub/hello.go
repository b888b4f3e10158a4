package hub

import (
	"context"
	"errors"
	"time"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/accounts"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// HelloTimeout is how long a new connection has to send its hello.
const HelloTimeout = 10 * time.Second

// ErrNoGuests refuses a guest where guests are turned off.
var ErrNoGuests = control.Problemf(control.NoGuests, "this game has no guests; sign in with your account")

// An Identity is who a connection's hello has proved its player to be.
type Identity struct {
	member       cluster.Member
	isGuest      bool
	renewedToken string // It replaces the player's token, unless it is empty.
	transfer     string // It is the token of a redirect, or empty.
}

// Hello checks a connection's first frame. It waits only to fetch the keys of a studio's accounts.
func (h *Hub) Hello(ctx context.Context, frame []byte) (Identity, *control.Problem) {
	hello, _ := control.DecodeRequest(frame) // A frame that cannot be decoded has no type.
	member, problem := h.identify(ctx, hello)
	if problem != nil {
		h.Report.Drop("bad_hello")
		return Identity{}, problem
	}
	_, notGuest := h.config.Keys.CheckPlayer(hello.Token)
	return Identity{member: member, isGuest: notGuest == nil, renewedToken: h.config.Keys.RenewPlayer(hello.Token), transfer: hello.Transfer}, nil
}

// identify returns who a hello's token says its holder is.
func (h *Hub) identify(ctx context.Context, hello control.Message) (cluster.Member, *control.Problem) {
	if hello.Type != control.Hello {
		return cluster.Member{}, control.Problemf(control.BadRequest, "the first message must be a hello")
	}
	if hello.Protocol != control.Protocol {
		return cluster.Member{}, control.Problemf(control.BadProtocol, "the client speaks protocol %d and this server speaks %d", hello.Protocol, control.Protocol)
	}
	return h.checkToken(ctx, hello.Token)
}

// Identify returns the holder of the token in an HTTP request, unless they are banned.
func (h *Hub) Identify(ctx context.Context, token string) (control.Player, *control.Problem) {
	member, problem := h.checkToken(ctx, token)
	if problem != nil {
		return control.Player{}, problem
	}
	ctx, cancel := h.tasks.WithTimeout(ctx, catalog.Patience)
	defer cancel()
	if ban := h.lobby.Bans.Find(ctx, member.ID, h.tasks.Now()); ban != nil {
		return control.Player{}, ban.Problem()
	}
	return member.Player, nil
}

// checkToken returns a token's holder: a guest, or one of a studio's own accounts.
func (h *Hub) checkToken(ctx context.Context, token string) (cluster.Member, *control.Problem) {
	guest, err := h.config.Keys.CheckPlayer(token)
	switch {
	case err == nil && h.config.NoGuests:
		return cluster.Member{}, ErrNoGuests
	case err == nil:
		return cluster.Member{Player: guest}, nil
	case h.config.Accounts == nil:
		return cluster.Member{}, badToken(err)
	}
	account, err := h.config.Accounts.Check(ctx, token)
	switch {
	case errors.Is(err, accounts.ErrUnavailable):
		return cluster.Member{}, h.Report.Unavailable("check your token", err)
	case err != nil:
		return cluster.Member{}, badToken(err)
	}
	return cluster.Member{Player: control.Player{ID: account.ID, Name: account.Name}, Granted: account.Data}, nil
}

func badToken(err error) *control.Problem {
	return control.Problemf(control.BadToken, "%v; sign in again", err)
}

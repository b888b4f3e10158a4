package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/accounts"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const maxSignIn = 4 << 10

var errNoGuests = control.Problemf(control.NoGuests, "this game has no guests; sign in with your account")

// signIn makes a guest. Nothing is stored: the token is the account.
func (g *gateway) signIn(w http.ResponseWriter, r *http.Request) {
	if g.settings.NoGuests {
		reply(w, http.StatusForbidden, errNoGuests)
		return
	}
	name, err := readName(http.MaxBytesReader(w, r.Body, maxSignIn))
	if err != nil {
		g.drop("bad_sign_in")
		reply(w, http.StatusBadRequest, control.Problemf(control.BadRequest, "%v", err))
		return
	}
	player := control.Player{ID: token.NewID(), Name: name}
	reply(w, http.StatusOK, control.SignedIn{Token: g.Keys.SignPlayer(player), Player: player})
}

func readName(body io.Reader) (string, error) {
	var request control.SignIn
	if err := json.NewDecoder(body).Decode(&request); err != nil && !errors.Is(err, io.EOF) {
		return "", fmt.Errorf(`the body must be JSON such as {"name": "Ada"}, of at most %d bytes`, maxSignIn)
	}
	return accounts.CleanName(request.Name)
}

// identify returns who a token says its holder is: a guest, or one of a studio's
// own accounts.
func (g *gateway) identify(ctx context.Context, signed string) (cluster.Member, *control.Problem) {
	guest, err := g.Keys.CheckPlayer(signed)
	switch {
	case err == nil && g.settings.NoGuests:
		return cluster.Member{}, errNoGuests
	case err == nil:
		return cluster.Member{Player: guest}, nil
	case g.settings.Accounts != nil:
		var a accounts.Account
		if a, err = g.settings.Accounts.Check(ctx, signed); err == nil {
			return cluster.Member{Player: control.Player{ID: a.ID, Name: a.Name}, Granted: a.Data}, nil
		}
	}
	if errors.Is(err, accounts.ErrUnavailable) {
		return cluster.Member{}, g.unavailable("check your token", err)
	}
	return cluster.Member{}, control.Problemf(control.BadToken, "%v; sign in again", err)
}

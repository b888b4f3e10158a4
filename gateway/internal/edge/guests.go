package edge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/gateway/internal/hub"
	"github.com/tickyard/tickyard/gateway/internal/report"
	"github.com/tickyard/tickyard/internal/cluster/accounts"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// maxSignIn bounds the body of a sign-in, in bytes.
const maxSignIn = 4 << 10

// A guestHandler signs guests in.
type guestHandler struct {
	catalog  *catalog.Catalog
	keys     *token.Keys
	report   *report.Reporter
	noGuests bool
}

// signIn makes a guest. Nothing is stored: the token is the account.
func (g guestHandler) signIn(w http.ResponseWriter, r *http.Request) {
	if g.noGuests {
		reply(w, http.StatusForbidden, hub.ErrNoGuests)
		return
	}
	name, err := readName(http.MaxBytesReader(w, r.Body, maxSignIn))
	if err == nil && g.catalog.Latest().Words.Blocks(name) {
		err = errors.New("the name has a word that is not allowed; choose another")
	}
	if err != nil {
		g.report.Drop("bad_sign_in")
		reply(w, http.StatusBadRequest, control.Problemf(control.BadRequest, "%v", err))
		return
	}
	player := control.Player{ID: token.NewID(), Name: name}
	reply(w, http.StatusOK, control.SignedIn{Token: g.keys.SignPlayer(player), Player: player})
}

func readName(body io.Reader) (string, error) {
	var request control.SignIn
	err := json.NewDecoder(body).Decode(&request)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", fmt.Errorf(`the body must be JSON such as {"name": "Ada"}, of at most %d bytes`, maxSignIn)
	}
	return accounts.CleanName(request.Name)
}

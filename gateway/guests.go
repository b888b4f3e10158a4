package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/token"
)

const (
	maxName   = 24 // code points
	maxSignIn = 4 << 10
)

// signIn makes a guest. Nothing is stored: the token is the account.
func (g *gateway) signIn(w http.ResponseWriter, r *http.Request) {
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
	name := strings.TrimSpace(request.Name)
	switch length := utf8.RuneCountInString(name); {
	case length == 0:
		return fmt.Sprintf("Guest %04d", rand.IntN(10000)), nil
	case length > maxName:
		return "", fmt.Errorf("the name has %d characters; the most is %d", length, maxName)
	case strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }):
		return "", errors.New("the name has a line break or another control character")
	case strings.ContainsFunc(name, reordersText):
		return "", errors.New("the name has a character that reorders the text around it")
	case !strings.ContainsFunc(name, visible):
		return "", errors.New("the name has nothing that can be seen")
	}
	return name, nil
}

// reordersText reports the embeddings, overrides and isolates. The two marks
// that right-to-left names may need affect only their own place.
func reordersText(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) && r >= '\u202a' }

func visible(r rune) bool {
	const blankBraille = '\u2800'
	return unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r) && r != blankBraille
}

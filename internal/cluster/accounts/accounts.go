// Package accounts checks the JWTs with which a studio vouches for its own
// players, and holds the rules for players' names.
package accounts

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/golang-jwt/jwt/v5"
)

const (
	// leeway is how far the studio's clock may be from ours.
	leeway = 30 * time.Second

	// In bytes.
	maxToken = 16 << 10
	maxID    = 128
	maxData  = 1 << 10
)

// ErrUnavailable reports that a token could not be checked, because the key
// for it could not be fetched. The same token may pass later.
var ErrUnavailable = errors.New("accounts cannot be checked just now; try again in a moment")

// Settings say whose tokens to accept. They need one of Key and JWKS.
type Settings struct {
	Key      string // a shared secret, or a public key in PEM
	JWKS     string // the URL of a set of public keys
	Issuer   string // what iss must be
	Audience string // what aud must be or include

	// AudienceClaim is checked in place of aud, for a provider whose tokens have none.
	AudienceClaim string
	// NameClaim is where to look for the name first. Dots lead into objects.
	NameClaim string
}

// An Account is what a token says of its holder.
type Account struct {
	ID, Name string
	Data     json.RawMessage // an object, or nil
}

// A Verifier checks tokens. It is safe for concurrent use.
type Verifier struct {
	issuer, audience         string
	audienceClaim, nameClaim string
	parser                   *jwt.Parser
	keys                     keySource
}

// A keySource finds the key for a token. It refuses an algorithm that is not
// meant for its keys, so that a public key can never serve as a secret.
type keySource interface {
	keyFor(context.Context, *jwt.Token) (any, error)
}

// Open checks the settings. It does not wait for a JWKS, which it keeps fresh
// until ctx ends.
func Open(ctx context.Context, s Settings, log *slog.Logger) (*Verifier, error) {
	v := &Verifier{issuer: s.Issuer, audience: s.Audience, audienceClaim: cmp.Or(s.AudienceClaim, "aud"), nameClaim: s.NameClaim}
	options := []jwt.ParserOption{jwt.WithIssuer(s.Issuer), jwt.WithExpirationRequired(), jwt.WithLeeway(leeway), jwt.WithJSONNumber()}
	if v.audienceClaim == "aud" {
		options = append(options, jwt.WithAudience(s.Audience))
	}
	v.parser = jwt.NewParser(options...)
	var err error
	switch {
	case s.Issuer == "" || s.Audience == "":
		err = errors.New("accounts need an issuer and an audience")
	case (s.Key == "") == (s.JWKS == ""):
		err = errors.New("accounts need a key or a JWKS, and not both")
	case s.Key != "":
		v.keys, err = parseKey(s.Key)
	default:
		v.keys, err = watchJWKS(ctx, s.JWKS, log)
	}
	if err != nil {
		return nil, err
	}
	return v, nil
}

// Check returns the account that a token vouches for. Its errors may be shown
// to the player, and quote nothing from the token.
func (v *Verifier) Check(ctx context.Context, token string) (Account, error) {
	if len(token) > maxToken {
		return Account{}, fmt.Errorf("the token has %d bytes; the most is %d", len(token), maxToken)
	}
	claims := jwt.MapClaims{} // a struct would take "Sub" for "sub"
	var keyErr error
	_, err := v.parser.ParseWithClaims(token, claims, func(t *jwt.Token) (key any, _ error) {
		key, keyErr = v.keys.keyFor(ctx, t)
		return key, keyErr
	})
	if err != nil {
		return Account{}, cmp.Or(keyErr, v.explain(err, claims))
	}
	if !includes(claims[v.audienceClaim], v.audience) {
		return Account{}, v.wrongAudience()
	}
	return v.accountOf(claims)
}

func (v *Verifier) wrongAudience() error {
	return fmt.Errorf("the token's audience (%s) must include %q", v.audienceClaim, v.audience)
}

// includes reports whether a claim is a text, or is a list that has it.
func includes(claim any, text string) bool {
	list, _ := claim.([]any)
	return claim == text || slices.Contains(list, any(text))
}

// textAt returns the text of the claim with that name, or else at that path of names and dots.
// The whole name comes first, because Auth0's custom claims are named with URLs.
func textAt(claims map[string]any, path string) string {
	if text, ok := claims[path].(string); ok {
		return text
	}
	outer, rest, _ := strings.Cut(path, ".")
	if inner, ok := claims[outer].(map[string]any); ok {
		return textAt(inner, rest)
	}
	return ""
}

func (v *Verifier) explain(err error, claims jwt.MapClaims) error {
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed):
		return errors.New("the token is not a JWT")
	case errors.Is(err, jwt.ErrTokenUnverifiable):
		return errors.New("this server has no key for the token's algorithm (alg)")
	case !errors.Is(err, jwt.ErrTokenInvalidClaims):
		return errors.New("the token's signature does not match the key that this server has")
	case errors.Is(err, jwt.ErrTokenExpired):
		return errors.New("the token has expired")
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return errors.New("the token is not valid yet (nbf)")
	case claims["iss"] != v.issuer:
		return fmt.Errorf("the token's issuer (iss) must be %q", v.issuer)
	case errors.Is(err, jwt.ErrTokenInvalidAudience) || claims[v.audienceClaim] == nil:
		return v.wrongAudience()
	case claims["exp"] == nil:
		return errors.New("the token has no expiry (exp)")
	default:
		return errors.New("the token's exp and nbf must be seconds since 1970, and its aud must be text")
	}
}

func (v *Verifier) accountOf(claims jwt.MapClaims) (Account, error) {
	text := func(claim string) string { s, _ := claims[claim].(string); return s }
	id := text("sub")
	// Decoding turns all broken text into U+FFFD, which would make two IDs one.
	unfit := func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }
	if id == "" || len(id) > maxID || strings.ContainsFunc(id, unfit) {
		return Account{}, fmt.Errorf("the token's subject (sub) must be text of 1 to %d bytes, with no control characters", maxID)
	}
	data, err := playerData(claims["player_data"])
	if err != nil {
		return Account{}, err
	}
	name := cmp.Or(fitName(text("name")), fitName(text("preferred_username")), fitName(text("nickname")), madeUpName(id))
	if v.nameClaim != "" {
		name = cmp.Or(fitName(textAt(claims, v.nameClaim)), name)
	}
	return Account{id, name, data}, nil
}

// playerData writes the claim without spaces, which is how it is measured.
func playerData(claim any) (json.RawMessage, error) {
	if claim == nil {
		return nil, nil
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if _, ok := claim.(map[string]any); !ok || encoder.Encode(claim) != nil {
		return nil, errors.New("the token's player_data must be a JSON object")
	}
	data := bytes.TrimSpace(text.Bytes())
	if len(data) > maxData {
		return nil, fmt.Errorf("the token's player_data has %d bytes; the most is %d", len(data), maxData)
	}
	return data, nil
}

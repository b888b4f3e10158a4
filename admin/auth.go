package admin

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

func problem(status int, format string, args ...any) error {
	return huma.NewError(status, fmt.Sprintf(format, args...))
}

// writeProblem responds with a problem, for a request that has not reached an operation.
func writeProblem(w http.ResponseWriter, status int, format string, args ...any) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	// This fails only if the client has gone.
	_ = json.NewEncoder(w).Encode(problem(status, format, args...))
}

type tokenKey struct{}

func tokenOf(ctx context.Context) Token {
	return ctx.Value(tokenKey{}).(Token)
}

// authorize checks the token of every request. Tokens come only in a header, which a browser
// never sends by itself, so no other site's page can act for an operator.
func (a *admin) authorize(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		switch token, known := a.findToken(r.Header.Get("Authorization")); {
		case !known:
			a.drop("bad_token")
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeProblem(w, http.StatusUnauthorized, `this needs the header "Authorization: Bearer TOKEN", with a token that admin was started with`)
		case !token.Operator && r.Method != http.MethodGet && r.Method != http.MethodHead:
			a.drop("read_only_token")
			writeProblem(w, http.StatusForbidden, "this token can only read; a change needs an operator's")
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), tokenKey{}, token)))
		}
	})
}

// findToken compares hashes, so that the time it takes does not reveal even a token's length.
func (a *admin) findToken(header string) (Token, bool) {
	scheme, secret, _ := strings.Cut(header, " ")
	given := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	for _, t := range a.tokens {
		if known := sha256.Sum256([]byte(t.Secret)); subtle.ConstantTimeCompare(given[:], known[:]) == 1 {
			return t, strings.EqualFold(scheme, "Bearer")
		}
	}
	return Token{}, false
}

func (*admin) getToken(ctx context.Context, _ *struct{}) (adminapi.Holder, error) {
	h := adminapi.Holder{Name: tokenOf(ctx).Name, Role: "reader"}
	if tokenOf(ctx).Operator {
		h.Role = "operator"
	}
	return h, nil
}

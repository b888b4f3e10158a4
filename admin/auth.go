package admin

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tickyard/tickyard/admin/internal/peer"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

func problem(status int, format string, args ...any) error {
	return huma.NewError(status, fmt.Sprintf(format, args...))
}

// asProblem reports an error that has no HTTP status as a failure of Redis.
func asProblem(err error) huma.StatusError {
	if known, ok := errors.AsType[huma.StatusError](err); ok {
		return known
	}
	if failed, ok := errors.AsType[*peer.Error](err); ok {
		return huma.NewError(failed.Status, failed.Message)
	}
	if errors.Is(err, errRegionSilent) {
		return huma.NewError(http.StatusGatewayTimeout, err.Error())
	}
	if errors.Is(err, store.ErrRecordsAway) {
		return huma.NewError(http.StatusServiceUnavailable, err.Error()+"; until it is back, only this region's pods, rooms and queues can be steered from here")
	}
	return huma.NewError(http.StatusServiceUnavailable, "Redis did not do its part: "+err.Error())
}

// writeError responds with an error, for a request that has not reached an operation.
func writeError(w http.ResponseWriter, err error) {
	p := asProblem(err)
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(p.GetStatus())
	// This fails only if the client has gone.
	_ = json.NewEncoder(w).Encode(p)
}

func writeProblem(w http.ResponseWriter, status int, format string, args ...any) {
	writeError(w, problem(status, format, args...))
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
		token, known := a.findToken(r.Header.Get("Authorization"))
		if !known {
			a.drop("bad_token")
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeProblem(w, http.StatusUnauthorized, `this needs the header "Authorization: Bearer TOKEN", with a token that admin was started with`)
			return
		}
		a.serveAs(token, next, w, r)
	})
}

// serveAs serves a request for a token's holder, if their role allows it.
func (a *admin) serveAs(token Token, next http.Handler, w http.ResponseWriter, r *http.Request) {
	if !token.Operator && r.Method != http.MethodGet && r.Method != http.MethodHead {
		a.drop("read_only_token")
		writeProblem(w, http.StatusForbidden, "this token can only read; a change needs an operator's")
		return
	}
	next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), tokenKey{}, token)))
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

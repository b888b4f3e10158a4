package accounts

import (
	"context"
	"crypto/ecdsa"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
)

var base64URL = base64.RawURLEncoding.EncodeToString

func jwk(kid string, key *ecdsa.PrivateKey) string {
	point := must(key.PublicKey.Bytes())
	return fmt.Sprintf(`{"kty":"EC","crv":"P-256","alg":"ES256","kid":%q,"x":%q,"y":%q}`, kid, base64URL(point[1:33]), base64URL(point[33:]))
}

func keySet(keys ...string) string { return `{"keys":[` + strings.Join(keys, ",") + `]}` }

func signAs(kid string, key any) string {
	token := jwt.NewWithClaims(jwt.SigningMethodES256, claims(nil))
	token.Header["kid"] = kid
	return must(token.SignedString(key))
}

func TestAJWKSOverHTTP(t *testing.T) {
	key := newKey()
	sharedKey := fmt.Sprintf(`{"kty":"oct","kid":"shared","k":%q}`, base64URL([]byte(secret)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/keys":
			fmt.Fprint(w, keySet(`{"kty":"new"}`, `{"kty":"RSA","n":7}`, sharedKey, jwk("a", key)))
		case "/moved":
			http.Redirect(w, r, "/keys", http.StatusFound)
		case "/endless":
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat(" ", 4096))
			}
		case "/discovery":
			fmt.Fprint(w, `{"jwks_uri":"/keys"}`)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)

	v := open(t, Settings{JWKS: server.URL + "/keys"})
	expect(t, v, signAs("a", key), "")
	expect(t, v, sign("ES256", key, nil), "")
	expect(t, v, signAs("a", newKey()), "signature")
	expect(t, v, shared(nil), "(alg)")
	var wg sync.WaitGroup
	for _, path := range []string{"/moved", "/endless", "/discovery", "/missing"} {
		wg.Go(func() {
			expect(t, open(t, Settings{JWKS: server.URL + path}), signAs("a", key), ErrUnavailable.Error())
		})
	}
	wg.Wait()
}

// A studio publishes a JWKS in virtual time.
type studio struct {
	published atomic.Value // a JWKS, down or stuck
	fetches   atomic.Int32
}

const down, stuck = "down", "stuck"

func newStudio(t *testing.T, published string) (*studio, *Verifier) {
	s, v := &studio{}, open(t, Settings{Key: secret})
	s.published.Store(published)
	v.keys = follow(t.Context(), s.fetch, quiet)
	synctest.Wait()
	return s, v
}

func (s *studio) fetch(ctx context.Context) (keyfunc.Keyfunc, error) {
	s.fetches.Add(1)
	select {
	case <-time.After(time.Millisecond):
	case <-ctx.Done():
	}
	switch published := s.published.Load().(string); published {
	case stuck:
		<-ctx.Done()
		return nil, ctx.Err()
	case down:
		return nil, errors.New("connection refused")
	default:
		return (&keyReader{log: quiet}).read(ctx, strings.NewReader(published))
	}
}

func TestKeysRotate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := newKey(), newKey()
		s, v := newStudio(t, keySet(jwk("a", a)))
		expect(t, v, signAs("a", a), "")
		s.published.Store(keySet(jwk("a", a), jwk("b", b)))
		expect(t, v, signAs("b", b), "")

		s.published.Store(keySet(jwk("b", b)))
		<-time.After(refreshEvery + time.Second)
		expect(t, v, signAs("a", a), "(kid) is not in")
	})
}

func TestUnknownKeysShareAFewFetches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key := newKey()
		s, v := newStudio(t, keySet(jwk("a", key)))
		var wg sync.WaitGroup
		for i := range 200 {
			wg.Go(func() { expect(t, v, signAs(fmt.Sprint(i), key), "(kid) is not in") })
			<-time.After(5 * minFetchGap / 200)
		}
		wg.Wait()
		if n := s.fetches.Load(); n > 6 {
			t.Errorf("there were %d fetches; want the first and five more", n)
		}
	})
}

func TestAJWKSThatIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := newKey(), newKey()
		s, v := newStudio(t, down)
		expect(t, v, signAs("a", a), ErrUnavailable.Error())
		<-time.After(time.Second)
		s.published.Store(keySet(jwk("a", a)))
		expect(t, v, signAs("a", a), "")

		for _, state := range []string{down, stuck} {
			s.published.Store(state)
			<-time.After(2 * refreshEvery)
			start := time.Now()
			expect(t, v, signAs("a", a), "")
			expect(t, v, signAs("b", b), ErrUnavailable.Error())
			if took := time.Since(start); took > maxKeyWait {
				t.Errorf("with the JWKS %s, a check took %v", state, took)
			}
		}
	})
}

package accounts

import (
	"bytes"
	"crypto/rand"
	"crypto/sha1"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"log/slog"
	"math/big"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func publish(t *testing.T, keys ...string) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, keySet(keys...)) }))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAKeyWorksThoughItsThumbprintIsEncodedFromHex(t *testing.T) {
	key := newKey()
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	thumbprint := base64URL(fmt.Appendf(nil, "%X", sha1.Sum(certificate)))
	members := fmt.Sprintf(`{"x5c":[%q],"x5t":%q,`, base64.StdEncoding.EncodeToString(certificate), thumbprint)
	url := publish(t, strings.Replace(jwk("a", key), "{", members, 1))
	expect(t, open(t, Settings{JWKS: url}), signAs("a", key), "")
}

func TestAKeyWorksThoughGoRefusesItsCertificate(t *testing.T) {
	key := newKey()
	url := publish(t, strings.Replace(jwk("a", key), "{", `{"x5c":["MAA="],`, 1))
	expect(t, open(t, Settings{JWKS: url}), signAs("a", key), "")
}

func TestASkippedKeyIsLoggedOnce(t *testing.T) {
	key := newKey()
	url := publish(t, `{"kty":"new","kid":"odd"}`, jwk("a", key))
	var logged bytes.Buffer
	log := slog.New(slog.NewTextHandler(&logged, nil))
	v := must(Open(t.Context(), Settings{JWKS: url, Issuer: "studio", Audience: "game"}, log))
	expect(t, v, signAs("a", key), "")
	expect(t, v, signAs("odd", key), "not in the studio's JWKS") // This causes a second fetch.
	if count := strings.Count(logged.String(), "kid=odd"); count != 1 {
		t.Errorf("the log names the key %d times, want once:\n%s", count, &logged)
	}
}

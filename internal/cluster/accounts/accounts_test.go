package accounts

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const secret = "a shared secret of thirty-two bytes"

var quiet = slog.New(slog.DiscardHandler)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, s Settings) *Verifier {
	s.Issuer, s.Audience = "studio", "game"
	return must(Open(t.Context(), s, quiet))
}

// claims returns good claims with some changes. A nil takes a claim away.
func claims(changes jwt.MapClaims) jwt.MapClaims {
	c := jwt.MapClaims{"iss": "studio", "aud": "game", "sub": "ada", "exp": in(time.Hour)}
	maps.Copy(c, changes)
	maps.DeleteFunc(c, func(_ string, v any) bool { return v == nil })
	return c
}

func in(d time.Duration) int64 { return time.Now().Add(d).Unix() }

func sign(alg string, key any, changes jwt.MapClaims) string {
	return must(jwt.NewWithClaims(jwt.GetSigningMethod(alg), claims(changes)).SignedString(key))
}

func shared(changes jwt.MapClaims) string { return sign("HS256", []byte(secret), changes) }

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func publicPEM(key crypto.Signer) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(key.Public()))}))
}

// expect wants a token refused with some words, or accepted if there are none.
func expect(t *testing.T, v *Verifier, token, want string) {
	t.Helper()
	_, err := v.Check(t.Context(), token)
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), token) {
		t.Errorf("got %v; want %q", err, want)
	}
	if errors.Is(err, ErrUnavailable) != (want == ErrUnavailable.Error()) {
		t.Errorf("%v is mistaken as to ErrUnavailable", err)
	}
}

func TestClaimsAreChecked(t *testing.T) {
	v := open(t, Settings{Key: secret})
	for _, c := range []struct {
		claim string
		value any
		want  string
	}{
		{"exp", in(-time.Second), ""},
		{"exp", in(-time.Minute), "has expired"},
		{"exp", nil, "no expiry"},
		{"exp", "tomorrow", "seconds since 1970"},
		{"nbf", in(10 * time.Second), ""},
		{"nbf", in(time.Hour), "not valid yet"},
		{"iss", "other", `(iss) must be "studio"`},
		{"iss", []string{"studio"}, "(iss)"},
		{"iss", nil, "(iss)"},
		{"aud", []string{"shop", "game"}, ""},
		{"aud", "shop", `(aud) must include "game"`},
		{"aud", nil, "(aud)"},
		{"sub", strings.Repeat("é", 64), ""},
		{"sub", strings.Repeat("é", 64) + "e", "(sub)"},
		{"sub", nil, "(sub)"},
		{"sub", 7, "(sub) must be text"},
		{"sub", "a\nb", "(sub)"},
		{"sub", json.RawMessage(`"\ud800"`), "(sub)"},
		{"player_data", map[string]string{"a": strings.Repeat("<", 1016)}, ""},
		{"player_data", map[string]string{"a": strings.Repeat("<", 1017)}, "has 1025 bytes"},
		{"player_data", []int{1}, "a JSON object"},
		{"player_data", "{}", "a JSON object"},
		{"padding", strings.Repeat("x", maxToken), "the most is 16384"},
	} {
		t.Run(c.claim, func(t *testing.T) { expect(t, v, shared(jwt.MapClaims{c.claim: c.value}), c.want) })
	}
	expect(t, v, "hunter2", "not a JWT")
	expect(t, v, sign("HS256", []byte(secret+"!"), nil), "signature")
	expect(t, v, sign("none", jwt.UnsafeAllowNoneSignatureType, nil), "(alg)")
}

func TestAnAccountIsReadFromItsClaims(t *testing.T) {
	v := open(t, Settings{Key: secret})
	const id, data = " Auth0|{Ada}.* ", `{"coins":9007199254740993,"hat":"🎩"}`
	got := must(v.Check(t.Context(), shared(jwt.MapClaims{"sub": id, "player_data": json.RawMessage(data)})))
	if got.ID != id || string(got.Data) != data {
		t.Errorf("got %q with %s", got.ID, got.Data)
	}
	for want, c := range map[string]jwt.MapClaims{
		"이름":              {"name": " 이름 ", "preferred_username": "user", "nickname": "nick"},
		"user":            {"name": "\u200b", "preferred_username": "user", "nickname": "nick"},
		"nick":            {"name": 7, "nickname": "nick"},
		madeUpName("ada"): {"email": "ada@example.com"},
	} {
		if got := must(v.Check(t.Context(), shared(c))); got.Name != want || got.Data != nil {
			t.Errorf("%v gives %+v; want the name %q", c, got, want)
		}
	}
}

func TestAPublicKeyChecksOnlyItsOwnAlgorithms(t *testing.T) {
	rsaKey := must(rsa.GenerateKey(rand.Reader, 2048))
	_, edKey, _ := ed25519.GenerateKey(rand.Reader)
	for alg, key := range map[string]crypto.Signer{"RS256": rsaKey, "PS384": rsaKey, "ES256": newKey(), "EdDSA": edKey} {
		text := publicPEM(key)
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", `\n`)} {
			v := open(t, Settings{Key: saved})
			expect(t, v, sign(alg, key, nil), "")
			expect(t, v, sign("HS256", []byte(saved), nil), "(alg)")
			expect(t, v, sign("none", jwt.UnsafeAllowNoneSignatureType, nil), "(alg)")
		}
	}
	expect(t, open(t, Settings{Key: publicPEM(newKey())}), sign("ES256", newKey(), nil), "signature")
}

func TestBadSettings(t *testing.T) {
	key := newKey()
	with := func(key, jwks string) Settings {
		return Settings{Key: key, JWKS: jwks, Issuer: "studio", Audience: "game"}
	}
	private := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})
	bare := base64.StdEncoding.EncodeToString(must(x509.MarshalPKIXPublicKey(key.Public())))
	for _, c := range []struct {
		Settings
		want string
	}{
		{Settings{Key: secret, Issuer: "studio"}, "an audience"},
		{with("", ""), "a key or a JWKS"},
		{with(secret, "http://127.0.0.1"), "not both"},
		{with("", "127.0.0.1/keys"), "malformed"},
		{with("short", ""), "has 5 bytes"},
		{with(publicPEM(key)[:80], ""), "damaged"},
		{with(string(private), ""), "give the public key"},
		{with(bare, ""), "must be in PEM"},
		{with(jwk("a", key), ""), "must be in PEM"},
		{with(publicPEM(must(rsa.GenerateKey(rand.Reader, 1024))), ""), "1024 bits"},
	} {
		if _, err := Open(t.Context(), c.Settings, quiet); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v; want %q", err, c.want)
		}
	}
}

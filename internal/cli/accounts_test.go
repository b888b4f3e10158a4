package cli

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

func TestAccountFlags(t *testing.T) {
	key, log := strings.Repeat("k", 32), slog.New(slog.DiscardHandler)
	file := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(file, []byte("\ufeff"+key+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
		"iss": "i", "aud": "a", "sub": "ada", "exp": time.Now().Add(time.Hour).Unix(),
	}).SignedString([]byte(key))
	if err != nil {
		t.Fatal(err)
	}
	named := func(f accountFlags) accountFlags { f.JWTIssuer, f.JWTAudience = "i", "a"; return f }

	t.Setenv(jwtKeyVariable, "")
	if v, err := (accountFlags{}).openAccounts(t.Context(), log); v != nil || err != nil {
		t.Errorf("with no flags: got %v, %v; want no verifier", v, err)
	}
	for _, c := range []struct {
		variable string
		flags    accountFlags
		want     string
	}{
		{key + "\n", named(accountFlags{NoGuests: true}), ""},
		{"", named(accountFlags{JWTKeyFile: file}), ""},
		{key, accountFlags{JWTIssuer: "i", JWTAudience: "ada", JWTAudienceClaim: "sub"}, ""},
		{"", accountFlags{NoGuests: true}, "would let nobody in"},
		{"", accountFlags{JWTIssuer: "i"}, "need a key"},
		{key, accountFlags{JWTIssuer: "i"}, "TICKYARD_JWT_KEY needs both"},
		{key, named(accountFlags{JWTKeyFile: file}), "keep one"},
		{"short", named(accountFlags{}), "TICKYARD_JWT_KEY: the shared key has 5 bytes"},
		{"", named(accountFlags{JWTKeyFile: "nowhere"}), "--jwt-key-file: open nowhere"},
		{"", named(accountFlags{JWTKeyFile: os.DevNull}), "is empty"},
		{"", named(accountFlags{JWKSURL: "keys"}), "--jwks-url: "},
	} {
		t.Setenv(jwtKeyVariable, c.variable)
		v, err := c.flags.openAccounts(t.Context(), log)
		if c.want != "" {
			wantUsageError(t, err, c.want)
		} else if err != nil {
			t.Error(err)
		} else if _, err := v.Check(t.Context(), token); err != nil {
			t.Error(err)
		}
	}
}

package cli

import (
	"context"
	"log/slog"
	"os"
	"strings"

	"github.com/tickyard/tickyard/internal/cluster/accounts"
)

// Like the cluster's secret, a shared key has no flag.
const jwtKeyVariable = "TICKYARD_JWT_KEY"

// accountFlags are those that gateway and dev share, for a studio's own accounts.
type accountFlags struct {
	JWKSURL          string `name:"jwks-url" placeholder:"URL" help:"Accept players' JWTs that are signed with a key of this JWKS."`
	JWTKeyFile       string `name:"jwt-key-file" placeholder:"FILE" help:"Accept players' JWTs under this shared key or PEM public key. TICKYARD_JWT_KEY can hold the key itself."`
	JWTIssuer        string `name:"jwt-issuer" placeholder:"ISS" help:"The issuer that a player's JWT must name."`
	JWTAudience      string `name:"jwt-audience" placeholder:"AUD" help:"The audience that a player's JWT must name."`
	JWTAudienceClaim string `name:"jwt-audience-claim" placeholder:"CLAIM" help:"Look for the audience in this claim in place of aud, such as azp or client_id."`
	JWTNameClaim     string `name:"jwt-name-claim" placeholder:"CLAIM" help:"Look for a player's name in this claim first, such as user_metadata.full_name."`
	NoGuests         bool   `help:"Let in only players who have a JWT."`
}

// openAccounts returns nil if no accounts are configured.
func (f accountFlags) openAccounts(ctx context.Context, log *slog.Logger) (*accounts.Verifier, error) {
	s := accounts.Settings{
		Key:  strings.TrimRight(os.Getenv(jwtKeyVariable), "\r\n"),
		JWKS: f.JWKSURL, Issuer: f.JWTIssuer, Audience: f.JWTAudience,
		AudienceClaim: f.JWTAudienceClaim, NameClaim: f.JWTNameClaim,
	}
	var sources []string
	for _, source := range [][2]string{{"--jwks-url", f.JWKSURL}, {"--jwt-key-file", f.JWTKeyFile}, {jwtKeyVariable, s.Key}} {
		if source[1] != "" {
			sources = append(sources, source[0])
		}
	}
	const anySource = "--jwks-url, --jwt-key-file or " + jwtKeyVariable
	switch {
	case len(sources) == 0 && f == accountFlags{}:
		return nil, nil
	case len(sources) == 0 && f.NoGuests:
		return nil, usagef("--no-guests would let nobody in; give %s", anySource)
	case len(sources) == 0:
		return nil, usagef("--jwt-issuer, --jwt-audience and the flags for claims need a key; give %s", anySource)
	case len(sources) > 1:
		return nil, usagef("%s each give a key for players' JWTs; keep one", strings.Join(sources, " and "))
	case s.Issuer == "" || s.Audience == "":
		return nil, usagef("%s needs both --jwt-issuer and --jwt-audience, so that tokens meant for something else are refused", sources[0])
	}
	if f.JWTKeyFile != "" {
		key, err := readKeyFile(f.JWTKeyFile)
		if err != nil {
			return nil, usagef("--jwt-key-file: %w", err)
		}
		s.Key = string(key)
		if s.Key == "" {
			return nil, usagef("--jwt-key-file: %s is empty", f.JWTKeyFile)
		}
	}
	verifier, err := accounts.Open(ctx, s, log)
	if err != nil {
		return nil, usagef("%s: %w", sources[0], err)
	}
	return verifier, nil
}

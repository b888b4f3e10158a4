package accounts

import (
	"testing"

	"github.com/golang-jwt/jwt/v5"
)

func TestTheAudienceCanBeInAnotherClaim(t *testing.T) {
	for _, claim := range []string{"azp", "client_id"} {
		v := open(t, Settings{Key: secret, AudienceClaim: claim})
		expect(t, v, shared(jwt.MapClaims{"aud": nil, claim: "game"}), "")
		expect(t, v, shared(jwt.MapClaims{"aud": nil, claim: []string{"shop", "game"}}), "")
		expect(t, v, shared(jwt.MapClaims{"aud": nil, claim: "game", "exp": nil}), "no expiry")
		for _, wrong := range []any{nil, "shop", 7, map[string]any{"game": true}, []any{[]any{"game"}}} {
			expect(t, v, shared(jwt.MapClaims{claim: wrong}), "audience ("+claim+") must include")
		}
	}
}

func TestTheNameCanBeInAProvidersOwnClaim(t *testing.T) {
	token := shared(jwt.MapClaims{
		"name": "Standard", "cognito:username": "Cognito", "https://example.com/name": "Auth0",
		"user_metadata": map[string]any{"full_name": "Supa\u202ebase", "age": 7},
	})
	for claim, want := range map[string]string{
		"cognito:username": "Cognito", "https://example.com/name": "Auth0", "user_metadata.full_name": "Supabase",
		"user_metadata.age": "Standard", "user_metadata": "Standard", "absent.name": "Standard", "": "Standard",
	} {
		account, err := open(t, Settings{Key: secret, NameClaim: claim}).Check(t.Context(), token)
		if account.Name != want || err != nil {
			t.Errorf("with the claim %q: got %q, %v; want %q", claim, account.Name, err, want)
		}
	}
}

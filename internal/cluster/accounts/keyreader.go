package accounts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
)

// maxLoggedKeys bounds the lines that one JWKS can put in the log.
const maxLoggedKeys = 16

// A keyReader reads each edition of one JWKS, and logs a key when it first skips it.
type keyReader struct {
	log     *slog.Logger
	skipped []skippedKey // in the last edition
}

type skippedKey struct{ id, reason string }

// read keeps the public keys that are for signatures. One key that cannot
// be used does not spoil the rest.
func (r *keyReader) read(ctx context.Context, text io.Reader) (keyfunc.Keyfunc, error) {
	var set struct{ Keys []json.RawMessage }
	if err := json.NewDecoder(text).Decode(&set); err != nil || set.Keys == nil {
		return nil, fmt.Errorf(`the answer is not JSON with "keys", of at most %d bytes`, maxJWKS)
	}
	var keys []jwkset.JWK
	var skipped []skippedKey
	for _, raw := range set.Keys {
		id, key, err := parseJWK(raw)
		if err == nil {
			keys = append(keys, key)
		} else if len(skipped) < maxLoggedKeys {
			skipped = append(skipped, skippedKey{fmt.Sprintf("%.128s", id), fmt.Sprintf("%.256s", err)})
		}
	}
	for _, key := range skipped {
		if !slices.Contains(r.skipped, key) {
			r.log.Warn("skipped a key of the JWKS; tokens signed with it will be refused", "kid", key.id, "reason", key.reason)
		}
	}
	r.skipped = skipped

	storage := jwkset.NewMemoryStorage()
	if err := storage.KeyReplaceAll(ctx, keys); err != nil {
		return nil, err
	}
	return keyfunc.New(keyfunc.Options{Storage: storage})
}

// parseJWK returns the key's id even with an error, if the id can be read.
func parseJWK(raw json.RawMessage) (id string, key jwkset.JWK, err error) {
	var members jwkset.JWKMarshal
	if err := json.Unmarshal(raw, &members); err != nil {
		return members.KID, key, err
	}
	if members.USE == jwkset.UseEnc {
		return members.KID, key, errors.New("it is for encryption")
	}
	// The other members hold the whole key, so a fault in its certificate must not lose it.
	// Older Auth0 tenants, for one, encode their thumbprints wrongly.
	members.X5C = nil
	members.X5T = ""
	members.X5TS256 = ""
	key, err = jwkset.NewJWKFromMarshal(members, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{})
	if err == nil {
		_, err = algorithmsOf(key.Key())
	}
	return members.KID, key, err
}

package accounts

import (
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

const (
	minSecret  = 32 // bytes
	minRSABits = 2048
	pemStart   = "-----BEGIN"
)

var (
	hmacAlgorithms   = []string{"HS256", "HS384", "HS512"}
	rsaAlgorithms    = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512"}
	ecdsaAlgorithms  = []string{"ES256", "ES384", "ES512"}
	eddsaAlgorithms  = []string{"EdDSA"}
	publicAlgorithms = slices.Concat(rsaAlgorithms, ecdsaAlgorithms, eddsaAlgorithms)
)

func checkAlgorithm(t *jwt.Token, allowed []string) error {
	if !slices.Contains(allowed, t.Method.Alg()) {
		return fmt.Errorf("the token's algorithm (alg) must be one of %s", strings.Join(allowed, ", "))
	}
	return nil
}

// A fixedKey is the one key that checks every token.
type fixedKey struct {
	key        any
	algorithms []string
}

func (k fixedKey) keyFor(_ context.Context, t *jwt.Token) (any, error) {
	return k.key, checkAlgorithm(t, k.algorithms)
}

func parseKey(text string) (fixedKey, error) {
	switch {
	case strings.Contains(text, pemStart):
		return parsePublicKey(text)
	case looksPublic(text):
		return fixedKey{}, errors.New("the key looks like a public key, which must be in PEM, from -----BEGIN PUBLIC KEY----- on")
	case len(text) < minSecret:
		return fixedKey{}, fmt.Errorf("the shared key has %d bytes and needs %d or more, such as the output of `openssl rand -hex 32`", len(text), minSecret)
	}
	return fixedKey{[]byte(text), hmacAlgorithms}, nil
}

// looksPublic reports the other forms in which public keys are handed out.
// Were one taken for a shared secret, anybody could sign tokens.
func looksPublic(text string) bool {
	der, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	_, keyErr := x509.ParsePKIXPublicKey(der)
	_, certificateErr := x509.ParseCertificate(der)
	return keyErr == nil || certificateErr == nil || strings.Contains(text, `"kty"`) ||
		strings.HasPrefix(text, "ssh-") || strings.HasPrefix(text, "https://") || strings.Contains(string(der), pemStart)
}

func parsePublicKey(text string) (fixedKey, error) {
	// Editors add a byte-order mark, and one-line variables spell out their line breaks.
	block, _ := pem.Decode([]byte(strings.NewReplacer("\ufeff", "", `\n`, "\n").Replace(text)))
	if block == nil {
		return fixedKey{}, errors.New("the key's PEM is damaged")
	}
	var key any
	var err error
	switch block.Type {
	case "PUBLIC KEY":
		key, err = x509.ParsePKIXPublicKey(block.Bytes)
	case "RSA PUBLIC KEY":
		key, err = x509.ParsePKCS1PublicKey(block.Bytes)
	case "CERTIFICATE":
		var certificate *x509.Certificate
		if certificate, err = x509.ParseCertificate(block.Bytes); err == nil {
			key = certificate.PublicKey
		}
	default:
		return fixedKey{}, fmt.Errorf("the key's PEM holds %q; give the public key, which `openssl pkey -pubout` writes", block.Type)
	}
	if err != nil {
		return fixedKey{}, fmt.Errorf("the key's PEM is damaged: %w", err)
	}
	algorithms, err := algorithmsOf(key)
	return fixedKey{key, algorithms}, err
}

// algorithmsOf returns what a public key can check, or why it is not to be used.
func algorithmsOf(key any) ([]string, error) {
	switch key := key.(type) {
	case *rsa.PublicKey:
		if bits := key.N.BitLen(); bits < minRSABits {
			return nil, fmt.Errorf("the RSA key has %d bits and needs %d or more", bits, minRSABits)
		}
		return rsaAlgorithms, nil
	case *ecdsa.PublicKey:
		return ecdsaAlgorithms, nil
	case ed25519.PublicKey:
		return eddsaAlgorithms, nil
	}
	return nil, errors.New("the public key must be RSA, ECDSA or Ed25519")
}

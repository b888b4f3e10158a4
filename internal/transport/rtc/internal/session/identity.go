package session

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"time"
)

// An Identity is a self-signed certificate. A peer trusts it because a
// description named its fingerprint.
type Identity struct {
	Certificate tls.Certificate
	Fingerprint [sha256.Size]byte
}

// NewIdentity makes an identity that outlasts any process. pion's own expire
// after a month, and it then refuses new connections.
func NewIdentity() (Identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Identity{}, fmt.Errorf("making a DTLS key: %w", err)
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "tickyard"},
		NotBefore: time.Now().AddDate(0, 0, -1),
		NotAfter:  time.Now().AddDate(20, 0, 0),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return Identity{}, fmt.Errorf("making a DTLS certificate: %w", err)
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return Identity{}, fmt.Errorf("making a DTLS certificate: %w", err)
	}
	return Identity{
		Certificate: tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf},
		Fingerprint: sha256.Sum256(der),
	}, nil
}

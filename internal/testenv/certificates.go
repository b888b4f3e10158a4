package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Certificates are a new authority and a certificate from it, which serves
// both a server on 127.0.0.1 and its clients.
type Certificates struct {
	CA, Cert, Key string      // PEM files
	Client        *tls.Config // trusts the authority, and shows the certificate
}

// NewCertificates writes certificates that last until the test ends.
func NewCertificates(tb testing.TB) *Certificates {
	tb.Helper()
	dir := tb.TempDir()
	write := func(name, kind string, der []byte, err error) string {
		check(tb, err)
		path := filepath.Join(dir, name)
		check(tb, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	from, until := time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "authority " + rand.Text()}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: "tickyard"}, NotBefore: from, NotAfter: until,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	authorityKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(tb, err)
	leafKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(tb, err)

	c := &Certificates{Client: &tls.Config{RootCAs: x509.NewCertPool()}}
	der, err := x509.CreateCertificate(rand.Reader, authority, authority, authorityKey.Public(), authorityKey)
	c.CA = write("ca.pem", "CERTIFICATE", der, err)
	root, err := x509.ParseCertificate(der)
	check(tb, err)
	c.Client.RootCAs.AddCert(root)
	der, err = x509.CreateCertificate(rand.Reader, leaf, root, leafKey.Public(), authorityKey)
	c.Cert = write("cert.pem", "CERTIFICATE", der, err)
	c.Client.Certificates = []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: leafKey}}
	der, err = x509.MarshalPKCS8PrivateKey(leafKey)
	c.Key = write("key.pem", "PRIVATE KEY", der, err)
	return c
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

//go:build e2e && linux

package e2e

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"

	"github.com/tickyard/tickyard/internal/testenv"
)

// servedDomain is on loopback for Chromium, which resolves such names by itself.
const servedDomain = "play.localhost"

// startPebble runs an ACME authority on loopback, which validates on two ports there. It has this
// process trust the authority and resolve every name to loopback, so it needs [testenv.Isolate].
// It returns the flags that make serve use the authority.
func startPebble(t *testing.T, httpPort, tlsPort int) (flags []string) {
	if !testenv.Isolated() {
		t.Fatal("pebble must be started inside testenv.Isolate")
	}
	setenv(t, "PEBBLE_VA_NOSLEEP", "1")
	setenv(t, "PEBBLE_WFE_NONCEREJECT", "0")
	nameServer := startNameServer(t)
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", nameServer)
	}}

	logger, store := log.New(io.Discard, "", 0), db.NewMemoryStore()
	authority := ca.New(logger, store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {}})
	validator := va.New(logger, httpPort, tlsPort, false, nameServer, store)
	frontEnd := wfe.New(logger, store, validator, authority, []string{"pebble.test"}, false, false, 1, 1)
	server := httptest.NewTLSServer(frontEnd.Handler())
	t.Cleanup(server.Close)
	setenv(t, "SSL_CERT_FILE", writeCertificate(t, authority.GetRootCert(0).DER))
	return []string{"--domain", servedDomain, "--acme-directory", server.URL + wfe.DirectoryPath, "--acme-ca", writeCertificate(t, server.Certificate().Raw)}
}

// setenv is for an isolated test, which has its process to itself even if it is parallel.
func setenv(t *testing.T, name, value string) {
	if err := os.Setenv(name, value); err != nil {
		t.Fatal(err)
	}
}

// startNameServer answers over TCP that every name is at 127.0.0.1.
func startNameServer(t *testing.T) (address string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	answer := func(w dns.ResponseWriter, query *dns.Msg) {
		reply := new(dns.Msg).SetReply(query)
		reply.Authoritative = true
		if question := query.Question[0]; question.Qtype == dns.TypeA {
			reply.Answer = []dns.RR{must(dns.NewRR(question.Name + " 60 IN A 127.0.0.1"))}
		}
		_ = w.WriteMsg(reply)
	}
	go func() { _ = dns.ActivateAndServe(listener, nil, dns.HandlerFunc(answer)) }()
	return listener.Addr().String()
}

func writeCertificate(t *testing.T, der []byte) string {
	path := filepath.Join(t.TempDir(), "certificate.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestServeExplainsAFailedCertificateAndKeepsOneThatItGot(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		const closedPort, readyz = 444, "https://" + servedDomain + "/readyz"
		acme := startPebble(t, 80, closedPort)
		m := newMachine(t)
		m.address = "127.0.0.1:443"
		m.start(append(acme, "--http-listen", "off")...)
		m.awaitLog("cannot get a certificate", 1)
		expectText(t, "the log", m.stderr.String(), "TCP ports 80 and 443", "domain="+servedDomain, "retry_in=")
		m.storeBanAndProfile()
		want := records(t, m.ctl)
		m.terminate(t)

		m.start(acme...).awaitLog("serving a certificate", 1) // Only HTTP-01 can succeed.
		m.terminate(t)

		m.start("--domain", servedDomain) // Its authority does not answer.
		if _, err := get(readyz); err != nil {
			t.Errorf("with the stored certificate, %s gave %v, want an answer", readyz, err)
		}
		expectRecords(t, "after a failed certificate", m.ctl, want)
		m.terminate(t)

		// The stored certificate is not one of this authority, which does not answer either.
		m.start("--domain", servedDomain, "--acme-directory", "https://localhost:444").awaitLog("cannot get a certificate", 1)
	})
}

// Package autotls gets one domain's certificate from an ACME authority, keeps it renewed, and
// redirects HTTP to HTTPS.
package autotls

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

const (
	// Authorities limit failed validations, so the tries grow further apart.
	firstRetry = 2 * time.Minute
	lastRetry  = time.Hour
	// checkEvery is how soon a renewed certificate comes into use.
	checkEvery = time.Hour

	advice = "check that the domain's DNS records name this machine, and that TCP ports 80 and 443 are open to the internet"
)

// Config says which certificate to get, and where.
type Config struct {
	Domain, Email string
	// Directory is the authority's URL. DirectoryTLS is nil to trust the system's roots for it.
	Directory    string
	DirectoryTLS *tls.Config
	// Dir keeps the account's key and the certificate. The processes of an upgrade also find
	// each other's challenges there.
	Dir string
	Log *slog.Logger
}

// A Manager holds the certificate.
type Manager struct {
	config  Config
	acme    *autocert.Manager
	current atomic.Pointer[tls.Certificate]
	// tried is closed when the first attempt to load or get the certificate has ended.
	tried chan struct{}
}

// New returns a manager that has no certificate until Run gets one.
func New(c Config) *Manager {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: c.DirectoryTLS}
	return &Manager{config: c, tried: make(chan struct{}), acme: &autocert.Manager{
		Prompt: autocert.AcceptTOS, Email: c.Email, Cache: autocert.DirCache(c.Dir), HostPolicy: allowOnly(c.Domain),
		Client: &acme.Client{DirectoryURL: c.Directory, HTTPClient: &http.Client{Transport: transport, Timeout: 30 * time.Second}},
	}}
}

// allowOnly ignores a port, which an authority may put in the Host header of a challenge.
func allowOnly(domain string) autocert.HostPolicy {
	allowed := autocert.HostWhitelist(domain)
	return func(ctx context.Context, host string) error {
		name, _, _ := strings.Cut(host, ":")
		return allowed(ctx, name)
	}
}

// TLS returns the configuration of the HTTPS port, which also answers TLS-ALPN-01 challenges.
func (m *Manager) TLS() *tls.Config {
	return &tls.Config{GetCertificate: m.certificateFor, NextProtos: []string{"http/1.1", acme.ALPNProto}}
}

// certificateFor never orders a certificate, so visitors cannot use up the authority's limits.
func (m *Manager) certificateFor(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if slices.Equal(hello.SupportedProtos, []string{acme.ALPNProto}) {
		return m.acme.GetCertificate(hello)
	}
	select {
	case <-m.tried:
	case <-time.After(10 * time.Second):
	}
	if certificate := m.current.Load(); certificate != nil {
		return certificate, nil
	}
	return nil, errors.New("there is no certificate yet")
}

// Challenges returns a handler that answers HTTP-01 challenges, and passes other requests on.
// Call it before Run.
func (m *Manager) Challenges(next http.Handler) http.Handler { return m.acme.HTTPHandler(next) }

// Run gets the certificate, and then follows its renewals until ctx ends.
func (m *Manager) Run(ctx context.Context) {
	err := m.refresh()
	close(m.tried)
	for delay := firstRetry; err != nil; delay = min(2*delay, lastRetry) {
		m.config.Log.Error("cannot get a certificate, so players cannot connect; "+advice,
			"domain", m.config.Domain, "authority", m.config.Directory, "retry_in", delay, "error", err)
		if !sched.Sleep(ctx, delay) {
			return
		}
		err = m.refresh()
	}
	for sched.Sleep(ctx, checkEvery) {
		err := m.refresh()
		leaf := m.current.Load().Leaf
		// The library renews in the background, well before this point, and reports no failure.
		isOverdue := time.Until(leaf.NotAfter) < min(leaf.NotAfter.Sub(leaf.NotBefore)/4, 21*24*time.Hour)
		if err != nil || isOverdue {
			m.config.Log.Error("the certificate has not been renewed; "+advice, "domain", m.config.Domain, "expires", leaf.NotAfter, "error", err)
		}
	}
}

func (m *Manager) refresh() error {
	// The cipher suite asks for an ECDSA key.
	certificate, err := m.acme.GetCertificate(&tls.ClientHelloInfo{
		ServerName: m.config.Domain, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256},
	})
	if err != nil {
		return err
	}
	if old := m.current.Swap(certificate); old == nil || !old.Leaf.Equal(certificate.Leaf) {
		m.config.Log.Info("serving a certificate", "domain", m.config.Domain, "expires", certificate.Leaf.NotAfter)
	}
	return nil
}

// Redirect returns a handler that sends each request to the same path at an origin.
func Redirect(origin string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		target := origin + "/"
		if uri := r.URL.RequestURI(); uri[0] == '/' {
			target = origin + uri
		}
		http.Redirect(w, r, target, http.StatusPermanentRedirect)
	})
}

//go:build e2e

package e2e

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

// strictPolicy is the content security policy that docs/sdk.md promises to run under.
const strictPolicy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'"

// A site is a fresh server, as a phone on its LAN sees it: over plain HTTP and
// not on loopback, so its pages have no secure context.
type site struct {
	url    string
	udp    *testenv.Proxy // all of the browsers' UDP passes through it
	server *process
}

// startSite must run inside [testenv.Isolate], where every port is free.
func startSite(t *testing.T, stack string, flags ...string) site {
	t.Helper()
	web, udp := netip.AddrPortFrom(testenv.ServerIP, 8080), netip.AddrPortFrom(testenv.ServerIP, 7000)
	server := startDev(t, web.String(), append([]string{
		"--config", "testdata/browser/queues.yaml", "--roomds", "1",
		"--webrtc", stack, "--udp-listen", udp.String(), "--public-ip", testenv.ProxyIP.String(),
	}, flags...)...)
	return site{"http://" + web.String(), testenv.NewProxy(t, testenv.ProxyIP, udp, 1), server}
}

// strictly returns another address of the site, which adds strictPolicy and
// answers the URLs in own itself.
func (s site) strictly(t *testing.T, own map[string]http.HandlerFunc) string {
	t.Helper()
	target, err := url.Parse(s.url)
	if err != nil {
		t.Fatal(err)
	}
	gateway := httputil.NewSingleHostReverseProxy(target)
	return serveBeside(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", strictPolicy)
		if handler := own[r.URL.RequestURI()]; handler != nil {
			handler(w, r)
		} else {
			gateway.ServeHTTP(w, r)
		}
	}))
}

// serveBeside returns the URL of a web server beside the site.
func serveBeside(t *testing.T, handler http.Handler) string {
	t.Helper()
	listener, err := net.Listen("tcp", netip.AddrPortFrom(testenv.ServerIP, 0).String())
	if err != nil {
		t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

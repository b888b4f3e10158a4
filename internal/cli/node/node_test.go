package node

import (
	"cmp"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
)

// serve runs an API server that knows the node "a", and returns the folder of a
// service account that it accepts.
func serve(t *testing.T, nodeA http.HandlerFunc) (account string) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer sesame":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path != "/api/v1/nodes/a":
			w.WriteHeader(http.StatusNotFound)
		default:
			nodeA(w, r)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	host, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	t.Setenv("KUBERNETES_SERVICE_HOST", host)
	t.Setenv("KUBERNETES_SERVICE_PORT", port)
	account = t.TempDir()
	write(t, account, "token", "sesame\n")
	write(t, account, "ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	return account
}

func write(t *testing.T, dir, name, text string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// listing answers with a node whose addresses are written TYPE=ADDRESS.
func listing(addresses string) http.HandlerFunc {
	var rows []string
	for _, a := range strings.Fields(addresses) {
		kind, address, _ := strings.Cut(a, "=")
		rows = append(rows, fmt.Sprintf(`{"type": %q, "address": %q}`, kind, address))
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"kind": "Node", "status": {"addresses": [%s]}}`, strings.Join(rows, ","))
	}
}

// find returns the addresses or the error, as text.
func find(ctx context.Context, account, name string) string {
	api, err := InCluster(account)
	if err != nil {
		return err.Error()
	}
	found, err := api.Addresses(ctx, name)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(found)
}

func TestTheExternalAddressComesBeforeTheInternal(t *testing.T) {
	for addresses, want := range map[string]string{
		"InternalIP=10.0.0.5 ExternalIP=192.0.2.7 Hostname=a":              "[192.0.2.7]",
		"Hostname=a InternalIP=10.0.0.5 InternalIP=10.0.0.6":               "[10.0.0.5]",
		"ExternalIP=2001:db8::7 ExternalIP=192.0.2.7 ExternalIP=192.0.2.8": "[2001:db8::7 192.0.2.7]",
		"ExternalIP=pending InternalIP=10.0.0.5":                           "[10.0.0.5]",
		"Hostname=a ExternalDNS=a.example":                                 "node a has neither an ExternalIP nor an InternalIP",
	} {
		if got := find(t.Context(), serve(t, listing(addresses)), "a"); got != want {
			t.Errorf("%s: got %s; want %s", addresses, got, want)
		}
	}
}

func TestAServerThatIsRestartingIsAskedAgain(t *testing.T) {
	var asked atomic.Int32
	account := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		listing("ExternalIP=192.0.2.7")(w, r)
	})
	if got := find(t.Context(), account, "a"); got != "[192.0.2.7]" {
		t.Errorf("got %s; want [192.0.2.7]", got)
	}
}

func TestAServerThatStaysAwayIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		away := errors.New("no route")
		dial := func(context.Context, string, string) (net.Conn, error) { return nil, away }
		api, began := &API{address: "127.0.0.1:1", client: &http.Client{Transport: &http.Transport{DialContext: dial}}}, time.Now()
		if _, err := api.Addresses(t.Context(), "a"); !errors.Is(err, away) || time.Since(began).Truncate(time.Second) != retryFor {
			t.Errorf("got %v after %s; want %v after %s", err, time.Since(began), away, retryFor)
		}
	})
}

func TestEachFailureNamesItsCause(t *testing.T) {
	stranger, err := os.ReadFile(testenv.NewCertificates(t).CA)
	if err != nil {
		t.Fatal(err)
	}
	for want, c := range map[string]struct{ node, file, text string }{
		"needs a ClusterRole that may get nodes": {},
		"node b from Kubernetes: there is no":    {node: "b"},
		"token was refused":                      {file: "token", text: "stale"},
		"ca.crt holds no certificate":            {file: "ca.crt"},
		"unknown authority":                      {file: "ca.crt", text: string(stranger)},
	} {
		account := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
		if c.file != "" {
			write(t, account, c.file, c.text)
		}
		if got := find(t.Context(), account, cmp.Or(c.node, "a")); !strings.Contains(got, want) {
			t.Errorf("got %q; want %q", got, want)
		}
	}
	if got := find(t.Context(), t.TempDir(), "a"); !strings.Contains(got, "automountServiceAccountToken") {
		t.Errorf("with no service account: %s", got)
	}
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	if got := find(t.Context(), t.TempDir(), "a"); !strings.Contains(got, "not a Kubernetes pod") {
		t.Errorf("outside a cluster: %s", got)
	}
}

func TestADualStackNodesPublicIPv6IsFoundAmongItsInternalAddresses(t *testing.T) {
	for addresses, want := range map[string]string{
		"InternalIP=10.0.0.5 InternalIP=2001:db8::7 ExternalIP=192.0.2.7":    "[192.0.2.7 2001:db8::7]",
		"InternalIP=fd00::5 InternalIP=fe80::5 ExternalIP=192.0.2.7":         "[192.0.2.7]",
		"InternalIP=2001:db8::5 ExternalIP=2001:db8::7 ExternalIP=192.0.2.7": "[2001:db8::7 192.0.2.7]",
		"InternalIP=100.64.0.5 ExternalIP=2001:db8::7":                       "[2001:db8::7]",
	} {
		if got := find(t.Context(), serve(t, listing(addresses)), "a"); got != want {
			t.Errorf("%s: got %s; want %s", addresses, got, want)
		}
	}
}

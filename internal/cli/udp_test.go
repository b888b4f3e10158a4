package cli

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/roomd"
)

func TestUDPPortsTakeTheirHostFromUDPListen(t *testing.T) {
	relay := netip.MustParseAddrPort("127.0.0.1:9000")
	for listen, want := range map[string]string{"": "127.0.0.1:7000", "0.0.0.0": "0.0.0.0:7000", "0.0.0.0:1": "0.0.0.0:7000", "::1": "[::1]:7000", ":0": "[::]:7000"} {
		if first, last, err := (udpFlags{UDPListen: listen, UDPPorts: "7000-7001"}).udp(relay, 2); first.String() != want || last != 7001 || err != nil {
			t.Errorf("%q: from %s to %d, %v; want from %s", listen, first, last, err, want)
		}
	}
	for _, ports := range []string{"7000", "7001-7000", "0-9", "1-65536", "a-b", "-"} {
		_, _, err := udpFlags{UDPPorts: ports}.udp(relay, 1)
		wantUsageError(t, err, "write FIRST-LAST")
	}
	_, _, err := udpFlags{UDPPorts: "7000-7001"}.udp(relay, 3)
	wantUsageError(t, err, "too few ports for 3 loops")
}

func TestAConfiguredAddressWinsOverTheNodesAndIsLogged(t *testing.T) {
	certs, account := testenv.NewCertificates(t), t.TempDir()
	api := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"status": {"addresses": [{"type": "ExternalIP", "address": "192.0.2.7"}]}}`)
	}))
	api.TLS = certs.Client // The client's certificate serves for a server too.
	api.StartTLS()
	defer api.Close()
	host, port, _ := net.SplitHostPort(api.Listener.Addr().String())
	t.Setenv("KUBERNETES_SERVICE_HOST", host)
	t.Setenv("KUBERNETES_SERVICE_PORT", port)
	for from, to := range map[string]string{certs.CA: "ca.crt", os.DevNull: "token"} {
		text, _ := os.ReadFile(from)
		if err := os.WriteFile(filepath.Join(account, to), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}

	var said strings.Builder
	flags, log := udpFlags{Node: "a"}, slog.New(slog.NewTextHandler(&said, nil))
	pod := roomd.Settings{UDP: netip.MustParseAddrPort("0.0.0.0:7000")}
	if err := flags.findNode(t.Context(), log, account, &pod); err != nil || fmt.Sprint(pod.PublicIPs) != "[192.0.2.7]" {
		t.Errorf("found %v, %v; want [192.0.2.7]", pod.PublicIPs, err)
	}
	pod.PublicIPs = []netip.Addr{netip.MustParseAddr("192.0.2.1")}
	if err := flags.findNode(t.Context(), log, account, &pod); err != nil || fmt.Sprint(pod.PublicIPs) != "[192.0.2.1]" || !strings.Contains(said.String(), "--public-ip wins") {
		t.Errorf("kept %v, %v, and logged %q; want [192.0.2.1], and a line about it", pod.PublicIPs, err, said.String())
	}
	err := flags.findNode(t.Context(), log, account, &roomd.Settings{UDP: netip.MustParseAddrPort("127.0.0.1:7000")})
	wantUsageError(t, err, "UDP is bound to 127.0.0.1")
}

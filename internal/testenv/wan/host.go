package wan

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

const deviceName = "wan"

// A Host is a network namespace with one address on a [Network].
type Host struct {
	IP    netip.Addr
	Place Place

	tb        testing.TB
	namespace *os.File
	device    *os.File
	cut       atomic.Bool
}

// AddHost returns a new host in a place. The test is skipped if it may not make namespaces, which
// it may as root and inside [testenv.Isolate].
func (n *Network) AddHost(place Place) *Host {
	n.tb.Helper()
	namespace, err := newNamespace()
	if err != nil {
		testenv.Skip(n.tb, "cannot make a network namespace: %v", err)
	}
	return n.addHost(place, namespace)
}

// AddSelf puts the test's own namespace in a place, with the browsers and the other programs that
// it starts. It can be called once, inside [testenv.Isolate].
func (n *Network) AddSelf(place Place) *Host {
	n.tb.Helper()
	if !testenv.Isolated() {
		n.tb.Fatal("only a test inside testenv.Isolate can put itself on a network")
	}
	namespace, err := currentNamespace()
	if err != nil {
		n.tb.Fatal(err)
	}
	return n.addHost(place, namespace)
}

func (n *Network) addHost(place Place, namespace *os.File) *Host {
	n.tb.Helper()
	n.tb.Cleanup(func() { namespace.Close() })
	h := &Host{Place: place, tb: n.tb, namespace: namespace}
	n.connect(h)
	return h
}

// addDevice runs in the host's namespace.
func (h *Host) addDevice() {
	h.tb.Helper()
	device, err := openTUN(deviceName)
	if err != nil {
		testenv.Skip(h.tb, "cannot make a TUN device: %v", err)
	}
	h.device = device
	h.tb.Cleanup(func() { device.Close() })

	cmd := exec.Command(testenv.Program(h.tb, "ip", "/usr/sbin/ip", "/sbin/ip"), "-batch", "-")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`link set lo up
		address add %[2]s/%[3]d dev %[1]s
		link set %[1]s addrgenmode none
		link set %[1]s mtu %[4]d txqueuelen %[5]d up
`, deviceName, h.IP, subnet.Bits(), mtu, maxInFlight))
	if output, err := cmd.CombinedOutput(); err != nil {
		h.tb.Fatalf("setting up the host in %s: %v: %s", h.Place, err, output)
	}
}

// Do calls f on the host. The sockets that f opens and the programs that it starts stay there.
// Goroutines that it starts are not on the host.
func (h *Host) Do(f func()) {
	h.tb.Helper()
	if err := inNamespace(h.namespace, f); err != nil {
		h.tb.Fatalf("entering the host in %s: %v", h.Place, err)
	}
}

// DialContext connects from the host to an IP address and a port.
func (h *Host) DialContext(ctx context.Context, network, address string) (conn net.Conn, err error) {
	enterErr := inNamespace(h.namespace, func() { conn, err = new(net.Dialer).DialContext(ctx, network, address) })
	if enterErr != nil {
		return nil, enterErr
	}
	return conn, err
}

// HTTPClient returns a new client whose requests come from the host.
func (h *Host) HTTPClient() *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: h.DialContext}}
}

// Cut drops every packet to and from the host, and tells neither end. Its loopback still works.
func (h *Host) Cut() { h.cut.Store(true) }

// Restore undoes Cut.
func (h *Host) Restore() { h.cut.Store(false) }

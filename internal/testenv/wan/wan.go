// Package wan is a wide-area network for tests. Each host is a network namespace, and the test
// process carries their IP packets to each other, as late as their distance makes them. So TCP's
// handshakes and WebRTC's datagrams are delayed as on a real path, and the kernel needs no netem.
//
// No host has a way to any address outside the network.
package wan

import (
	"net/netip"
	"sync"
	"testing"
	"time"
)

// A Place is where some hosts are.
type Place string

// Distances gives the round trip between each pair of places, in either order.
type Distances map[[2]Place]time.Duration

// LocalRoundTrip is the round trip between two hosts in one place.
const LocalRoundTrip = 10 * time.Millisecond

// subnet holds every host's address.
var subnet = netip.MustParsePrefix("10.88.0.0/16")

const (
	mtu = 1500
	// A path drops what it is given while it holds maxInFlight packets.
	maxInFlight = 4096
)

// A Network carries packets between its hosts until its test ends.
type Network struct {
	tb        testing.TB
	distances Distances
	carriers  sync.WaitGroup

	mu    sync.Mutex
	hosts map[netip.Addr]*Host
}

// New returns a network with no hosts.
func New(tb testing.TB, distances Distances) *Network {
	n := &Network{tb: tb, distances: distances, hosts: map[netip.Addr]*Host{}}
	tb.Cleanup(n.carriers.Wait)
	return n
}

// RoundTrip returns the round trip between hosts in two places.
func (n *Network) RoundTrip(a, b Place) time.Duration {
	if a == b {
		return LocalRoundTrip
	}
	return max(n.distances[[2]Place{a, b}], n.distances[[2]Place{b, a}])
}

// connect gives a host an address and a device, and begins to carry its packets.
func (n *Network) connect(h *Host) {
	n.tb.Helper()
	n.mu.Lock()
	defer n.mu.Unlock()
	h.IP = subnet.Addr().Next()
	for n.hosts[h.IP] != nil {
		h.IP = h.IP.Next()
	}
	for _, other := range n.hosts {
		if n.RoundTrip(h.Place, other.Place) == 0 {
			n.tb.Fatalf("the network has no distance between %s and %s", h.Place, other.Place)
		}
	}
	h.Do(h.addDevice)
	n.hosts[h.IP] = h
	n.carriers.Go(func() { n.route(h) })
}

func (n *Network) hostAt(ip netip.Addr) *Host {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.hosts[ip]
}

type packet struct {
	data   []byte
	sentAt time.Time
}

// route puts each packet that a host sends on the path to its destination, until the host's
// device is closed.
func (n *Network) route(from *Host) {
	paths := map[*Host]chan packet{}
	for {
		data := make([]byte, mtu)
		size, err := from.device.Read(data)
		if err != nil {
			break
		}
		to := n.hostAt(destination(data[:size]))
		if to == nil || from.cut.Load() {
			continue
		}
		if paths[to] == nil {
			path := make(chan packet, maxInFlight)
			paths[to] = path
			n.carriers.Go(func() { deliver(path, to, n.RoundTrip(from.Place, to.Place)/2) })
		}
		select {
		case paths[to] <- packet{data[:size], time.Now()}:
		default:
		}
	}
	for _, path := range paths {
		close(path)
	}
}

// deliver gives a host the packets of one path, in order, each a delay after it was sent.
func deliver(path <-chan packet, to *Host, delay time.Duration) {
	for p := range path {
		time.Sleep(delay - time.Since(p.sentAt))
		if !to.cut.Load() {
			_, _ = to.device.Write(p.data) // It fails once the host is gone, and the packet is lost.
		}
	}
}

// destination returns where an IPv4 packet is going, or the zero address for any other packet.
func destination(packet []byte) netip.Addr {
	const headerSize, destinationOffset = 20, 16
	if len(packet) < headerSize || packet[0]>>4 != 4 {
		return netip.Addr{}
	}
	return netip.AddrFrom4([4]byte(packet[destinationOffset:]))
}

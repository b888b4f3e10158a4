// Package hostaddr finds the addresses of this machine and of its listeners.
package hostaddr

import (
	"net"
	"net/netip"
	"slices"
)

// Bound returns the address of a TCP listener.
func Bound(l net.Listener) netip.AddrPort {
	bound := l.Addr().(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(bound.Addr().Unmap(), bound.Port())
}

// maxAddresses keeps a host with many interfaces from sending every
// client on a long round of connectivity checks.
const maxAddresses = 6

// Reachable returns the addresses at which other machines may reach this
// one, IPv4 first.
func Reachable() []netip.Addr {
	var found []netip.Addr
	// If the list cannot be read, the host is taken to have no interfaces.
	interfaces, _ := net.Interfaces()
	for _, i := range interfaces {
		addresses, _ := i.Addrs()
		for _, a := range addresses {
			prefix, err := netip.ParsePrefix(a.String())
			if err == nil && i.Flags&net.FlagRunning != 0 && prefix.Addr().IsGlobalUnicast() {
				found = append(found, prefix.Addr())
			}
		}
	}
	slices.SortStableFunc(found, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	return found[:min(len(found), maxAddresses)]
}

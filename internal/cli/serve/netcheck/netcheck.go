// Package netcheck finds what on a machine would keep players off WebRTC, or drop their packets.
// Each problem is a sentence for the log, which says how to fix it.
package netcheck

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/transport/hostaddr"
)

// wantedSocketBuffer is what the WebRTC stacks ask for.
const wantedSocketBuffer = 4 << 20

// UDPPorts checks that a range has enough free ports for two programs, as an upgrade needs. It
// binds them for a moment, so call it before the loops do.
func UDPPorts(first netip.AddrPort, last uint16, loops int) []string {
	free, wanted := 0, 2*loops
	for port := int(first.Port()); port <= int(last) && free < wanted; port++ {
		conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(first.Addr(), uint16(port))))
		if err == nil {
			conn.Close()
			free++
		}
	}
	if free == wanted {
		return nil
	}
	return []string{fmt.Sprintf(
		"only %d of the UDP ports %d-%d are free, and an upgrade needs %d; stop what uses them (ss -ulpn lists it), or widen --udp-ports",
		free, first.Port(), last, wanted)}
}

// SocketBuffers checks the kernel's limits.
func SocketBuffers() []string { return socketBufferProblems("/proc/sys/net/core") }

// Address checks that players on the internet can send to the address that UDP is bound to. The
// domain may be empty.
func Address(ctx context.Context, bound netip.Addr, domain string) []string {
	own := []netip.Addr{bound}
	if bound.IsUnspecified() {
		own = hostaddr.Reachable()
	}
	return addressProblems(ctx, own, domain, net.DefaultResolver.LookupNetIP)
}

// socketBufferProblems reads the kernel's limits from a folder. macOS has none, and a container may
// not show them.
func socketBufferProblems(folder string) (problems []string) {
	for _, name := range []string{"rmem_max", "wmem_max"} {
		text, _ := os.ReadFile(filepath.Join(folder, name)) // Without the file, there is no number to parse.
		limit, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err == nil && limit < wantedSocketBuffer {
			problems = append(problems, fmt.Sprintf(
				"socket buffers are limited to %d bytes, so a busy loop will lose packets; run sysctl -w net.core.%s=%d, and add it to /etc/sysctl.d",
				limit, name, wantedSocketBuffer))
		}
	}
	return problems
}

type lookupFunc func(ctx context.Context, network, host string) ([]netip.Addr, error)

// addressProblems compares the addresses that players will be told to send UDP to with the domain's.
func addressProblems(ctx context.Context, own []netip.Addr, domain string, lookup lookupFunc) []string {
	if len(own) == 1 && own[0].IsLoopback() {
		return []string{fmt.Sprintf("UDP is bound to %s, so players on other machines cannot use WebRTC; add --udp-listen 0.0.0.0", own[0])}
	}
	if domain == "" {
		if slices.ContainsFunc(own, func(a netip.Addr) bool { return !a.IsPrivate() }) {
			return nil
		}
		return []string{fmt.Sprintf("this machine has no public address, only %v, so players on the internet cannot use WebRTC; give its public address with --public-ip", own)}
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	named, err := lookup(ctx, "ip", domain)
	if err != nil || len(named) == 0 {
		return []string{fmt.Sprintf("cannot find the address of %s (%v); give it an A record with this machine's public address", domain, err)}
	}
	if slices.ContainsFunc(named, func(a netip.Addr) bool { return slices.Contains(own, a.Unmap()) }) {
		return nil
	}
	return []string{fmt.Sprintf(
		"%s is at %s, but this machine has %v; if the machine is behind a NAT, add --public-ip %[2]s so that players can use WebRTC, and otherwise correct the DNS record",
		domain, named[0].Unmap(), own)}
}

package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/tickyard/tickyard/internal/cli/node"
	"github.com/tickyard/tickyard/roomd"
)

// udpFlags say where a roomd takes players' WebRTC.
type udpFlags struct {
	UDPListen string `name:"udp-listen" placeholder:"ADDR" help:"Take players' WebRTC here (the same as --listen)."`
	UDPPorts  string `name:"udp-ports" placeholder:"FIRST-LAST" help:"Take the first free UDP ports of this range, one for each loop. --udp-listen then gives only the host."`
	Node      string `placeholder:"NAME" help:"Tell players to send UDP to this Kubernetes node's ExternalIP, or else its InternalIP. --public-ip wins."`
}

// udp returns the first address that the loops may take, and the last port if
// they are to search for free ones.
func (f udpFlags) udp(listenAddr netip.AddrPort, loops int) (first netip.AddrPort, last uint16, err error) {
	if f.UDPPorts == "" {
		first, err = udpAddress(f.UDPListen, listenAddr)
		return first, 0, err
	}
	low, high, _ := strings.Cut(f.UDPPorts, "-")
	from, fromErr := strconv.ParseUint(low, 10, 16)
	to, toErr := strconv.ParseUint(high, 10, 16)
	if fromErr != nil || toErr != nil || from == 0 || to < from {
		return first, 0, usagef("--udp-ports is %q; write FIRST-LAST, from 1 to 65535, as in 7000-7099", f.UDPPorts)
	}
	if int(to-from)+1 < loops {
		return first, 0, usagef("--udp-ports %s is too few ports for %d loops, which take one each", f.UDPPorts, loops)
	}
	address := f.UDPListen
	if _, err := netip.ParseAddr(address); err == nil {
		address = net.JoinHostPort(address, "0")
	}
	host, err := udpAddress(address, listenAddr)
	return netip.AddrPortFrom(host.Addr(), uint16(from)), uint16(to), err
}

// findNode sets a pod's public addresses to those of its Kubernetes node, unless it already has
// some.
func (f udpFlags) findNode(ctx context.Context, log *slog.Logger, account string, pod *roomd.Settings) error {
	switch {
	case f.Node == "":
		return nil
	case len(pod.PublicIPs) > 0:
		log.Info("--public-ip wins over the node's address", "public_ip", pod.PublicIPs, "node", f.Node)
		return nil
	case pod.UDP.Addr().IsLoopback():
		return usagef("--node is %s, but UDP is bound to %s; set --udp-listen to 0.0.0.0:PORT", f.Node, pod.UDP.Addr())
	}
	api, err := node.InCluster(account)
	if err != nil {
		return usagef("--node: %w", err)
	}
	if pod.PublicIPs, err = api.Addresses(ctx, f.Node); err != nil {
		return fmt.Errorf("%w; check --node, or give --public-ip", err)
	}
	return nil
}

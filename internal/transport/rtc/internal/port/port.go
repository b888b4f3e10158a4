// Package port binds an endpoint's UDP port, in the same way for both links.
package port

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"

	"github.com/tickyard/tickyard/internal/transport/rtc"
)

// socketBuffer is asked of the kernel, which may grant less. All that arrives
// between two polls must fit in it.
const socketBuffer = 4 << 20

// Bind checks config and binds its address. The config that it returns has the
// bound port and the defaults filled in.
func Bind(config rtc.Config) (*net.UDPConn, rtc.Config, error) {
	ip := config.Listen.Addr().Unmap()
	if !ip.IsValid() {
		ip = netip.IPv4Unspecified()
	}
	advertise, err := advertised(ip, config.Advertise)
	if err != nil {
		return nil, config, err
	}
	addr := netip.AddrPortFrom(ip, config.Listen.Port())
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(addr))
	if err != nil {
		if call, ok := errors.AsType[*os.SyscallError](err); ok {
			err = call.Err // the wrapping would repeat the address
		}
		return nil, config, fmt.Errorf("cannot listen for WebRTC on UDP %v: %w", addr, err)
	}
	_ = conn.SetReadBuffer(socketBuffer)
	_ = conn.SetWriteBuffer(socketBuffer)

	config.Listen = netip.AddrPortFrom(ip, conn.LocalAddr().(*net.UDPAddr).AddrPort().Port())
	config.Advertise = advertise
	if config.MaxPending <= 0 {
		config.MaxPending = rtc.DefaultMaxPending
	}
	if config.Dropped == nil {
		config.Dropped = func(string) {}
	}
	return conn, config, nil
}

func advertised(bound netip.Addr, named []netip.Addr) ([]netip.Addr, error) {
	if len(named) == 0 {
		named = []netip.Addr{bound}
	}
	addrs := make([]netip.Addr, len(named))
	for i, addr := range named {
		addrs[i] = addr.Unmap().WithZone("")
		if !addr.IsValid() || addrs[i].IsUnspecified() || addr.IsMulticast() {
			return nil, fmt.Errorf("cannot advertise %v for WebRTC: name an address that players can reach", addr)
		}
	}
	return addrs, nil
}

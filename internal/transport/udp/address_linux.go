package udp

import (
	"encoding/binary"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A sockaddr is a sockaddr_in6 or a sockaddr_in. The family is in the machine's
// byte order, and the port in the network's.
//
//	byte 0        2      4         8         24      28
//	     +--------+------+---------+---------+-------+
//	     | family | port | flow    | address | scope |   IPv6
//	     +--------+------+---------+---------+-------+
//	     | family | port | address | 0   |               IPv4
//	     +--------+------+---------+-----+
type sockaddr [unix.SizeofSockaddrInet6]byte

func (n *sockaddr) get() netip.AddrPort {
	port := binary.BigEndian.Uint16(n[2:])
	if binary.NativeEndian.Uint16(n[:]) == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(n[4:])), port)
	}
	return netip.AddrPortFrom(netip.AddrFrom16([16]byte(n[8:])).Unmap(), port)
}

func (n *sockaddr) set(addr netip.AddrPort, ipv6 bool) (size uint32) {
	*n = sockaddr{}
	binary.BigEndian.PutUint16(n[2:], addr.Port())
	ip := addr.Addr().As16()
	if ipv6 {
		binary.NativeEndian.PutUint16(n[:], unix.AF_INET6)
		copy(n[8:], ip[:])
		return unix.SizeofSockaddrInet6
	}
	binary.NativeEndian.PutUint16(n[:], unix.AF_INET)
	copy(n[4:], ip[12:])
	return unix.SizeofSockaddrInet4
}

// A pktinfo is one PKTINFO message, which names a datagram's local address.
//
//	+------------+-----------+
//	| address 16 | interface |               IPv6
//	+-----------++------+----+--------+
//	| interface | local | destination |      IPv4
//	+-----------+-------+-------------+
type pktinfo struct {
	header unix.Cmsghdr
	info   [unix.SizeofInet6Pktinfo]byte
}

func (c *pktinfo) get() netip.Addr {
	if c.header.Level == unix.IPPROTO_IP {
		return netip.AddrFrom4([4]byte(c.info[4:]))
	}
	return netip.AddrFrom16([16]byte(c.info[:])).Unmap()
}

func (c *pktinfo) set(local netip.Addr, ipv6 bool) (size int) {
	if !local.IsValid() {
		return 0
	}
	*c = pktinfo{}
	ip := local.As16()
	if ipv6 {
		c.header.Level, c.header.Type = unix.IPPROTO_IPV6, unix.IPV6_PKTINFO
		copy(c.info[:], ip[:])
		size = unix.SizeofInet6Pktinfo
	} else {
		c.header.Level, c.header.Type = unix.IPPROTO_IP, unix.IP_PKTINFO
		copy(c.info[4:], ip[12:])
		size = unix.SizeofInet4Pktinfo
	}
	size += int(unsafe.Offsetof(c.info))
	c.header.SetLen(size)
	return size
}

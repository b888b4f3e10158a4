package udp

import (
	"net"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Connected is a client's socket, which talks to one address. Because it is connected, the
// kernel finds its route once, and not for each datagram.
type Connected struct{ fd int }

// Connect takes over conn.
func Connect(conn *net.UDPConn, to netip.AddrPort) (Connected, error) {
	fd, ipv6, err := detach(conn)
	if err != nil {
		return Connected{}, err
	}
	var address unix.Sockaddr = &unix.SockaddrInet6{Port: int(to.Port()), Addr: to.Addr().As16()}
	if !ipv6 && to.Addr().Is4() {
		address = &unix.SockaddrInet4{Port: int(to.Port()), Addr: to.Addr().As4()}
	}
	if err := unix.Connect(fd, address); err != nil {
		_ = unix.Close(fd)
		return Connected{}, err
	}
	return Connected{fd}, nil
}

// Read returns the next datagram, in buffer, or nil if none has arrived.
func (c *Connected) Read(buffer []byte) []byte {
	if n, errno := c.call(unix.SYS_RECVFROM, buffer); errno == 0 {
		return buffer[:n]
	}
	return nil
}

// Write sends a datagram, or loses it as a network might.
func (c *Connected) Write(datagram []byte) { _, _ = c.call(unix.SYS_SENDTO, datagram) }

func (c *Connected) call(trap uintptr, data []byte) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(trap, uintptr(c.fd), uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)), unix.MSG_DONTWAIT, 0, 0)
	return int(n), errno
}

// Close releases the socket.
func (c *Connected) Close() error { return unix.Close(c.fd) }

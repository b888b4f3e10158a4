package udp

import (
	"net"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Line is a client's socket, which talks to one address. Being connected, it has the
// kernel find its route once, and not for each datagram.
type Line struct{ fd int }

// Connect takes over conn.
func Connect(conn *net.UDPConn, to netip.AddrPort) (Line, error) {
	fd, ipv6, err := detach(conn)
	if err != nil {
		return Line{}, err
	}
	var address unix.Sockaddr = &unix.SockaddrInet6{Port: int(to.Port()), Addr: to.Addr().As16()}
	if !ipv6 && to.Addr().Is4() {
		address = &unix.SockaddrInet4{Port: int(to.Port()), Addr: to.Addr().As4()}
	}
	if err := unix.Connect(fd, address); err != nil {
		_ = unix.Close(fd)
		return Line{}, err
	}
	return Line{fd}, nil
}

// Read returns the next datagram, in buffer, or nil if none has arrived.
func (l *Line) Read(buffer []byte) []byte {
	if n, errno := l.call(unix.SYS_RECVFROM, buffer); errno == 0 {
		return buffer[:n]
	}
	return nil
}

// Write sends a datagram, or loses it as a network might.
func (l *Line) Write(datagram []byte) { _, _ = l.call(unix.SYS_SENDTO, datagram) }

func (l *Line) call(trap uintptr, data []byte) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(trap, uintptr(l.fd), uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)), unix.MSG_DONTWAIT, 0, 0)
	return int(n), errno
}

// Close releases the socket.
func (l *Line) Close() error { return unix.Close(l.fd) }

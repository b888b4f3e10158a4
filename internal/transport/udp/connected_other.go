//go:build !linux

package udp

import (
	"net"
	"net/netip"
)

// A Line is a client's socket, which talks to one address.
type Line struct {
	socket Socket
	to     netip.AddrPort
	unread []Datagram
}

// Connect takes over conn.
func Connect(conn *net.UDPConn, to netip.AddrPort) (Line, error) {
	const batch = 8 // there may be thousands of lines
	return Line{socket: newPortable(conn, batch), to: to}, nil
}

// Read returns the next datagram, in buffer, or nil if none has arrived.
func (l *Line) Read(buffer []byte) []byte {
	if len(l.unread) == 0 {
		l.unread = l.socket.Read()
	}
	for len(l.unread) > 0 {
		d := l.unread[0]
		if l.unread = l.unread[1:]; d.Remote == l.to {
			return buffer[:copy(buffer, d.Data)]
		}
	}
	return nil
}

// Write sends a datagram, or loses it as a network might.
func (l *Line) Write(datagram []byte) { l.socket.Write([]Datagram{{Path{Remote: l.to}, datagram}}) }

// Close releases the socket.
func (l *Line) Close() error { return l.socket.Close() }

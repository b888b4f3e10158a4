//go:build !linux

package udp

import (
	"net"
	"net/netip"
)

// A Connected is a client's socket, which talks to one address.
type Connected struct {
	socket Socket
	to     netip.AddrPort
	unread []Datagram
}

// Connect takes over conn.
func Connect(conn *net.UDPConn, to netip.AddrPort) (Connected, error) {
	const batch = 8 // A load test may have thousands of these sockets.
	return Connected{socket: newPortable(conn, batch), to: to}, nil
}

// Read returns the next datagram, in buffer, or nil if none has arrived.
func (c *Connected) Read(buffer []byte) []byte {
	if len(c.unread) == 0 {
		c.unread = c.socket.Read()
	}
	for len(c.unread) > 0 {
		d := c.unread[0]
		c.unread = c.unread[1:]
		if d.Remote == c.to {
			return buffer[:copy(buffer, d.Data)]
		}
	}
	return nil
}

// Write sends a datagram, or loses it as a network might.
func (c *Connected) Write(datagram []byte) {
	c.socket.Write([]Datagram{{Path{Remote: c.to}, datagram}})
}

// Close releases the socket.
func (c *Connected) Close() error { return c.socket.Close() }

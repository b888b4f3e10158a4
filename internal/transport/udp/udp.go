// Package udp reads and writes datagrams in batches, for a loop that polls and
// must neither wait nor allocate.
package udp

import "net/netip"

const (
	// Batch is the most datagrams that one Read returns or one Write takes.
	Batch = 64
	// MaxSize is the size of the largest datagram that is read whole. A larger
	// one is cut to MaxSize+1 bytes.
	MaxSize = 1500
)

// A Path is the two ends of a datagram. IPv4 addresses are never mapped.
type Path struct {
	Remote netip.AddrPort
	// Local is the address that the peer sent to, which replies must come from.
	// It is unset where the socket has only one, or cannot tell.
	Local netip.Addr
}

// A Datagram is one UDP payload and its path.
type Datagram struct {
	Path
	Data []byte
}

// A Socket belongs to one goroutine.
type Socket interface {
	// Read returns what has arrived, which is valid until the next Read. Fewer
	// than a batch means that nothing more is waiting.
	Read() []Datagram
	// Write sends datagrams, none of them empty, and returns how many it could not.
	Write(datagrams []Datagram) (failed int)
	Close() error
}

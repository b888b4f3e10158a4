// Package rtc says what a tick loop needs from WebRTC: one unordered,
// unreliable data channel to each player. Packages fast and pion provide it.
package rtc

import (
	"context"
	"net/netip"
	"time"

	"github.com/tickyard/tickyard/internal/engine/prefetch"
)

// The one channel is negotiated out of band, so both ends must agree on these.
const (
	ChannelID    = 0
	ChannelLabel = "game"
)

// MaxMessage is the largest message a link carries. With the SCTP and DTLS
// headers it still fits one datagram on any path.
const MaxMessage = 1100

// MaxOffer is the largest SDP offer an endpoint reads.
const MaxOffer = 16 << 10

// Config says where an endpoint listens and what it tells its peers.
type Config struct {
	// Listen is the UDP address to bind. Port 0 picks a free one. An unset or
	// unspecified address means every address, IPv4 and IPv6.
	Listen netip.AddrPort
	// Advertise lists the addresses that answers name, with the bound port.
	// It may be empty if Listen names one address.
	Advertise []netip.Addr
	// MaxPending is how many links may be opening at once, or 0 for [DefaultMaxPending].
	MaxPending int
	// Dropped counts a discarded datagram or message under one of a few fixed
	// reasons. It may be called from any goroutine.
	Dropped func(reason string)
}

// An Endpoint is one loop's UDP port and the links that arrive on it.
//
// Answer and Addr may be called from any goroutine. Everything else, the
// methods of its links included, belongs to the loop.
type Endpoint interface {
	// Answer prepares a link for the peer that made offer, and returns the SDP
	// answer. Only a peer with the offer's DTLS fingerprint can open the link.
	Answer(ctx context.Context, offer string, h Handler) (answer string, link Link, err error)
	// Poll hands what has arrived to the links' handlers. It never blocks, and
	// does a bounded amount of work.
	Poll(now time.Time)
	// Flush sends what the links have queued since the last call.
	Flush(now time.Time)
	// Addr returns the bound address.
	Addr() netip.AddrPort
	// Close ends every link and releases the port.
	Close() error
}

// A Link is the data channel to one peer.
type Link interface {
	// Send copies a message and sends it at most once. The message is dropped
	// if the link is not open or cannot keep up.
	Send(message []byte)
	// Close ends the link. Its handler is not called again.
	Close()
}

// A Handler is told what happens on one link, always from within Poll.
type Handler interface {
	// Opened reports that the link carries messages from now on.
	Opened()
	// Received delivers a message, which is valid only during the call.
	Received(message []byte)
	// Closed reports that the link failed to open, timed out or was ended by
	// the peer.
	Closed(cause error)
}

// A Surveyor is a [Handler] that can list the memory that it touches for a message, so that the
// endpoint can prefetch it.
type Surveyor interface{ Survey(*prefetch.Footprint) }

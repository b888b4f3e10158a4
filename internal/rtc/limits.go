package rtc

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"time"
)

const (
	// OpenTimeout is how long a link may take to open, counted from the first
	// Poll after its Answer.
	OpenTimeout = 20 * time.Second
	// ConsentTimeout is how long a link outlives its peer's last connectivity
	// check (RFC 7675).
	ConsentTimeout = 30 * time.Second
	// MaxPending is how many of an endpoint's links may be opening at once.
	MaxPending = 1024
)

// What Answer returns and Closed reports, perhaps wrapped with details.
var (
	ErrBadOffer   = errors.New("bad SDP offer")
	ErrBusy       = errors.New("too many links are opening at once")
	ErrClosed     = errors.New("the endpoint is closed")
	ErrNotOpened  = errors.New("the link did not open in time")
	ErrHandshake  = errors.New("the link's handshake failed")
	ErrSilent     = errors.New("the peer went silent")
	ErrPeerClosed = errors.New("the peer closed the link")
)

// The reasons given to [Config.Dropped].
const (
	DropMalformed       = "malformed"       // does not parse
	DropStranger        = "stranger"        // belongs to no link
	DropUnauthenticated = "unauthenticated" // fails its integrity check
	DropReplayed        = "replayed"        // seen before, or too old to tell
	DropUnsupported     = "unsupported"     // well formed, but not for this channel
	DropOversized       = "oversized"       // larger than a link carries
	DropFlood           = "flood"           // more than a link may receive between polls
	DropUnsent          = "unsent"          // could not be sent
)

// Resolve checks c and fills in its defaults: an unset Listen address means
// every address, a specific one advertises itself unless told otherwise, and
// a nil Dropped counts nothing.
func (c Config) Resolve() (Config, error) {
	ip := c.Listen.Addr().Unmap()
	if !ip.IsValid() {
		ip = netip.IPv4Unspecified()
	}
	c.Listen = netip.AddrPortFrom(ip, c.Listen.Port())
	if len(c.Advertise) == 0 {
		c.Advertise = []netip.Addr{ip}
	}
	advertise := make([]netip.Addr, len(c.Advertise))
	for i, addr := range c.Advertise {
		advertise[i] = addr.Unmap().WithZone("")
		if !addr.IsValid() || advertise[i].IsUnspecified() || addr.IsMulticast() {
			return c, fmt.Errorf("cannot advertise %v for WebRTC: name an address that players can reach", addr)
		}
	}
	c.Advertise = advertise
	if c.Dropped == nil {
		c.Dropped = func(string) {}
	}
	return c, nil
}

// ListenError words a failure to bind addr as one line for an operator.
func ListenError(addr netip.AddrPort, err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		err = call.Err
	}
	return fmt.Errorf("cannot listen for WebRTC on UDP %v: %w; choose another address or port", addr, err)
}

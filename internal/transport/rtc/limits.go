package rtc

import (
	"errors"
	"time"
)

const (
	// OpenTimeout is how long a link may take to open, counted from the first
	// Poll after its Answer.
	OpenTimeout = 20 * time.Second
	// ConsentTimeout is how long a link outlives the last packet from its peer
	// (RFC 7675). An idle peer still sends a check every few seconds.
	ConsentTimeout = 30 * time.Second
	// DefaultMaxPending is well above the joins of a busy second.
	DefaultMaxPending = 1024
	// MaxPerPoll is how many messages one Poll delivers from one link.
	MaxPerPoll = 128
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

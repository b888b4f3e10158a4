package sctp

import (
	"bytes"
	"fmt"
	"time"

	"github.com/tickyard/tickyard/internal/transport/rtc"
)

// The value of INIT and INIT ACK (RFC 9260, sections 3.3.2 and 3.3.3):
//
//	byte 0     4        8             10           12          16
//	     +-----+--------+-------------+------------+-----------+---------------+
//	     | tag | window | streams out | streams in | first TSN | parameters... |
//	     +-----+--------+-------------+------------+-----------+---------------+
//
// INIT ACK carries a cookie, which comes back as the value of COOKIE ECHO. Ours
// says which INIT it answers. It needs no signature, because DTLS has already
// authenticated the peer.
//
//	byte 0         4                8                      12
//	     +---------+----------------+----------------------+
//	     | our tag | the peer's tag | the peer's first TSN |
//	     +---------+----------------+----------------------+
const (
	initSize   = 16
	cookieSize = 12

	parameterCookie     = 7
	parameterExtensions = 0x8008 // a list of chunk types (RFC 5061)
	parameterForwardTSN = 0xc000

	maxCookie = MaxPacket - headerSize - chunkHeaderSize

	firstRetry = 250 * time.Millisecond
	maxRetry   = 2 * time.Second
)

var errReliableOnly = fmt.Errorf("%w: the peer's SCTP lacks partial reliability", rtc.ErrHandshake)

// Connect starts the handshake, which Next then repeats until it succeeds. The
// caller decides when to give up.
func (a *Association) Connect(now time.Time) {
	if a.state == listening {
		a.startRetrying(now, initSent)
	}
}

func (a *Association) startRetrying(now time.Time, s state) {
	a.state = s
	a.retryAt = now
	a.retryAfter = firstRetry
}

func (a *Association) nextAttempt(now time.Time, buffer []byte) []byte {
	if now.Before(a.retryAt) {
		return nil
	}
	a.retryAt = now.Add(a.retryAfter)
	a.retryAfter = min(2*a.retryAfter, maxRetry)
	if a.state == initSent {
		return a.finish(a.appendInit(a.start(buffer), chunkInit), 0)
	}
	return a.finish(appendElement(a.start(buffer), chunkCookieEcho<<8, a.cookie), a.peerTag)
}

func (a *Association) appendInit(b []byte, chunkType uint16) []byte {
	const streams = rtc.ChannelID + 1
	start := len(b)
	b = appendHead(b, chunkType<<8, 0)
	b = be.AppendUint32(b, a.config.Tag)
	b = be.AppendUint32(b, receiveWindow)
	b = be.AppendUint32(b, streams<<16|streams)
	b = be.AppendUint32(b, a.config.TSN)
	b = appendElement(b, parameterExtensions, []byte{chunkForwardTSN, chunkReconfig})
	b = appendElement(b, parameterForwardTSN, nil)
	if chunkType == chunkInitAck {
		b = appendHead(b, parameterCookie, cookieSize)
		b = be.AppendUint32(b, a.config.Tag)
		b = be.AppendUint32(b, a.unanswered.tag)
		b = be.AppendUint32(b, a.unanswered.tsn)
	}
	be.PutUint16(b[start+2:], uint16(len(b)-start))
	return b
}

func (a *Association) nextInitAck(buffer []byte) []byte {
	packet := a.finish(a.appendInit(a.start(buffer), chunkInitAck), a.unanswered.tag)
	a.unanswered = initiation{}
	return packet
}

// An initiation is the tag and the first TSN with which the peer starts.
type initiation struct{ tag, tsn uint32 }

type peerInit struct {
	initiation
	hasForwardTSN bool // The peer understands FORWARD TSN.
	cookie        []byte
}

func parseInit(value []byte) (p peerInit, ok bool) {
	if len(value) < initSize {
		return p, false
	}
	p.tag, p.tsn = be.Uint32(value), be.Uint32(value[12:])
	for rest := value[initSize:]; len(rest) > 0; {
		var parameter element
		if parameter, rest, ok = cut(rest); !ok {
			return p, false
		}
		switch parameter.head {
		case parameterCookie:
			p.cookie = parameter.value
		case parameterForwardTSN:
			p.hasForwardTSN = true
		case parameterExtensions:
			p.hasForwardTSN = p.hasForwardTSN || bytes.IndexByte(parameter.value, chunkForwardTSN) >= 0
		}
	}
	return p, p.tag != 0 && len(p.cookie) <= maxCookie
}

// receiveInit takes an INIT or an INIT ACK. Both ends may start at once, and
// then each answers the other's INIT with the tag that it has already sent.
func (a *Association) receiveInit(now time.Time, chunk element) (dropped string) {
	peer, ok := parseInit(chunk.value)
	isAck := chunk.chunkType() == chunkInitAck
	switch {
	case !ok || isAck && len(peer.cookie) == 0:
		return rtc.DropMalformed
	case a.state == open && peer.tag != a.peerTag:
		return rtc.DropUnsupported // The peer is trying to restart the association.
	case a.state == open || isAck && a.state != initSent:
		return "" // This is a late duplicate.
	case !peer.hasForwardTSN:
		a.adopt(peer.initiation)
		a.Abort()
		a.cause = errReliableOnly
	case isAck:
		a.adopt(peer.initiation)
		a.cookie = bytes.Clone(peer.cookie)
		a.startRetrying(now, cookieSent)
	case a.state == cookieSent:
		// This INIT is answered, but changes nothing (RFC 9260, section 5.2.1). If it has
		// a new tag that the peer means to use, a COOKIE ECHO will say so.
		a.unanswered = peer.initiation
	default:
		a.adopt(peer.initiation)
		a.unanswered = peer.initiation
	}
	return ""
}

func (a *Association) adopt(peer initiation) {
	a.peerTag = peer.tag
	// Starting at 1<<32 leaves room below for TSNs that seem to be earlier.
	a.acknowledged = 1<<32 | uint64(peer.tsn-1)
}

// receiveCookieEcho opens the association with the INIT that the cookie names. A peer
// may have chosen a new tag since it answered our INIT (RFC 9260, section 5.2.4, B).
func (a *Association) receiveCookieEcho(cookie []byte) (dropped string) {
	if len(cookie) != cookieSize || be.Uint32(cookie) != a.config.Tag {
		return rtc.DropMalformed
	}
	peer := initiation{tag: be.Uint32(cookie[4:]), tsn: be.Uint32(cookie[8:])}
	switch {
	case a.peerTag == 0 || peer.tag == 0:
		return rtc.DropMalformed // We have sent no such cookie.
	case a.state == open && peer.tag != a.peerTag:
		return rtc.DropUnsupported
	case a.state == open:
		return a.reply(chunkCookieAck, nil) // The first one was lost.
	}
	a.adopt(peer)
	dropped = a.reply(chunkCookieAck, nil)
	a.establish()
	return dropped
}

func (a *Association) establish() {
	a.state, a.cookie = open, nil
	a.listener.Opened()
}

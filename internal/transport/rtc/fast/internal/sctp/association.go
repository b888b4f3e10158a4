// Package sctp is the part of SCTP (RFC 9260, RFC 3758) that one unordered,
// unreliable data channel needs (RFC 8831), for either role. It never sends a
// message twice and has no congestion control.
//
// An association does no I/O: time and packets go in, and packets come out.
// Once it is open it does not allocate.
package sctp

import (
	"time"

	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/replay"
)

// MaxPacket is the size of the largest packet that an association sends.
const MaxPacket = headerSize + sackSize + forwardSize + dataHeaderSize + rtc.MaxMessage

// Config is what an association starts from.
type Config struct {
	LocalPort, RemotePort uint16
	// Tag, which must not be 0, and TSN should be random.
	Tag, TSN uint32
}

// A Listener is told what [Association.Receive] finds. It may call Send, Next and Abort.
type Listener interface {
	Opened()
	// Received delivers a message, which is valid only during the call.
	Received(message []byte)
	Dropped(reason string)
}

type state uint8

const (
	listening state = iota
	initSent
	cookieSent
	open
	ended
)

// An Association is one end of the channel. It waits for the other end to
// start, unless Connect is called.
type Association struct {
	config   Config
	listener Listener
	state    state
	cause    error  // why the peer ended it
	peerTag  uint32 // 0 until the peer's INIT or INIT ACK

	// The handshake.
	unanswered initiation // of the INIT that is owed an INIT ACK; its tag is 0 if none is
	cookie     []byte     // the peer's, until it is acknowledged
	retryAt    time.Time
	retryAfter time.Duration

	// Receiving. These TSNs are extended to 64 bits, so they never wrap.
	seen         replay.Window
	acknowledged uint64    // the highest TSN received or skipped
	ackBy        time.Time // zero when no SACK is owed
	unackedBytes int
	lossyUntil   time.Time // SACKs are not held back before this.
	partial      []byte    // the fragments so far of one message
	partialNext  uint64    // the TSN that continues it, or 0

	// Sending.
	sentAt    time.Time // when the last packet of DATA or a SACK left
	nextTSN   uint32    // of the next message queued
	sentTSN   uint32    // the highest that has left in a packet
	peerAck   uint32    // the peer's cumulative acknowledgement
	forwardTo uint32    // what to tell the peer to skip to, if after peerAck
	data      []byte    // DATA chunks for the next packet
	control   []byte    // replies for the next packet

	dataSpace    [dataHeaderSize + rtc.MaxMessage]byte
	controlSpace [256]byte
}

// New returns an association that reports to listener.
func New(config Config, listener Listener) *Association {
	before := config.TSN - 1
	a := &Association{config: config, listener: listener, nextTSN: config.TSN, sentTSN: before, peerAck: before, forwardTo: before}
	a.data, a.control = a.dataSpace[:0], a.controlSpace[:0]
	return a
}

// Err returns why the peer ended the association, or nil. Next may still have
// a last packet.
func (a *Association) Err() error { return a.cause }

// Receive takes in one packet.
func (a *Association) Receive(now time.Time, packet []byte) {
	if !intact(packet) || be.Uint16(packet) != a.config.RemotePort || be.Uint16(packet[2:]) != a.config.LocalPort {
		a.listener.Dropped(rtc.DropMalformed)
		return
	}
	tag := be.Uint32(packet[4:])
	for rest := packet[headerSize:]; len(rest) > 0 && a.state != ended; {
		chunk, after, ok := cut(rest)
		if !ok || tag != a.expectedTag(chunk) {
			a.listener.Dropped(rtc.DropMalformed)
			return
		}
		rest = after
		dropped, known := a.receiveChunk(now, chunk)
		if !known && chunk.chunkType()&skippable == 0 {
			dropped, rest = rtc.DropUnsupported, nil
		}
		if dropped != "" {
			a.listener.Dropped(dropped)
		}
	}
}

// expectedTag follows RFC 9260, section 8.5.1.
func (a *Association) expectedTag(chunk element) uint32 {
	switch {
	case chunk.chunkType() == chunkInit:
		return 0
	case chunk.chunkType() == chunkAbort && chunk.flags()&tagReflected != 0:
		return a.peerTag
	default:
		return a.config.Tag
	}
}

func (a *Association) receiveChunk(now time.Time, chunk element) (dropped string, known bool) {
	switch chunk.chunkType() {
	case chunkData:
		dropped = a.receiveData(now, chunk)
	case chunkSack:
		dropped = a.receiveSack(now, chunk.value)
	case chunkForwardTSN:
		dropped = a.receiveForward(now, chunk.value)
	case chunkInit, chunkInitAck:
		dropped = a.receiveInit(now, chunk)
	case chunkCookieEcho:
		dropped = a.receiveCookieEcho(chunk.value)
	case chunkCookieAck:
		if a.state == cookieSent {
			a.establish()
		}
	case chunkHeartbeat:
		dropped = a.reply(chunkHeartbeatAck, chunk.value)
	case chunkReconfig:
		dropped = a.receiveReconfig(chunk.value)
	case chunkShutdown:
		dropped = a.reply(chunkShutdownAck, nil)
		a.end(rtc.ErrPeerClosed)
	case chunkAbort:
		a.control = a.control[:0]
		a.end(rtc.ErrPeerClosed)
	case chunkHeartbeatAck, chunkError:
		// Nothing here depends on either.
	default:
		return "", false
	}
	return dropped, true
}

// Next writes over buffer the next packet that is due, or returns nil. It does
// not allocate if buffer has room for [MaxPacket] bytes.
func (a *Association) Next(now time.Time, buffer []byte) []byte {
	switch {
	case a.unanswered.tag != 0:
		return a.nextInitAck(buffer)
	case len(a.control) > 0:
		packet := append(a.start(buffer), a.control...)
		a.control = a.control[:0]
		return a.finish(packet, a.peerTag)
	case a.state == initSent || a.state == cookieSent:
		return a.nextAttempt(now, buffer)
	case a.state == open && (len(a.data) > 0 || a.ackDue(now)):
		packet := a.appendData(a.appendSack(now, a.start(buffer)))
		a.sentAt = now
		return a.finish(packet, a.peerTag)
	default:
		return nil
	}
}

// Due returns when Next will have a packet even if nothing else happens, and false if it will
// not. If a packet is ready, the time is now or earlier.
func (a *Association) Due(now time.Time) (time.Time, bool) {
	switch {
	case a.unanswered.tag != 0 || len(a.control) > 0 || a.state == open && len(a.data) > 0:
		return now, true
	case a.state == initSent || a.state == cookieSent:
		return a.retryAt, true
	default:
		return a.ackBy, a.state == open && !a.ackBy.IsZero()
	}
}

func (a *Association) start(buffer []byte) []byte {
	packet := be.AppendUint16(buffer[:0], a.config.LocalPort)
	packet = be.AppendUint16(packet, a.config.RemotePort)
	return be.AppendUint64(packet, 0)
}

func (a *Association) finish(packet []byte, tag uint32) []byte {
	be.PutUint32(packet[4:], tag)
	setChecksum(packet)
	return packet
}

package sctp

import (
	"time"

	"github.com/tickyard/tickyard/internal/transport/rtc"
)

// The value of DATA (RFC 9260, section 3.3.1):
//
//	byte 0     4        6                 8          12
//	     +-----+--------+-----------------+----------+---------+
//	     | TSN | stream | stream sequence | protocol | payload |
//	     +-----+--------+-----------------+----------+---------+
//
// Each chunk has the next TSN. The stream sequence means nothing when unordered.
const (
	dataHeaderSize = chunkHeaderSize + 12

	flagLast      = 1 << 0
	flagFirst     = 1 << 1
	flagUnordered = 1 << 2
	flagsWhole    = flagFirst | flagLast

	// SCTP has no empty payload, so an empty message is one byte under a
	// protocol of its own (RFC 8831, section 6.6).
	protocolString      = 51
	protocolBinary      = 53
	protocolEmptyString = 56
	protocolEmptyBinary = 57
)

// Send queues a message for the next packet. It reports false if the
// association is not open or the packet has no room. After Next there is room
// for [rtc.MaxMessage] bytes.
func (a *Association) Send(message []byte) bool {
	protocol := uint32(protocolBinary)
	if len(message) == 0 {
		protocol, message = protocolEmptyBinary, []byte{0}
	}
	if a.state != open || len(a.data)+dataHeaderSize+padded(len(message)) > len(a.dataSpace) {
		return false
	}
	b := appendHead(a.data, chunkData<<8|flagUnordered|flagsWhole, dataHeaderSize-chunkHeaderSize+len(message))
	b = be.AppendUint32(b, a.nextTSN)
	b = be.AppendUint32(b, rtc.ChannelID<<16)
	b = be.AppendUint32(b, protocol)
	a.data = appendPadded(b, message)
	a.nextTSN++
	return true
}

// appendData moves the queued messages into a packet.
func (a *Association) appendData(packet []byte) []byte {
	if len(a.data) == 0 {
		return packet
	}
	packet = append(a.appendForward(packet), a.data...)
	a.data, a.sentTSN = a.data[:0], a.nextTSN-1
	return packet
}

func (a *Association) receiveData(now time.Time, chunk element) (dropped string) {
	if len(chunk.value) <= dataHeaderSize-chunkHeaderSize {
		return rtc.DropMalformed
	}
	if a.state != open {
		return "" // The DATA overtook the COOKIE ACK.
	}
	tsn, stream, protocol := a.extend(be.Uint32(chunk.value)), be.Uint16(chunk.value[4:]), be.Uint32(chunk.value[8:])
	payload := chunk.value[dataHeaderSize-chunkHeaderSize:]
	a.acknowledge(now, tsn, len(payload))
	if !a.seen.Fresh(tsn) {
		return "" // This is no fault: a peer resends what it thinks was lost.
	}
	a.seen.Mark(tsn)

	switch {
	case stream != rtc.ChannelID:
		return rtc.DropUnsupported
	case protocol == protocolEmptyBinary || protocol == protocolEmptyString:
		a.listener.Received(payload[:0])
	case protocol != protocolBinary && protocol != protocolString:
		return rtc.DropUnsupported
	case chunk.flags()&flagsWhole != flagsWhole:
		return a.receiveFragment(tsn, chunk.flags(), payload)
	case len(payload) > rtc.MaxMessage:
		return rtc.DropOversized
	default:
		a.listener.Received(payload)
	}
	return ""
}

// receiveFragment rebuilds one message at a time, from fragments that arrive
// in order. Every message fits a packet, but a peer with a backlog may cut one
// to fill the packet before.
func (a *Association) receiveFragment(tsn uint64, flags byte, payload []byte) (dropped string) {
	if flags&flagFirst != 0 {
		if a.partial == nil {
			a.partial = make([]byte, 0, rtc.MaxMessage) // Few peers ever send fragments.
		}
		a.partial = a.partial[:0]
	} else if tsn != a.partialNext {
		return "" // The first fragment was lost, and so is the message.
	}
	a.partialNext = 0
	if len(a.partial)+len(payload) > rtc.MaxMessage {
		return rtc.DropOversized
	}
	a.partial = append(a.partial, payload...)
	if flags&flagLast != 0 {
		a.listener.Received(a.partial)
	} else {
		a.partialNext = tsn + 1
	}
	return ""
}

// extend returns the 64-bit TSN nearest to those seen lately.
func (a *Association) extend(tsn uint32) uint64 {
	return a.acknowledged + uint64(int32(tsn-uint32(a.acknowledged)))
}

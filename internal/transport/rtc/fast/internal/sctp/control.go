package sctp

import "github.com/tickyard/tickyard/internal/transport/rtc"

// RE-CONFIG (RFC 6525) holds one or two parameters. A peer closes a channel by
// resetting its outgoing stream (RFC 8831, section 6.7):
//
//	byte 0         4          8          12
//	     +---------+----------+----------+------------------------------+
//	     | request | response | last TSN | streams..., or none for all  |   a reset
//	     +---------+----------+----------+------------------------------+
//	     | request | result   |                                             a response
//	     +---------+----------+
//
// Every other request also starts with its number.
const (
	parameterReset    = 13
	parameterResponse = 16
	resetSize         = 12

	resultPerformed = 1
	resultDenied    = 2
)

// ABORT holds causes, which are shaped like parameters. Its flag says that the
// packet bears the sender's tag, and not the receiver's.
const (
	causeUserAbort = 12
	tagReflected   = 1
)

// reply queues a chunk, if the peer has introduced itself and there is room.
func (a *Association) reply(chunkType uint16, value []byte) (dropped string) {
	if a.peerTag == 0 || len(a.control)+chunkHeaderSize+padded(len(value)) > len(a.controlSpace) {
		return rtc.DropUnsent
	}
	a.control = appendElement(a.control, chunkType<<8, value)
	return ""
}

// Abort ends the association at once, and has Next tell the peer. Messages
// that are still queued are lost.
func (a *Association) Abort() {
	if a.state == ended {
		return
	}
	var cause [chunkHeaderSize]byte
	a.control = a.control[:0]
	a.reply(chunkAbort, appendHead(cause[:0], causeUserAbort, 0))
	a.end(nil)
}

func (a *Association) end(cause error) {
	a.state = ended
	a.cause = cause
	a.unanswered = initiation{}
}

func (a *Association) receiveReconfig(value []byte) (dropped string) {
	for len(value) > 0 && dropped == "" {
		request, rest, ok := cut(value)
		if !ok || len(request.value) < 4 {
			return rtc.DropMalformed
		}
		value = rest
		switch {
		case request.head == parameterResponse: // We send no requests, so a response is ignored.
		case resetsChannel(request):
			dropped = a.respond(request, resultPerformed)
			a.end(rtc.ErrPeerClosed)
			return dropped
		default:
			dropped = a.respond(request, resultDenied)
		}
	}
	return dropped
}

func resetsChannel(request element) bool {
	if request.head != parameterReset || len(request.value) < resetSize {
		return false
	}
	streams := request.value[resetSize:]
	for i := 0; i+2 <= len(streams); i += 2 {
		if be.Uint16(streams[i:]) == rtc.ChannelID {
			return true
		}
	}
	return len(streams) == 0
}

func (a *Association) respond(request element, result uint32) (dropped string) {
	var space [chunkHeaderSize + 8]byte
	response := append(appendHead(space[:0], parameterResponse, 8), request.value[:4]...)
	return a.reply(chunkReconfig, be.AppendUint32(response, result))
}

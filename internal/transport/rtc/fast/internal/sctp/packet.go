package sctp

import (
	"encoding/binary"
	"hash/crc32"
)

// A packet (RFC 9260, section 3):
//
//	byte 0             2                  4     8        12
//	     +-------------+------------------+-----+--------+-----------+
//	     | source port | destination port | tag | CRC32c | chunks... |
//	     +-------------+------------------+-----+--------+-----------+
//
// Chunks, and the parameters inside some of them, share one shape:
//
//	byte 0      1       2        4
//	     +------+-------+--------+-----------------------+
//	     | type | flags | length | value, padded to four |   a chunk
//	     +------+-------+--------+-----------------------+
//	     |     type     | length | value, padded to four |   a parameter
//	     +--------------+--------+-----------------------+
//
// The length counts the first four bytes, and not the padding.
const (
	headerSize      = 12
	chunkHeaderSize = 4
)

const (
	chunkData         = 0
	chunkInit         = 1
	chunkInitAck      = 2
	chunkSack         = 3
	chunkHeartbeat    = 4
	chunkHeartbeatAck = 5
	chunkAbort        = 6
	chunkShutdown     = 7
	chunkShutdownAck  = 8
	chunkError        = 9
	chunkCookieEcho   = 10
	chunkCookieAck    = 11
	chunkReconfig     = 130
	chunkForwardTSN   = 192

	// skippable is set in the types that a receiver may skip if it does not
	// know them. Any other unknown type ends the packet.
	skippable = 0x80
)

var (
	be         = binary.BigEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	noChecksum [4]byte
)

func checksum(packet []byte) uint32 {
	sum := crc32.Update(0, castagnoli, packet[:8])
	sum = crc32.Update(sum, castagnoli, noChecksum[:])
	return crc32.Update(sum, castagnoli, packet[headerSize:])
}

// The checksum is the one little-endian field of SCTP.
func intact(packet []byte) bool {
	return len(packet) >= headerSize+chunkHeaderSize && binary.LittleEndian.Uint32(packet[8:]) == checksum(packet)
}

func setChecksum(packet []byte) {
	binary.LittleEndian.PutUint32(packet[8:], checksum(packet))
}

// An element is a chunk or a parameter.
type element struct {
	head  uint16 // a parameter's type, or a chunk's type and flags
	value []byte
}

func (e element) chunkType() byte { return byte(e.head >> 8) }
func (e element) flags() byte     { return byte(e.head) }

// cut takes the first element off b. The last one may lack its padding.
func cut(b []byte) (e element, rest []byte, ok bool) {
	if len(b) < chunkHeaderSize {
		return element{}, nil, false
	}
	length := int(be.Uint16(b[2:]))
	if length < chunkHeaderSize || length > len(b) {
		return element{}, nil, false
	}
	return element{be.Uint16(b), b[chunkHeaderSize:length]}, b[min(padded(length), len(b)):], true
}

func padded(n int) int { return (n + 3) &^ 3 }

// appendHead starts an element whose value will have size bytes.
func appendHead(b []byte, head uint16, size int) []byte {
	return be.AppendUint16(be.AppendUint16(b, head), uint16(chunkHeaderSize+size))
}

func appendPadded(b, value []byte) []byte {
	var zeros [3]byte
	return append(append(b, value...), zeros[:padded(len(value))-len(value)]...)
}

func appendElement(b []byte, head uint16, value []byte) []byte {
	return appendPadded(appendHead(b, head, len(value)), value)
}

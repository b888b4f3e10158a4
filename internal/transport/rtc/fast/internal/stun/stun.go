// Package stun answers ICE connectivity checks (RFC 8489, RFC 8445). Checks go
// on for as long as a link lives, so it does not allocate.
//
//	byte 0      2        4        8                 20
//	     +------+--------+--------+-----------------+---------------+
//	     | type | length | cookie | transaction id  | attributes... |
//	     +------+--------+--------+-----------------+---------------+
//
//	     +------+--------+-----------------------+
//	     | type | length | value, padded to four |   an attribute
//	     +------+--------+-----------------------+
//
// MESSAGE-INTEGRITY is an HMAC of all before it, and FINGERPRINT, the last
// attribute, a CRC of all before it. Each is computed with the header's length
// set as though the message ended with that attribute.
package stun

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/subtle"
	"encoding/binary"
	"hash"
	"hash/crc32"
	"net/netip"

	"github.com/tickyard/tickyard/internal/transport/rtc"
)

const (
	headerSize     = 20
	cookie         = 0x2112a442
	fingerprintXOR = 0x5354554e

	bindingRequest = 0x0001
	bindingSuccess = 0x0101

	attributeUsername    = 0x0006
	attributeIntegrity   = 0x0008
	attributeAddress     = 0x0020 // XOR-MAPPED-ADDRESS
	attributeFingerprint = 0x8028

	integritySize   = 4 + sha1.Size
	fingerprintSize = 4 + 4
)

// A Check is a binding request that is well formed, but not yet authenticated.
type Check struct {
	// To and From are the ufrags of the agents that receive and send it.
	To, From []byte

	signed    []byte // all before MESSAGE-INTEGRITY
	signature []byte
}

// Parse reads a check, which then points into datagram, or says why it is dropped.
func Parse(datagram []byte) (c Check, dropped string) {
	if len(datagram) < headerSize+fingerprintSize || len(datagram)%4 != 0 ||
		int(binary.BigEndian.Uint16(datagram[2:])) != len(datagram)-headerSize ||
		binary.BigEndian.Uint32(datagram[4:]) != cookie {
		return Check{}, rtc.DropMalformed
	}
	end := len(datagram) - fingerprintSize
	if binary.BigEndian.Uint32(datagram[end:]) != attributeFingerprint<<16|4 ||
		binary.BigEndian.Uint32(datagram[end+4:]) != crc32.ChecksumIEEE(datagram[:end])^fingerprintXOR {
		return Check{}, rtc.DropMalformed
	}
	if binary.BigEndian.Uint16(datagram) != bindingRequest {
		return Check{}, rtc.DropUnsupported
	}
	for at := headerSize; at < end; {
		kind, size := binary.BigEndian.Uint16(datagram[at:]), int(binary.BigEndian.Uint16(datagram[at+2:]))
		if at+4+size > end {
			return Check{}, rtc.DropMalformed
		}
		value := datagram[at+4 : at+4+size]
		switch {
		case kind == attributeUsername && c.To == nil:
			c.To, c.From, _ = bytes.Cut(value, []byte(":"))
		case kind == attributeIntegrity:
			c.signed, c.signature = datagram[:at], value
			return c, ""
		}
		at += 4 + (size+3)&^3
	}
	return Check{}, rtc.DropUnauthenticated
}

// A Responder holds one link's password.
type Responder struct {
	mac hash.Hash
	// Scratch space. On the stack it would escape through the interface.
	start [4]byte
	sum   [sha1.Size]byte
}

// NewResponder returns a responder for checks that are signed with password.
func NewResponder(password string) *Responder {
	r := &Responder{mac: hmac.New(sha1.New, []byte(password))}
	r.mac.Reset() // the first reset allocates
	return r
}

// Authentic reports whether the check's sender knows the password.
func (r *Responder) Authentic(c Check) bool {
	return hmac.Equal(r.sign(c.signed), c.signature)
}

func (r *Responder) sign(message []byte) []byte {
	copy(r.start[:], message[:2])
	binary.BigEndian.PutUint16(r.start[2:], uint16(len(message)-headerSize+integritySize))
	r.mac.Reset()
	r.mac.Write(r.start[:])
	r.mac.Write(message[4:])
	return r.mac.Sum(r.sum[:0])
}

// Respond writes over buffer the response to a check that came from source.
func (r *Responder) Respond(buffer []byte, c Check, source netip.AddrPort) []byte {
	b := binary.BigEndian.AppendUint32(buffer[:0], bindingSuccess<<16)
	b = append(b, c.signed[4:headerSize]...)
	b = appendAddress(b, source)

	signature := r.sign(b)
	b = binary.BigEndian.AppendUint32(b, attributeIntegrity<<16|sha1.Size)
	b = append(b, signature...)

	binary.BigEndian.PutUint16(b[2:], uint16(len(b)-headerSize+fingerprintSize))
	fingerprint := crc32.ChecksumIEEE(b) ^ fingerprintXOR
	b = binary.BigEndian.AppendUint32(b, attributeFingerprint<<16|4)
	return binary.BigEndian.AppendUint32(b, fingerprint)
}

// appendAddress adds XOR-MAPPED-ADDRESS, whose port and address are masked
// with the cookie and the transaction id.
//
//	+---+--------+------+------------------+
//	| 0 | family | port | address, 4 or 16 |
//	+---+--------+------+------------------+
func appendAddress(message []byte, source netip.AddrPort) []byte {
	whole := source.Addr().As16()
	family, address := uint16(2), whole[:]
	if source.Addr().Is4() {
		family, address = 1, whole[12:]
	}
	subtle.XORBytes(address, address, message[4:headerSize])
	b := binary.BigEndian.AppendUint32(message, attributeAddress<<16|uint32(4+len(address)))
	b = binary.BigEndian.AppendUint16(b, family)
	b = binary.BigEndian.AppendUint16(b, source.Port()^cookie>>16)
	return append(b, address...)
}

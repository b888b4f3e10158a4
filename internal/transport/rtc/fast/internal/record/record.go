// Package record protects DTLS 1.2 records with AES-128-GCM (RFC 6347,
// RFC 5288), for either role, once a handshake has agreed on the keys. It does
// no I/O and does not allocate.
//
//	byte 0      1         3       5          11       13      21
//	     +------+---------+-------+----------+--------+-------+------------+--------+
//	     | type | version | epoch | sequence | length | nonce | ciphertext | tag 16 |
//	     +------+---------+-------+----------+--------+-------+------------+--------+
//	                                                  |<-------- length ----------->|
//
// A datagram holds one or more records. Epoch 0 is the handshake in the clear,
// with neither nonce nor tag. There is no renegotiation, so epoch 1 is the last.
package record

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"fmt"

	"github.com/tickyard/tickyard/internal/engine/prefetch"
	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/replay"
)

// A Type says what a record holds.
type Type byte

// The types of DTLS 1.2.
const (
	ChangeCipherSpec Type = 20
	Alert            Type = 21
	Handshake        Type = 22
	Data             Type = 23
)

// The sizes of the secrets in [Keys].
const (
	KeySize  = 16
	SaltSize = 4
)

const (
	version    = 0xfefd
	headerSize = 13
	nonceSize  = 8
	tagSize    = 16

	// Headroom is where the plaintext starts in a record.
	Headroom = headerSize + nonceSize
	// Overhead is how much longer a record is than its plaintext.
	Overhead = Headroom + tagSize
)

// A Record is one whole record, header included.
type Record []byte

// Split cuts the first record off a datagram.
func Split(datagram []byte) (r Record, rest []byte, ok bool) {
	if len(datagram) < headerSize {
		return nil, nil, false
	}
	end := headerSize + int(binary.BigEndian.Uint16(datagram[11:]))
	if end > len(datagram) {
		return nil, nil, false
	}
	return datagram[:end], datagram[end:], true
}

// Type returns the record's type.
func (r Record) Type() Type { return Type(r[0]) }

// Clear reports whether the record is of epoch 0, which anybody can forge.
func (r Record) Clear() bool { return binary.BigEndian.Uint16(r[3:]) == 0 }

// Keys are the secrets of one direction.
type Keys struct {
	Key, Salt []byte
}

type direction struct {
	aead cipher.AEAD
	keys prefetch.Span // the memory of aead
	// Scratch space. On the stack it would escape through the interface.
	nonce      [SaltSize + nonceSize]byte
	additional [headerSize]byte
}

func (d *direction) init(keys Keys) error {
	if len(keys.Key) != KeySize || len(keys.Salt) != SaltSize {
		return fmt.Errorf("record: a key of %d bytes and a salt of %d, want %d and %d", len(keys.Key), len(keys.Salt), KeySize, SaltSize)
	}
	block, err := aes.NewCipher(keys.Key)
	if err != nil {
		return err
	}
	copy(d.nonce[:], keys.Salt)
	d.aead, err = cipher.NewGCM(block)
	d.keys = prefetch.Behind(d.aead)
	return err
}

// prepare fills in the nonce and the additional data for r.
func (d *direction) prepare(r Record) {
	copy(d.nonce[SaltSize:], r[headerSize:Headroom])
	copy(d.additional[0:], r[3:11])
	copy(d.additional[8:], r[0:3])
	binary.BigEndian.PutUint16(d.additional[11:], uint16(len(r)-Overhead))
}

// A Cipher seals one end's records and opens the other's.
type Cipher struct {
	write, read direction
	// next is the epoch and sequence of the next record, and also its nonce. A
	// sequence that overflowed would carry into the epoch, and so never repeat.
	next   uint64
	window replay.Window
}

// NewCipher returns a cipher whose first record has the given sequence number.
// Nothing else may send under the write keys from that number on: a repeated
// nonce gives away the authentication key.
func NewCipher(write, read Keys, sequence uint64) (*Cipher, error) {
	c := &Cipher{next: 1<<48 + sequence}
	if err := c.write.init(write); err != nil {
		return nil, err
	}
	if err := c.read.init(read); err != nil {
		return nil, err
	}
	return c, nil
}

// Survey lists the cipher's memory.
func (c *Cipher) Survey(f *prefetch.Footprint) { f.Add(prefetch.Of(c), c.read.keys, c.write.keys) }

// Seal turns the n bytes of plaintext at buffer[Headroom:] into a record, in
// place. The buffer must have room for n+Overhead bytes.
func (c *Cipher) Seal(t Type, buffer []byte, n int) Record {
	r := buffer[:n+Overhead]
	r[0] = byte(t)
	binary.BigEndian.PutUint16(r[1:], version)
	binary.BigEndian.PutUint64(r[3:], c.next)
	binary.BigEndian.PutUint16(r[11:], uint16(len(r)-headerSize))
	binary.BigEndian.PutUint64(r[headerSize:], c.next)
	c.next++
	c.write.prepare(r)
	plain := r[Headroom : Headroom+n]
	c.write.aead.Seal(plain[:0], c.write.nonce[:], plain, c.write.additional[:])
	return r
}

// Open decrypts r in place, or says why it is dropped. A record is newest if
// no later one has been opened.
func (c *Cipher) Open(r Record) (plain []byte, newest bool, dropped string) {
	if len(r) < Overhead || binary.BigEndian.Uint16(r[1:]) != version || binary.BigEndian.Uint16(r[3:]) != 1 {
		return nil, false, rtc.DropMalformed
	}
	number := binary.BigEndian.Uint64(r[3:])
	if !c.window.Fresh(number) {
		return nil, false, rtc.DropReplayed
	}
	c.read.prepare(r)
	sealed := r[Headroom:]
	plain, err := c.read.aead.Open(sealed[:0], c.read.nonce[:], sealed, c.read.additional[:])
	if err != nil {
		return nil, false, rtc.DropUnauthenticated
	}
	c.window.Mark(number)
	return plain, number == c.window.Highest(), ""
}

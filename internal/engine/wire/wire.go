// Package wire encodes the game packets that pass between a client and its room.
// Fields are packed bit by bit, least significant first; docs/packets.md has
// the same layouts in prose.
package wire

import (
	"errors"

	"github.com/tickyard/tickyard/internal/engine/bitio"
)

// MaxPacket is the largest game packet. Every link carries that much in one
// datagram.
const MaxPacket = 1100

// A Kind is a packet's first byte. It is never a multiple of 4, since those start short snapshots.
type Kind uint8

// The kinds of packet.
const (
	KindInput    Kind = 1
	KindSnapshot Kind = 2
	KindPiece    Kind = 3
)

// ErrKind reports a packet that does not belong in its direction, or at all.
var ErrKind = errors.New("unknown kind of packet")

// An Epoch is the low byte of a room's epoch. A room that was restored reuses
// tick numbers, so packets of different epochs must never mix.
type Epoch uint8

// After reports whether e is later than other.
func (e Epoch) After(other Epoch) bool { return int8(e-other) > 0 }

// A Seq numbers a client's packets, wrapping.
type Seq uint16

// Sub returns how many packets s is after other.
func (s Seq) Sub(other Seq) int { return int(int16(s - other)) }

// A Set holds numbers from 0 to 255.
type Set [4]uint64

// Add puts n in the set.
func (s *Set) Add(n int) { s[n/64] |= 1 << (n % 64) }

// Has reports whether n is in the set.
func (s *Set) Has(n int) bool { return s[n/64]>>(n%64)&1 == 1 }

// write encodes the members below n.
func (s *Set) write(w *bitio.Writer, n int) {
	for i := 0; n > 0; i, n = i+1, n-64 {
		w.Uint(s[i], min(n, 64))
	}
}

func (s *Set) read(r *bitio.Reader, n int) {
	for i := 0; n > 0; i, n = i+1, n-64 {
		s[i] = r.Uint(min(n, 64))
	}
}

// HasAll reports whether the set holds every number below count.
func (s *Set) HasAll(count int) bool {
	for i := range count {
		if !s.Has(i) {
			return false
		}
	}
	return true
}

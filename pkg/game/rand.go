package game

import (
	"math/bits"

	"github.com/tickyard/tickyard/pkg/fixed"
)

// Rand is a deterministic random generator (SplitMix64). Any value is a good
// seed. Every client can see it, so it keeps no secret.
type Rand uint64

// Uint64 returns 64 random bits.
func (r *Rand) Uint64() uint64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// IntN returns a number from 0 to n-1, or 0 if n is not positive.
func (r *Rand) IntN(n int) int { return int(r.below(int64(n))) }

// Between returns a number from low up to but not including high, or low if
// there is none.
func (r *Rand) Between(low, high fixed.Num) fixed.Num {
	return low + fixed.Num(r.below(int64(high)-int64(low)))
}

func (r *Rand) below(n int64) uint64 {
	scaled, _ := bits.Mul64(r.Uint64(), uint64(max(n, 0)))
	return scaled
}

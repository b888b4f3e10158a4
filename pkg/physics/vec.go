package physics

import (
	"math/bits"

	"github.com/tickyard/tickyard/pkg/fixed"
)

// Inside a step, numbers are int64 in one of three scales. Lengths keep the 16
// fractional bits of a fixed.Num. Ratios (directions, times within the tick,
// shares of an impulse) have 28, so that the far end of a long wall is still
// in the right place. The solver's speeds have 24, so that its many small
// corrections do not round away.
const (
	lengthBits = 16
	ratioBits  = 28
	ratioOne   = 1 << ratioBits
	speedShift = 8 // from a length to a speed
)

// shiftRound divides by 2^n and rounds. Like everything here it treats both signs alike, so
// that a mirrored scene stays mirrored.
func shiftRound(x int64, n uint) int64 { return (x + 1<<(n-1) + x>>63) >> n }

// mul scales x by a ratio.
func mul(x, factor int64) int64 { return shiftRound(x*factor, ratioBits) }

// ratio returns x/y as a ratio.
func ratio(x, y int64) int64 { return x << ratioBits / y }

func abs(x int64) int64 { return max(x, -x) }

func clamp(x, limit int64) int64 { return min(max(x, -limit), limit) }

// withSign returns size with the sign of x.
func withSign(size, x int64) int64 {
	if x < 0 {
		return -size
	}
	return size
}

type vec struct{ x, y int64 }

func widen(v fixed.Vec) vec { return vec{int64(v.X), int64(v.Y)} }

// worldPos widens a position, and holds it inside the world.
func worldPos(v fixed.Vec) vec { return widen(v).clamp(int64(MaxCoord)) }

func (v vec) narrow() fixed.Vec { return fixed.V(fixed.Num(v.x), fixed.Num(v.y)) }

func (v vec) add(w vec) vec         { return vec{v.x + w.x, v.y + w.y} }
func (v vec) sub(w vec) vec         { return vec{v.x - w.x, v.y - w.y} }
func (v vec) neg() vec              { return vec{-v.x, -v.y} }
func (v vec) perp() vec             { return vec{-v.y, v.x} }
func (v vec) square() int64         { return v.x*v.x + v.y*v.y }
func (v vec) clamp(limit int64) vec { return vec{clamp(v.x, limit), clamp(v.y, limit)} }
func (v vec) shiftRound(n uint) vec { return vec{shiftRound(v.x, n), shiftRound(v.y, n)} }

// scale multiplies v by k, where one of the two is in ratios.
func (v vec) scale(k int64) vec { return vec{mul(v.x, k), mul(v.y, k)} }

// dot returns how far v reaches along a direction.
func (v vec) dot(dir vec) int64 { return shiftRound(v.x*dir.x+v.y*dir.y, ratioBits) }

// cross returns the cross product, unscaled.
func (v vec) cross(w vec) int64 { return v.x*w.y - v.y*w.x }

// into returns v as seen from a frame whose X axis is the given direction.
func (v vec) into(axis vec) vec { return vec{v.dot(axis), v.dot(axis.perp())} }

// outOf undoes into.
func (v vec) outOf(axis vec) vec { return v.into(vec{axis.x, -axis.y}) }

// facing returns v or its opposite, by the sign of side.
func (v vec) facing(side int64) vec { return vec{withSign(v.x, side), withSign(v.y, side)} }

// direction returns v scaled to a length of ratioOne. The zero vector gives the X axis, so that
// bodies spawned at the same point still separate.
func (v vec) direction() vec {
	switch {
	case v.y == 0:
		return vec{withSign(ratioOne, v.x), 0}
	case v.x == 0:
		return vec{0, withSign(ratioOne, v.y)}
	}
	// Thirty bits are the most whose length fits a fixed.Num.
	if spare := 30 - bits.Len64(uint64(abs(v.x)|abs(v.y))); spare >= 0 {
		v = vec{v.x << spare, v.y << spare}
	} else {
		v = v.shiftRound(uint(-spare))
	}
	length := int64(v.narrow().Len())
	return vec{ratio(v.x, length), ratio(v.y, length)}
}

// heading returns the direction at an angle.
func heading(angle fixed.Num) vec {
	if angle == 0 {
		return vec{ratioOne, 0}
	}
	return widen(fixed.Polar(angle, ratioOne))
}

// bounds is a box aligned with the axes, edges included.
type bounds struct{ lo, hi vec }

func around(centre, half vec) bounds { return bounds{centre.sub(half), centre.add(half)} }

func (b *bounds) overlaps(c *bounds) bool {
	// One branch on the sign bits is cheaper than four that predict badly.
	return (c.hi.x-b.lo.x)|(b.hi.x-c.lo.x)|(c.hi.y-b.lo.y)|(b.hi.y-c.lo.y) >= 0
}

func (b *bounds) include(c bounds) {
	b.lo = vec{min(b.lo.x, c.lo.x), min(b.lo.y, c.lo.y)}
	b.hi = vec{max(b.hi.x, c.hi.x), max(b.hi.y, c.hi.y)}
}

// length returns the length of v, whose parts must be below 2^31.
func (v vec) length() int64 { return sqrt(v.square()) }

// sqrt returns the square root of x, rounded down. That of a negative number is 0.
func sqrt(x int64) int64 {
	if x <= 0 {
		return 0
	}
	// Newton's method falls to the root from any start above it.
	n := uint(bits.Len64(uint64(x))) / 2
	root := (1<<n + x>>n) / 2
	for uint64(root*root) > uint64(x) {
		root = (root + x/root) / 2
	}
	return root
}

// mulDiv returns x × y / z for a positive z, without overflow on the way. It rounds toward zero,
// and saturates at ±2^61.
func mulDiv(x, y, z int64) int64 {
	if bits.Len64(uint64(abs(x)))+bits.Len64(uint64(abs(y))) <= 61 {
		return x * y / z
	}
	size := uint64(1 << 61)
	if hi, lo := bits.Mul64(uint64(abs(x)), uint64(abs(y))); hi < uint64(z) {
		quotient, _ := bits.Div64(hi, lo, uint64(z))
		size = min(size, quotient)
	}
	return withSign(int64(size), x^y)
}

func saturate(x int64) fixed.Num { return fixed.Num(clamp(x, int64(fixed.MaxNum))) }

// wrapAngle returns the same angle between -Pi and Pi.
func wrapAngle(angle int64) int64 {
	const pi = int64(fixed.Pi)
	if abs(angle) > pi {
		angle -= (angle + withSign(pi, angle)) / (2 * pi) * (2 * pi)
	}
	return angle
}

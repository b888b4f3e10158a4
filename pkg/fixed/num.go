// Package fixed is arithmetic that gives the same bits on every platform:
// q16.16 numbers, trigonometry and two-dimensional vectors.
//
// Every function and method here follows the same rules:
//
//   - A result is rounded to the nearest [Num], and a tie goes away from zero.
//     Negating the inputs therefore mirrors the result exactly.
//   - Trigonometry and directions are worked out to about 30 bits before that
//     rounding. It shows only in [Vec.Rotate], [Polar] and [Vec.Limit], as up to
//     one more step of error for each 4096 units of the result's length.
//   - A result that does not fit saturates at [MinNum] or [MaxNum].
//   - Nothing panics. Division by zero saturates, and 0/0 is 0.
//
// Go's own +, - and comparisons work on a Num, and so do * and / by a plain
// integer. Being Go's, they wrap on overflow and truncate. Two Nums are
// multiplied with [Num.Mul], never with *.
package fixed

import (
	"math/bits"
	"strconv"
)

// Num is a number with 16 bits on each side of the binary point: steps of
// 1/65536 between about -32768 and 32768.
//
// An untyped constant counts steps, so Num(3) is 3/65536. Three is 3 * One.
type Num int32

// Constants to build other constants from, as in 6 * One / 60.
const (
	One  Num = 1 << fracBits
	Half Num = One / 2
	Pi   Num = 205887

	// MaxNum and MinNum are where results saturate. They mirror each other, so
	// that negating a saturated result cannot wrap.
	MaxNum Num = 1<<31 - 1
	MinNum Num = -MaxNum
)

const fracBits = 16

// Int returns n as a Num.
func Int(n int) Num {
	const beyond = 1 << (31 - fracBits)
	return saturate(int64(min(max(n, -beyond), beyond)) << fracBits)
}

// Ratio returns a/b. Neither needs to fit in a Num.
func Ratio(a, b int) Num {
	if a == 0 {
		return 0
	}
	num, den := magnitude(int64(a)), magnitude(int64(b))
	q := uint64(MaxNum)
	if den != 0 && num/den < 1<<(31-fracBits) {
		hi, lo := bits.Mul64(num, uint64(One))
		lo, carry := bits.Add64(lo, den/2, 0)
		q, _ = bits.Div64(hi+carry, lo, den)
	}
	if (a < 0) != (b < 0) {
		return saturate(-int64(q))
	}
	return saturate(int64(q))
}

// Mul returns n × m.
func (n Num) Mul(m Num) Num {
	return saturate(shiftRound(int64(n)*int64(m), fracBits))
}

// Div returns n / m. Dividing by zero gives MaxNum, MinNum or 0, by n's sign.
func (n Num) Div(m Num) Num {
	if m == 0 {
		return saturate(int64(n) << 31)
	}
	return saturate(divRound(int64(n)<<fracBits, int64(m)))
}

// Sqrt returns the square root of n, or 0 if n is negative.
func (n Num) Sqrt() Num {
	return Num(sqrtRound(uint64(max(n, 0)) << fracBits))
}

// Abs returns n without its sign.
func (n Num) Abs() Num {
	return saturate(int64(magnitude(int64(n))))
}

// Floor returns the greatest integer that is not above n. It suits grid cells,
// and is the one operation here that does not mirror about zero.
func (n Num) Floor() int {
	return int(n >> fracBits)
}

// Round returns the nearest integer.
func (n Num) Round() int {
	return int(shiftRound(int64(n), fracBits))
}

// Clamp returns n held between lo and hi. If lo is above hi, it returns hi.
func (n Num) Clamp(lo, hi Num) Num {
	return min(max(n, lo), hi)
}

// Lerp returns the number a fraction t of the way from n to m: exactly n at 0
// and exactly m at One. Any other t is allowed too.
func (n Num) Lerp(m, t Num) Num {
	return saturate(int64(n) + shiftRound((int64(m)-int64(n))*int64(t), fracBits))
}

// Float returns n exactly, for display. Floats round differently from one
// platform to another, so nothing computed from it may enter a game's state.
func (n Num) Float() float64 {
	return float64(n) / float64(One)
}

// String returns the shortest decimal that rounds to n.
func (n Num) String() string {
	size := int64(magnitude(int64(n)))
	text := strconv.FormatInt(size>>fracBits, 10)
	if n < 0 {
		text = "-" + text
	}
	frac := size % int64(One)
	if frac == 0 {
		return text
	}
	// Five digits are finer than a step, so the search ends by then.
	for scale := int64(10); ; scale *= 10 {
		digits := shiftRound(frac*scale, fracBits)
		if divRound(digits<<fracBits, scale) == frac {
			// Adding scale keeps the leading zeros, behind a 1 that is cut off.
			return text + "." + strconv.FormatInt(scale+digits, 10)[1:]
		}
	}
}

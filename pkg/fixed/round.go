package fixed

import "math/bits"

func saturate(x int64) Num {
	return Num(min(max(x, int64(MinNum)), int64(MaxNum)))
}

func magnitude(x int64) uint64 {
	if x < 0 {
		return -uint64(x)
	}
	return uint64(x)
}

// shiftRound divides by 2^n. Adding x>>63, which is -1 for a negative x, sends
// ties away from zero without a branch.
func shiftRound(x int64, n uint) int64 {
	return (x + x>>63 + 1<<(n-1)) >> n
}

// divRound divides by a non-zero b, with ties away from zero.
func divRound(a, b int64) int64 {
	if a^b < 0 {
		return (a - b/2) / b
	}
	return (a + b/2) / b
}

// sqrtRound returns the integer nearest to the square root of x.
func sqrtRound(x uint64) uint64 {
	if x == 0 {
		return 0
	}
	// Newton's method falls to the floor of the root from any start above it.
	// Its first step, from a power of two, needs no division.
	n := uint(bits.Len64(x)) / 2
	root := (1<<n + x>>n) / 2
	for root*root > x {
		root = (root + x/root) / 2
	}
	if x-root*root > root {
		root++
	}
	return root
}

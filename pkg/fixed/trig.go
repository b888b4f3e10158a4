package fixed

// The series run with 30 fractional bits and round once, at the end.
const (
	fineBits = 30
	fineOne  = 1 << fineBits
	finePi   = 3373259426
)

// Sin returns the sine of an angle in radians, to within 0.51 of a step.
func Sin(angle Num) Num {
	sin, _ := sinCos(angle)
	return fromFine(sin)
}

// Cos returns the cosine of an angle in radians, to within 0.51 of a step.
func Cos(angle Num) Num {
	_, cos := sinCos(angle)
	return fromFine(cos)
}

// Atan2 returns the angle from the X axis to the point (x, y), between -Pi and
// Pi, to within 0.51 of a step. The angle of (0, 0) is 0.
func Atan2(y, x Num) Num {
	if x == 0 && y == 0 {
		return 0
	}
	rise, run := int64(magnitude(int64(y))), int64(magnitude(int64(x)))
	angle := atanOctant(min(rise, run), max(rise, run))
	if rise > run {
		angle = finePi/2 - angle
	}
	if x < 0 {
		angle = finePi - angle
	}
	if y < 0 {
		angle = -angle
	}
	return fromFine(angle)
}

func fromFine(x int64) Num {
	return Num(shiftRound(x, fineBits-fracBits))
}

func sinCos(angle Num) (sin, cos int64) {
	// A whole turn is 2^64, so overflow reduces even the largest angle exactly.
	const turnsPerStep = 44798133900177 // 2^48 / 2π
	phase := magnitude(int64(angle)) * turnsPerStep
	quarter := (phase + 1<<61) >> 62
	rest := int64(phase-quarter<<62) >> 31
	x := shiftRound(rest*finePi, fineBits+2) // within an eighth of a turn of zero

	x2 := x * x >> fineBits
	sin = shiftRound(x*alternatingSeries(x2, sinTerms[:]), fineBits)
	cos = alternatingSeries(x2, cosTerms[:])
	if quarter&1 != 0 {
		sin, cos = cos, -sin
	}
	if quarter&2 != 0 {
		sin, cos = -sin, -cos
	}
	if angle < 0 {
		sin = -sin
	}
	return sin, cos
}

// atanOctant returns atan(rise/run) for 0 ≤ rise ≤ run.
func atanOctant(rise, run int64) int64 {
	var base int64
	if 12*rise > 5*run {
		// The series is slow near 1, so measure back from the diagonal.
		base, rise, run = finePi/4, rise-run, rise+run
	}
	x := divRound(rise<<fineBits, run)
	return base + shiftRound(x*alternatingSeries(x*x>>fineBits, atanTerms[:]), fineBits)
}

// Taylor coefficients, highest power first.
var (
	sinTerms  = [...]int64{fineOne / 362880, fineOne / 5040, fineOne / 120, fineOne / 6, fineOne}
	cosTerms  = [...]int64{fineOne / 3628800, fineOne / 40320, fineOne / 720, fineOne / 24, fineOne / 2, fineOne}
	atanTerms = [...]int64{fineOne / 15, fineOne / 13, fineOne / 11, fineOne / 9, fineOne / 7, fineOne / 5, fineOne / 3, fineOne}
)

// alternatingSeries sums a series in x2 whose terms alternate in sign.
func alternatingSeries(x2 int64, terms []int64) (sum int64) {
	for _, term := range terms {
		sum = term - sum*x2>>fineBits
	}
	return sum
}

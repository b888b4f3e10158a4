package fixed_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"pgregory.net/rapid"
)

const trigError = 0.51

var pi = mul(float(4), atan(float(1)))

func atan(x *big.Float) *big.Float {
	// Halving the angle four times makes the series quick.
	for range 4 {
		x = div(x, add(float(1), float(0).Sqrt(add(float(1), mul(x, x)))))
	}
	sum, power, factor := float(0), x, float(0).Neg(mul(x, x))
	for n := 1.0; n < 24; n += 2 {
		sum, power = add(sum, div(power, float(n))), mul(power, factor)
	}
	return mul(sum, float(16))
}

func sinCos(angle fixed.Num) (sin, cos *big.Float) {
	turn := add(pi, pi)
	turns, _ := div(exact(angle), turn).Int64()
	x := sub(exact(angle), mul(turn, float(float64(turns))))
	sin, cos = float(0), float(0)
	for n, term := 1.0, float(1); n < 50; n += 2 {
		cos, term = add(cos, term), div(mul(term, x), float(n))
		sin, term = add(sin, term), div(mul(term, x), float(-n-1))
	}
	return sin, cos
}

func TestSinAndCos(t *testing.T) {
	check(t, func(t *rapid.T, draw func() fixed.Num) {
		angle := draw()
		sin, cos := sinCos(angle)
		within(t, trigError, fixed.Sin(angle), sin, "Sin", angle)
		within(t, trigError, fixed.Cos(angle), cos, "Cos", angle)
	})
}

func TestEveryAngleOfOneTurn(t *testing.T) {
	for angle := -fixed.Pi; angle <= fixed.Pi; angle++ {
		sin, cos := math.Sincos(angle.Float())
		if math.Abs(float64(fixed.Sin(angle))-sin*65536) > trigError || math.Abs(float64(fixed.Cos(angle))-cos*65536) > trigError {
			t.Fatalf("%v gives %v and %v, want %g and %g", angle, fixed.Sin(angle), fixed.Cos(angle), sin, cos)
		}
		if back := fixed.Polar(angle, 1000*fixed.One).Angle(); back != angle {
			t.Fatalf("%v comes back as %v", angle, back)
		}
	}
}

func TestAtan2(t *testing.T) {
	check(t, func(t *rapid.T, draw func() fixed.Num) {
		y, x := draw(), draw()
		want := mul(pi, float(float64(exact(y).Sign())/2))
		if x != 0 {
			want = atan(div(exact(y), exact(x)))
		}
		if x < 0 && y >= 0 {
			want = add(want, pi)
		} else if x < 0 {
			want = sub(want, pi)
		}
		within(t, trigError, fixed.Atan2(y, x), want, "Atan2", y, x)
	})
}

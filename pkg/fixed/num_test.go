package fixed_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/fixed"
	"pgregory.net/rapid"
)

// Errors are in steps. The references have 256 bits, so theirs do not count.
const (
	precision = 256
	rounded   = 0.5
)

var edges = []fixed.Num{
	0, 1, -1, 3, -3, fixed.Half, -fixed.Half, fixed.One, -fixed.One,
	fixed.Pi, fixed.Pi / 2, fixed.MaxNum, fixed.MinNum, math.MinInt32,
}

// check runs a property on numbers of every size, and often on the edge cases.
func check(t *testing.T, property func(t *rapid.T, draw func() fixed.Num)) {
	t.Helper()
	testenv.Property(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for range 30 {
			property(t, func() fixed.Num {
				if r.IntN(4) == 0 {
					return edges[r.IntN(len(edges))]
				}
				return fixed.Num(r.Uint32()) >> r.IntN(32)
			})
		}
	})
}

func float(x float64) *big.Float     { return new(big.Float).SetPrec(precision).SetFloat64(x) }
func exact(n fixed.Num) *big.Float   { return float(float64(n) / 65536) }
func add(a, b *big.Float) *big.Float { return float(0).Add(a, b) }
func sub(a, b *big.Float) *big.Float { return float(0).Sub(a, b) }
func mul(a, b *big.Float) *big.Float { return float(0).Mul(a, b) }
func div(a, b *big.Float) *big.Float { return float(0).Quo(a, b) }

// within fails unless got is at most the given steps from want, saturated.
func within(t *rapid.T, steps float64, got fixed.Num, want *big.Float, call ...any) {
	t.Helper()
	if limit := exact(fixed.MaxNum); float(0).Abs(want).Cmp(limit) > 0 {
		want = mul(limit, float(float64(want.Sign())))
	}
	off := mul(sub(exact(got), want), float(65536))
	if off.Abs(off).Cmp(float(steps)) > 0 {
		t.Fatalf("%v = %v, which is %.4f steps from %.7f", call, got, off, want)
	}
}

func TestArithmeticRoundsToNearest(t *testing.T) {
	check(t, func(t *rapid.T, draw func() fixed.Num) {
		a, b, c := draw(), draw(), draw()
		x, y := exact(a), exact(b)
		within(t, rounded, a.Mul(b), mul(x, y), "Mul", a, b)
		within(t, rounded, a.Lerp(b, c), add(x, mul(sub(y, x), exact(c))), "Lerp", a, b, c)
		within(t, 0, a.Abs(), float(0).Abs(x), "Abs", a)
		within(t, rounded, a.Sqrt(), float(0).Sqrt(exact(max(a, 0))), "Sqrt", a)
		if b != 0 {
			within(t, rounded, a.Div(b), div(x, y), "Div", a, b)
		}
	})
}

func TestIntegersConvert(t *testing.T) {
	check(t, func(t *rapid.T, draw func() fixed.Num) {
		a, b, n := int(draw())*int(draw()), int(draw())*int(draw()), draw()
		x, y := float(0).SetInt64(int64(a)), float(0).SetInt64(int64(b))
		within(t, 0, fixed.Int(a), x, "Int", a)
		if b != 0 {
			within(t, rounded, fixed.Ratio(a, b), div(x, y), "Ratio", a, b)
		}
		if f := float64(n) / 65536; n.Float() != f || n.Floor() != int(math.Floor(f)) || n.Round() != int(math.Round(f)) {
			t.Fatalf("%g gives %g, floors to %d and rounds to %d", f, n.Float(), n.Floor(), n.Round())
		}
	})
}

func TestNegatingMirrorsTheResult(t *testing.T) {
	check(t, func(t *rapid.T, draw func() fixed.Num) {
		a, b, c := max(draw(), fixed.MinNum), max(draw(), fixed.MinNum), max(draw(), fixed.MinNum)
		v, image := fixed.V(a, b), fixed.V(-a, b)
		for name, pair := range map[string][2]fixed.Num{
			"Mul":    {a.Mul(b), (-a).Mul(b)},
			"Div":    {a.Div(b), (-a).Div(b)},
			"Ratio":  {fixed.Ratio(int(a), int(b)), fixed.Ratio(-int(a), int(b))},
			"Lerp":   {a.Lerp(b, c), (-a).Lerp(-b, c)},
			"Sin":    {fixed.Sin(a), fixed.Sin(-a)},
			"Cos":    {fixed.Cos(a), -fixed.Cos(-a)},
			"Atan2":  {fixed.Atan2(a|1, b), fixed.Atan2(-(a | 1), b)},
			"Unit":   {v.Unit().X, image.Unit().X},
			"Limit":  {v.Limit(c).X, image.Limit(c).X},
			"Rotate": {v.Rotate(c).X, image.Rotate(-c).X},
		} {
			if pair[0] != -pair[1] {
				t.Fatalf("%s of %v, %v, %v gives %v and its image %v", name, a, b, c, pair[0], pair[1])
			}
		}
	})
}

func TestEdgeCases(t *testing.T) {
	const step fixed.Num = 1
	for name, tc := range map[string]struct{ got, want fixed.Num }{
		"a tie in Mul":         {step.Mul(fixed.Half), 1},
		"an even tie in Mul":   {(-5 * step).Mul(fixed.Half), -3},
		"a tie in Div":         {step.Div(-2 * fixed.One), -1},
		"a tie in Ratio":       {fixed.Ratio(-1, 131072), -1},
		"Div by zero":          {step.Div(0), fixed.MaxNum},
		"negative Div by zero": {(-step).Div(0), fixed.MinNum},
		"zero Div by zero":     {fixed.Num(0).Div(0), 0},
		"Ratio to zero":        {fixed.Ratio(-1, 0), fixed.MinNum},
		"zero Ratio to zero":   {fixed.Ratio(0, 0), 0},
		"the widest Ratio":     {fixed.Ratio(math.MinInt, math.MaxInt), -fixed.One},
		"Clamp from below":     {step.Clamp(2, 4), 2},
		"Clamp from above":     {fixed.One.Clamp(2, 4), 4},
		"Clamp inside":         {step.Clamp(0, 4), 1},
		"Clamp to no range":    {step.Clamp(4, 2), 2},
		"Atan2 of nothing":     {fixed.Atan2(0, 0), 0},
		"Atan2 backward":       {fixed.Atan2(0, -1), fixed.Pi},
	} {
		if tc.got != tc.want {
			t.Errorf("%s: got %d steps, want %d", name, tc.got, tc.want)
		}
	}
}

func TestStringIsTheShortestThatRoundsBack(t *testing.T) {
	check(t, func(t *rapid.T, draw func() fixed.Num) {
		n := draw()
		roundsBack := func(text string) bool {
			f, err := strconv.ParseFloat(text, 64)
			return err == nil && math.Round(f*65536) == float64(n)
		}
		digits := 0
		for !roundsBack(strconv.FormatFloat(n.Float(), 'f', digits, 64)) {
			digits++
		}
		if got, want := n.String(), strconv.FormatFloat(n.Float(), 'f', digits, 64); !roundsBack(got) || len(got) != len(want) {
			t.Fatalf("%d steps print as %q, want as short as %q", n, got, want)
		}
	})
}

func BenchmarkOperations(b *testing.B) {
	for _, op := range []struct {
		name string
		do   func(n fixed.Num) fixed.Num
	}{
		{"Mul", fixed.Pi.Mul},
		{"Div", fixed.Pi.Div},
		{"Sqrt", fixed.Num.Sqrt},
		{"Sin", fixed.Sin},
		{"Atan2", func(n fixed.Num) fixed.Num { return fixed.Atan2(n, fixed.Pi) }},
		{"Unit", func(n fixed.Num) fixed.Num { return fixed.V(n, fixed.Pi).Unit().X }},
	} {
		b.Run(op.name, func(b *testing.B) {
			for n := fixed.One; b.Loop(); n = (n + 12345) % (64 * fixed.One) {
				op.do(n)
			}
		})
	}
}

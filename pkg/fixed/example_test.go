package fixed_test

import (
	"fmt"

	"github.com/tickyard/tickyard/pkg/fixed"
)

func Example() {
	const topSpeed = 6 * fixed.One / 60 // six units a second, at 60 ticks

	pos, target := fixed.Vec{}, fixed.V(fixed.Int(3), fixed.Int(4))
	ticks := 0
	for ; pos.Dist(target) > fixed.One/100; ticks++ {
		pos = pos.Add(target.Sub(pos).Limit(topSpeed))
	}
	fmt.Println(ticks, "ticks")
	// Output: 50 ticks
}

func ExampleNum_Mul() {
	n := fixed.Ratio(5, 2)
	fmt.Println(n.Mul(n), 2*n, n+fixed.One)
	fmt.Println(fixed.Int(1000).Mul(fixed.Int(1000)) == fixed.MaxNum)
	// Output:
	// 6.25 5 3.5
	// true
}

func ExampleNum_Round() {
	n := fixed.Ratio(-9, 4)
	fmt.Println(n, n.Round(), n.Floor())
	// Output: -2.25 -2 -3
}

func ExampleVec_Len() {
	fmt.Println(fixed.V(fixed.Int(3000), fixed.Int(4000)).Len())
	// Output: 5000
}

func ExampleVec_Unit() {
	fmt.Println(fixed.V(fixed.Int(-3), fixed.Int(4)).Unit(), fixed.Vec{}.Unit())
	// Output: (-0.6, 0.8) (0, 0)
}

func ExamplePolar() {
	v := fixed.Polar(fixed.Pi/6, fixed.Int(2))
	fmt.Printf("%.3f %.3f\n", v.X.Float(), v.Y.Float())
	// Output: 1.732 1.000
}

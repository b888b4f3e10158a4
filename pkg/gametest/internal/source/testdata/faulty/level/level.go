// Package level is imported by faulty rules.
package level

import "math"

var Depth int

func Width() int64 {
	return int64(math.Sqrt(2)) // want: uses floats
}

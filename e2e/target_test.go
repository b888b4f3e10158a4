//go:build e2e

package e2e

import (
	"math"
	"strings"
	"testing"
)

// target reports a figure, and fails the benchmark if it is over a limit.
func target(b *testing.B, name string, got, most float64) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(got, strings.ReplaceAll(name, " ", "-"))
	if got > most || math.IsNaN(got) {
		b.Errorf("%s is %.3g, and the target is %.3g", name, got, most)
	}
}

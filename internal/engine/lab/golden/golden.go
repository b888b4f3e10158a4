// Package golden holds the determinism gate: runs of the lab whose outcome must
// be the same, to the bit, on every platform. After a change that is meant to
// alter them, run
//
//	go test ./internal/engine/lab/golden -update
package golden

import (
	_ "embed"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/engine/lab"
	"github.com/tickyard/tickyard/pkg/fixed"
)

//go:embed golden.csv
var table string

// settingColumns is how many columns come before the outcome.
const settingColumns = 14

// A Scenario is one row.
type Scenario struct {
	Name, Game string
	Ticks      int
	Settings   lab.Settings

	given, want string
}

// Scenarios returns every row.
func Scenarios(tb testing.TB) (all []Scenario) {
	number := func(text string) float64 {
		n, err := strconv.ParseFloat(text, 64)
		if err != nil {
			tb.Fatalf("golden.csv: %v", err)
		}
		return n
	}
	num := func(text string) fixed.Num { return fixed.Num(math.Round(number(text) * float64(fixed.One))) }
	for _, row := range strings.Fields(table)[1:] {
		c := strings.Split(row, ",")
		all = append(all, Scenario{
			Name: c[1] + "/" + c[0], Game: c[1], Ticks: int(number(c[3])),
			Settings: lab.Settings{
				Players: uint8(number(c[2])), Seed: uint64(number(c[4])), RTT: num(c[5]), Jitter: num(c[6]),
				Loss: num(c[7]), Reorder: num(c[8]), Duplicate: num(c[9]), Bandwidth: uint16(number(c[10])), Redundancy: uint8(number(c[11])),
				Mode: lab.Mode(slices.Index([]string{"real", "no-reconcile", "no-predict"}, c[12])), HighWater: c[13] == "high-water",
			},
			given: strings.Join(c[:settingColumns], ","), want: strings.Join(c[settingColumns:], ","),
		})
	}
	return all
}

func outcome(f lab.Figures) string {
	return fmt.Sprintf("%08x,%d,%d,%d,%d,%d,%d,%d,%d", f.Hash, f.Issued, f.Acked, f.Missed, f.Misconfirmed, f.Corrections, f.Snaps, f.Replays, f.Desyncs)
}

// Check fails a test unless a run of the scenario ended as it should.
func (s Scenario) Check(tb testing.TB, f lab.Figures) {
	tb.Helper()
	if got := outcome(f); got != s.want {
		tb.Errorf("%s gave %s, and golden.csv has %s", s.Name, got, s.want)
	}
}

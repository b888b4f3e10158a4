//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
)

// An impact is the worst that any player had from one failure.
type impact struct {
	webRTCGap, webSocketGap time.Duration // the longest between two snapshots
	rollback                int           // in ticks
}

func (i impact) String() string {
	return fmt.Sprintf("%d / %d / %d", i.webRTCGap.Milliseconds(), i.webSocketGap.Milliseconds(), i.rollback)
}

// A gapTable has a row for each failure and a column for each game.
type gapTable struct {
	mu              sync.Mutex
	failures, games []string
	cells           map[[2]string]impact
}

// chaosGaps is what the chaos tests measured. TestMain prints it.
var chaosGaps = gapTable{cells: map[[2]string]impact{}}

func (g *gapTable) add(failure, game string, measured impact) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !slices.Contains(g.failures, failure) {
		g.failures = append(g.failures, failure)
	}
	if !slices.Contains(g.games, game) {
		g.games = append(g.games, game)
	}
	g.cells[[2]string{failure, game}] = measured
}

func (g *gapTable) print(w io.Writer) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.cells) == 0 {
		return
	}
	fmt.Fprint(w, "\nLongest snapshot gap in ms on WebRTC / on the WebSocket / ticks rolled back\n\n")
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "Failure\t"+strings.Join(g.games, "\t"))
	for _, failure := range g.failures {
		row := []string{failure}
		for _, game := range g.games {
			cell := "-"
			if measured, ok := g.cells[[2]string{failure, game}]; ok {
				cell = measured.String()
			}
			row = append(row, cell)
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush()
}

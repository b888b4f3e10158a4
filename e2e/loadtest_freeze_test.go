//go:build e2e && unix

package e2e

import (
	"syscall"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestALoadtestFailsWhenItEndsOnAFrozenServer(t *testing.T) {
	t.Parallel()
	address, ops := testenv.FreeAddress(t), testenv.FreeAddress(t)
	dev := startDev(t, address, "--ops-listen", ops)
	run := startLoadtest(t, address, 2, "--queue", "duel", "--duration", "10m", "--max-gap", "2s")
	awaitPlayers(t, ops, 2)
	testenv.Await(t, "play", func() bool { return metric(t, ops, "tickyard_roomd_inputs_total") > 120 })
	dev.signal(syscall.SIGSTOP)
	time.Sleep(4 * time.Second) // the outage
	interrupt(t, run)
	run.expectExit(t, 1)
	expectText(t, "the report", run.stdout.String(), `"dropped":2`, "the longest snapshot gap")
}

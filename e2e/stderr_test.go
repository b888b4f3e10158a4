//go:build e2e && unix

package e2e

import (
	"errors"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
)

// fullPipe returns the writing end of a pipe that has no room left, and that nobody reads.
func fullPipe(t *testing.T) *os.File {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(reader.Close(), writer.Close()) })
	for {
		if err := writer.SetWriteDeadline(time.Now().Add(100 * time.Millisecond)); err != nil {
			t.Fatal(err)
		}
		written, err := writer.Write(make([]byte, 1<<20))
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("filling the pipe gave %v, want a timeout", err)
		}
		if written > 0 {
			return writer
		}
	}
}

func TestAPodWhoseStandardErrorIsAFullPipePlaysOnAndCountsWhatItDrops(t *testing.T) {
	const (
		dropped = "tickyard_log_dropped_lines_total"
		results = "tickyard_matchmaker_results_total"
		queues  = `queues:
  - {name: race, teams: 2, min_players: 2}
  - {name: noisy, game: race, teams: 2, bots: false, options: {panic: true}}`
	)
	program := outside(t)
	t.Parallel()
	b := startBacking(t)
	front := testenv.FreeAddress(t)
	admin := testenv.FreeAddress(t)
	podOps := testenv.FreeAddress(t)
	_, matchmakerOps := b.serviceOf(t, program, "matchmaker", "--config", writeConfig(t, queues))
	b.serviceOf(t, program, "gateway", "--listen", front)
	b.serviceOf(t, program, "admin", "--listen", admin)
	cmd := program.command("roomd", "--listen", testenv.FreeAddress(t), "--ops-listen", podOps,
		"--redis", b.redis, "--nats", b.nats, "--log-level", "debug")
	cmd.Stderr = fullPipe(t)
	pod := start(t, cmd).awaitReady(t, podOps)

	t.Log("matches end and are recorded while log lines wait in memory")
	bots := start(t, loadtestOf(program, front, 2, "--queue", "race", "--duration", "10m"))
	awaitMetric(t, matchmakerOps, 2, results)
	if lines := metric(t, podOps, dropped); lines != 0 {
		t.Errorf("%v lines were dropped while there was room for them, want none", lines)
	}

	t.Log("rooms that panic log more than the 4 MiB that may wait")
	const noisyRooms = 8
	for i := range noisyRooms {
		ctl(t, admin, "matches", "create", "noisy", "player"+strconv.Itoa(i))
	}
	awaitMetric(t, podOps, noisyRooms, "tickyard_roomd_ended_rooms_total", `"fault"`)
	awaitMetric(t, podOps, 1, dropped)

	t.Log("matches still end and are recorded, and the pod can exit")
	awaitMetric(t, matchmakerOps, metric(t, matchmakerOps, results)+2, results)
	interrupt(t, bots)
	finishLoadtest(t, bots)
	pod.terminate(t)
}

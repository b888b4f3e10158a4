package process

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// kilobyteLine returns a line of 1,024 bytes that holds a number.
func kilobyteLine(n int) string { return fmt.Sprintf("%01023d\n", n) }

func TestAStalledOutputDropsLinesAndSaysSoWhenItFlowsAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const fitting, extra = maxQueuedBytes / 1024, 25
		reader, pipe := io.Pipe()
		var reports []int
		queue := NewLogQueue(pipe, func(lines int) { reports = append(reports, lines) })
		var want strings.Builder
		for n := range fitting + extra {
			fmt.Fprint(queue, kilobyteLine(n)) // If this blocked, synctest would report a deadlock.
			if n < fitting {
				want.WriteString(kilobyteLine(n))
			}
		}
		synctest.Wait()
		if queue.Dropped() != extra || len(reports) > 0 {
			t.Errorf("while stalled: %d lines dropped and reports %v, want %d and none", queue.Dropped(), reports, extra)
		}

		var got strings.Builder
		go func() { _, _ = io.Copy(&got, reader) }()
		synctest.Wait()
		fmt.Fprint(queue, "after\n")
		want.WriteString("after\n")
		queue.Close(time.Second)
		pipe.Close()
		synctest.Wait()
		if got.String() != want.String() {
			t.Errorf("the output has %d bytes, want the %d of the lines that fitted, in order", got.Len(), want.Len())
		}
		if !slices.Equal(reports, []int{extra}) {
			t.Errorf("the reports of drops are %v, want one of %d", reports, extra)
		}
	})
}

func TestCloseGivesUpOnAStalledOutputAtItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, pipe := io.Pipe()
		defer reader.Close()
		queue := NewLogQueue(pipe, func(int) {})
		fmt.Fprintln(queue, "nobody reads this")
		began := time.Now()
		queue.Close(time.Second)
		if waited := time.Since(began); waited != time.Second {
			t.Errorf("Close returned after %s, want 1s", waited)
		}
	})
}

// A fullDisk fails its first few writes.
type fullDisk struct{ failures int }

func (d *fullDisk) Write(line []byte) (int, error) {
	if d.failures > 0 {
		d.failures--
		return 0, errors.New("no space left")
	}
	return len(line), nil
}

func TestFailedWritesCountAsDrops(t *testing.T) {
	var reports []int
	queue := NewLogQueue(&fullDisk{failures: 3}, func(lines int) { reports = append(reports, lines) })
	for range 5 {
		fmt.Fprintln(queue, "line")
	}
	queue.Close(time.Minute)
	if queue.Dropped() != 3 || !slices.Equal(reports, []int{3}) {
		t.Errorf("%d lines dropped and reports %v, want 3 and one report of 3", queue.Dropped(), reports)
	}
}

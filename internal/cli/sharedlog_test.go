package cli

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestTwoProgramsRotateOneStatsLogAndLoseNoLine(t *testing.T) {
	const linesEach = 750
	dir := t.TempDir()
	lines := []string{strings.Repeat("a", 999) + "\n", strings.Repeat("b", 999) + "\n"}
	var programs sync.WaitGroup
	for _, line := range lines {
		programs.Go(func() {
			log := newSharedLog(filepath.Join(dir, "stats.jsonl"), 1)
			defer log.Close()
			for range linesEach {
				if _, err := log.Write([]byte(line)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	programs.Wait()

	names, _ := filepath.Glob(filepath.Join(dir, "*.jsonl"))
	if len(names) != 2 {
		t.Errorf("the files are %q, want the two that 1.5 MB take", names)
	}
	var all []byte
	for _, name := range names {
		text, _ := os.ReadFile(name)
		all = append(all, text...)
	}
	for _, line := range lines {
		if got := strings.Count(string(all), line); got != linesEach {
			t.Errorf("the files have %d lines of %c, want %d", got, line[0], linesEach)
		}
	}
}

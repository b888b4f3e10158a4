package browser

import (
	"bytes"
	"os/exec"
	"testing"
	"time"
)

// runForTest starts a program, and kills it and its children when the test ends.
// What it printed goes to the log of a test that fails.
func runForTest(tb testing.TB, name string, cmd *exec.Cmd) {
	tb.Helper()
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.WaitDelay = 10 * time.Second
	kill := killableWithChildren(cmd)
	if err := cmd.Start(); err != nil {
		tb.Fatalf("starting %s: %v", name, err)
	}
	tb.Cleanup(func() {
		kill()
		_ = cmd.Wait() // it reports the kill
		if tb.Failed() {
			tb.Logf("%s said:\n%s", name, &output)
		}
	})
}

// Package testenv gives tests what they need from the machine: outside
// programs, real servers, and networks of their own.
package testenv

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// strictVariable names the environment variable that turns skips into failures.
const strictVariable = "TICKYARD_TEST_NO_SKIP"

// Skip skips a test that this machine cannot run, or fails it where the
// machine was set up to run everything.
func Skip(tb testing.TB, format string, args ...any) {
	tb.Helper()
	if os.Getenv(strictVariable) != "" {
		tb.Fatalf(strictVariable+" forbids this skip: "+format, args...)
	}
	tb.Skipf(format, args...)
}

// Program returns the path of the first of names that is on PATH, and skips
// the test if none is.
func Program(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Skip(tb, "needs %s on PATH", strings.Join(names, " or "))
	return ""
}

// CondaProgram is like [Program], for one that Debian lacks. .ci/install can bring it only with
// micromamba, so on a machine without that, the skip is never an error.
func CondaProgram(tb testing.TB, name string) string {
	tb.Helper()
	_, programErr := exec.LookPath(name)
	_, installerErr := exec.LookPath("micromamba")
	if programErr != nil && installerErr != nil {
		tb.Skipf("needs %s on PATH", name)
	}
	return Program(tb, name)
}

// Patience bounds every wait in a test. It is long because it only decides
// how soon a broken test gives up, never whether a working one passes.
const Patience = 60 * time.Second

// Await polls until ready reports true, and fails the test after [Patience].
func Await(tb testing.TB, what string, ready func() bool) {
	tb.Helper()
	deadline := time.Now().Add(Patience)
	for !ready() {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

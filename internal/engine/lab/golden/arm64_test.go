//go:build e2e

package golden

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestTheGateOnArm64(t *testing.T) {
	if runtime.GOARCH == "arm64" || *update {
		t.Skip("the native run covers it")
	}
	qemu := testenv.Program(t, "qemu-aarch64", "qemu-aarch64-static")
	cmd := exec.Command("go", "test", "-count=1", "-vet=off", "-v", "-exec", qemu, "-run", "Natively|Build", ".")
	cmd.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64", "CGO_ENABLED=0")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("the tests failed under qemu: %v\n%s", err, output)
	}
	if passed := strings.Count(string(output), "--- PASS"); passed != 2 {
		t.Errorf("%d tests passed under qemu, want 2:\n%s", passed, output)
	}
}

//go:build e2e

package physics_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestOnArm64(t *testing.T) {
	runGoldenHashes(t, "linux", "arm64", testenv.Program(t, "qemu-aarch64", "qemu-aarch64-static"))
}

func TestInWebAssembly(t *testing.T) {
	testenv.Program(t, "node")
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	runGoldenHashes(t, "js", "wasm", filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "go_js_wasm_exec"))
}

// runGoldenHashes builds the tests for another platform, and runs the golden ones with a program.
func runGoldenHashes(t *testing.T, system, architecture, program string) {
	t.Helper()
	cmd := exec.Command("go", "test", "-count=1", "-vet=off", "-v", "-exec", program, "-run", "^TestGoldenHash", ".")
	cmd.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+architecture, "CGO_ENABLED=0")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("the tests failed on %s: %v\n%s", architecture, err, output)
	}
	if passed := strings.Count(string(output), "--- PASS"); passed != 2 {
		t.Errorf("%d tests passed on %s, want 2:\n%s", passed, architecture, output)
	}
}

//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// builtVariable names the folder with the programs and their bundles. Tests that
// run again in a namespace inherit it, and so build nothing.
const builtVariable = "TICKYARD_TEST_BUILT"

const (
	secret     = "a secret of at least thirty-two bytes"
	adminToken = "the-token-of-an-operator"
)

// A build names a compiled program with its bundles.
type build string

// stock is cmd/tickyard as it is today. TestMain compiles it.
const stock build = "stock"

func (b build) dir() string { return filepath.Join(os.Getenv(builtVariable), string(b)) }

func (b build) program() string { return filepath.Join(b.dir(), "tickyard.exe") }

// bundles is not where the program would find them by itself.
func (b build) bundles() string { return filepath.Join(b.dir(), "built") }

// command prepares a run of the program, with a secret and ready-made bundles.
func (b build) command(args ...string) *exec.Cmd {
	cmd := exec.Command(b.program(), args...)
	cmd.Env = append(os.Environ(), "TICKYARD_SECRET="+secret, "TICKYARD_ADMIN_TOKEN="+adminToken, "TICKYARD_BUNDLE="+b.bundles())
	return cmd
}

// tickyard prepares a run of the stock program.
func tickyard(args ...string) *exec.Cmd { return stock.command(args...) }

var compiling sync.Mutex

// compile builds the main package in a folder, and its bundles, unless that has been done.
func (b build) compile(source string) error {
	compiling.Lock()
	defer compiling.Unlock()
	if _, err := os.Stat(b.bundles()); err == nil {
		return nil
	}
	for _, cmd := range []*exec.Cmd{
		exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", b.program(), "."),
		exec.Command(b.program(), "bundle", b.bundles()),
	} {
		cmd.Dir = source
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%v in %s: %w\n%s", cmd.Args, source, err, output)
		}
	}
	return nil
}

// compiled returns a build of the main package in a folder. Call it before t.Parallel,
// so that the compiler does not take the processor from other tests.
func compiled(tb testing.TB, b build, source string) build {
	tb.Helper()
	if err := b.compile(source); err != nil {
		tb.Fatal(err)
	}
	return b
}

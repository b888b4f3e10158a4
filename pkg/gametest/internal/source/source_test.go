package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const testdata = enginePrefix + "gametest/internal/source/testdata/"

// wanted reads the comments that say what is wrong with their lines.
func wanted(t *testing.T, files ...string) map[string]string {
	want := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(text), "\n") {
			for below, mark := range []string{"// want: ", "// want below: "} {
				if _, problem, ok := strings.Cut(line, mark); ok {
					want[fmt.Sprintf("%s:%d", filepath.Base(file), i+1+below)] = problem
				}
			}
		}
	}
	return want
}

func TestEachFaultIsNamedOnceAtItsLine(t *testing.T) {
	want := wanted(t, "testdata/faulty/faulty.go", "testdata/faulty/level/level.go")
	report, err := Check(testdata+"faulty", "faulty")
	if err != nil || len(want) == 0 {
		t.Fatalf("%d faults are marked: %v", len(want), err)
	}
	for _, f := range report.Faults {
		at := fmt.Sprintf("%s:%d", filepath.Base(f.File), f.Line)
		if problem, ok := want[at]; !ok || !strings.Contains(f.Problem, problem) {
			t.Errorf("%s: got %q, want %q", at, f.Problem, problem)
		}
		delete(want, at)
	}
	for at, problem := range want {
		t.Errorf("%s: missed %q", at, problem)
	}
}

func TestWhatOnlyLooksLikeAFaultPasses(t *testing.T) {
	if report, err := Check(testdata+"sound", "sound"); err != nil || len(report.Faults) > 0 {
		t.Errorf("got %v, %v; want no faults", report.Faults, err)
	}
	if report, err := Check(testdata+"sound", "other"); err != nil || len(report.Faults) != 1 {
		t.Errorf("the package's other game has %v, %v; want one fault", report.Faults, err)
	}
}

func TestSourceThatCannotBeFoundIsAnError(t *testing.T) {
	expectError := func(game, want string) {
		t.Helper()
		if _, err := Check(testdata+"sound", game); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	expectError("third", `no game.Spec with a Step for "third"`)
	t.Setenv("PATH", t.TempDir())
	expectError("sound", "run the test with go test")
}

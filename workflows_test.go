package tickyard

import (
	"go/version"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/modfile"
)

// go.mod names the oldest patch release that works, which lacks every later security fix.
func TestWorkflowsUseTheNewestPatchReleaseOfGo(t *testing.T) {
	read := func(path string) []byte {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	mod, err := modfile.Parse("go.mod", read("go.mod"), nil)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.TrimPrefix(version.Lang("go"+mod.Go.Version), "go") + ".x"

	for _, name := range []string{"check.yaml", "release.yaml"} {
		var workflow struct {
			Jobs map[string]struct {
				Steps []struct {
					Uses string
					With map[string]string
				}
			}
		}
		if err := yaml.Unmarshal(read(filepath.Join(".github", "workflows", name)), &workflow); err != nil {
			t.Fatal(err)
		}
		for job, contents := range workflow.Jobs {
			for _, step := range contents.Steps {
				if strings.HasPrefix(step.Uses, "actions/setup-go@") && (step.With["go-version"] != want || step.With["check-latest"] != "true") {
					t.Errorf("%s sets up Go for %s with %v, want go-version %s and check-latest", name, job, step.With, want)
				}
			}
		}
	}
}

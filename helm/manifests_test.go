package helm

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write k8s/ from the chart")

const (
	manifestDir = "../k8s"
	banner      = "# Generated from helm/tickyard by: go test ./helm -update\n"
)

var (
	source = regexp.MustCompile(`(?m)^# Source: tickyard/templates/(.+)\n`)
	// What was a hook is an ordinary object here; pods wait for the Secret that it makes.
	hook  = regexp.MustCompile(`  annotations:\n(    helm\.sh/hook.*\n)+`)
	blank = regexp.MustCompile(`(?m)^ *\n`)
)

// manifests returns the chart's defaults, with a file for each template.
func manifests(t *testing.T) map[string]string {
	text, err := template(t, "--skip-tests")
	check(t, err)
	files := map[string]string{}
	for document := range strings.SplitSeq(text, "---\n") {
		if name := source.FindStringSubmatch(document); name != nil {
			for _, noise := range []*regexp.Regexp{source, hook, blank} {
				document = noise.ReplaceAllString(document, "")
			}
			files[name[1]] += "---\n" + document
		}
	}
	return files
}

func TestThePlainManifestsAreTheCharts(t *testing.T) {
	files := manifests(t)
	kustomization, err := os.ReadFile(filepath.Join(manifestDir, "kustomization.yaml"))
	check(t, err)
	for name, want := range files {
		path := filepath.Join(manifestDir, name)
		if *update {
			check(t, os.WriteFile(path, []byte(banner+want), 0o644))
		}
		if got, _ := os.ReadFile(path); string(got) != banner+want {
			t.Errorf("k8s/%s has drifted from the chart; run go test ./helm -update", name)
		}
		if !strings.Contains(string(kustomization), "- "+name+"\n") {
			t.Errorf("k8s/kustomization.yaml does not list %s", name)
		}
	}
	present, err := filepath.Glob(filepath.Join(manifestDir, "*.yaml"))
	check(t, err)
	for _, path := range present {
		if name := filepath.Base(path); files[name] == "" && !slices.Contains([]string{"kustomization.yaml", "namespace.yaml"}, name) {
			t.Errorf("k8s/%s is not in the chart; delete it", name)
		}
	}
}

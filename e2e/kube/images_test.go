//go:build e2e

package kube

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// The tags of three images. The first is the one that the chart and the manifests name.
const (
	repository = "localhost/tickyard"
	stockTag   = "dev"
	changedTag = "changed" // bumper has other rules
	brokenTag  = "broken"  // roomd cannot start; it also holds testdata/crash
)

// programs are the stock and the changed build, to run here.
type programs struct{ stock, changed string }

func loadImages(t *testing.T) programs {
	dir := t.TempDir()
	archive := func(tag string) string { return filepath.Join(dir, tag+".tar") }
	build := func(tag, flags string) string {
		program, env := filepath.Join(dir, tag+".exe"), "GOFLAGS="+os.Getenv("GOFLAGS")+" "+flags
		run(t, "env", env, "go", "build", "-ldflags=-s -w", "-o", program, root+"/cmd/tickyard")
		run(t, "env", env, program, "image", repository+":"+tag, "--output", archive(tag))
		return program
	}
	built := programs{build(stockTag, ""), build(changedTag, "-overlay="+changeRules(t, dir))}
	breakImage(t, archive(stockTag), archive(brokenTag))
	for _, tag := range []string{stockTag, changedTag, brokenTag} {
		run(t, append(strings.Fields(os.Getenv("TICKYARD_TEST_LOAD")), archive(tag))...)
	}
	return built
}

// changeRules returns an overlay for the go command in which kicks are harder.
func changeRules(t *testing.T, dir string) string {
	source, err := filepath.Abs(root + "/games/bumper/bumper.go")
	check(t, err)
	text, err := os.ReadFile(source)
	check(t, err)
	changed := bytes.Replace(text, []byte("kickSpeed    = "), []byte("kickSpeed    = fixed.One/second + "), 1)
	if bytes.Equal(changed, text) {
		t.Fatalf("%s has no kickSpeed to change", source)
	}
	edited, overlay := filepath.Join(dir, "bumper.go"), filepath.Join(dir, "overlay.json")
	check(t, os.WriteFile(edited, changed, 0o644))
	text, err = json.Marshal(map[string]any{"Replace": map[string]string{source: edited}})
	check(t, err)
	check(t, os.WriteFile(overlay, text, 0o644))
	return overlay
}

func breakImage(t *testing.T, from, to string) {
	path := filepath.Join(t.TempDir(), "crash")
	run(t, "env", "GOOS=linux", "CGO_ENABLED=0", "go", "build", "-o", path, "./testdata/crash")
	crash, err := os.ReadFile(path)
	check(t, err)
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for name, content := range map[string][]byte{"crash": crash, "usr/share/tickyard/bundles/bumper/bundle.json": nil} {
		check(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o555, Size: int64(len(content))}))
		_, err = archive.Write(content)
		check(t, err)
	}
	check(t, archive.Close())
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil })
	check(t, err)
	image, err := tarball.ImageFromPath(from, nil)
	check(t, err)
	image, err = mutate.AppendLayers(image, layer)
	check(t, err)
	check(t, tarball.WriteToFile(to, name.MustParseReference(repository+":"+brokenTag), image))
}

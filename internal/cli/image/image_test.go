//go:build e2e

package image

import (
	"archive/tar"
	"bytes"
	"crypto/x509"
	"debug/elf"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func hello(arches ...string) Spec {
	return Spec{Program: "./testdata/hello", Scaler: "./testdata/hello", Arches: arches, Progress: io.Discard}
}

func nameAt(t *testing.T, h http.Handler) Name {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return must(ParseName(server.Listener.Addr().String() + "/studio/game:v1"))
}

func TestOneNameHoldsAStaticImageForEachProcessor(t *testing.T) {
	n := nameAt(t, registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	if err := n.CheckPush(); err != nil {
		t.Fatal(err)
	}
	push := func() string { return must(must(Build(t.Context(), hello("amd64", "arm64"))).Push(t.Context(), n)) }
	if first, second := push(), push(); first != second {
		t.Errorf("the same source gave %s and then %s", first, second)
	}
	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		image := must(remote.Image(n.tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch})))
		if err := validate.Image(image); err != nil {
			t.Error(err)
		}
		config, content := must(image.ConfigFile()).Config, unpack(t, image)
		if config.User != "65532:65532" {
			t.Errorf("it runs as %q", config.User)
		}
		for _, path := range []string{config.Entrypoint[0], "/usr/local/bin/tickyard-scaler"} {
			if program := must(elf.NewFile(bytes.NewReader(content[path]))); program.Machine != machine || program.Section(".interp") != nil {
				t.Errorf("%s is not a static program for %s", path, arch)
			}
		}
		if dir := strings.TrimPrefix(config.Env[1], "TICKYARD_BUNDLE="); string(content[dir+"/game/game.wasm"]) != "wasm" {
			t.Errorf("there is no bundle in %s", dir)
		}
		if !x509.NewCertPool().AppendCertsFromPEM(content["/etc/ssl/certs/ca-certificates.crt"]) {
			t.Error("it trusts no authority")
		}
	}
}

// unpack returns an image's files, none of which its user may be able to change.
func unpack(t *testing.T, image v1.Image) map[string][]byte {
	content := map[string][]byte{}
	for archive := tar.NewReader(mutate.Extract(image)); ; {
		header, err := archive.Next()
		if err != nil {
			return content
		}
		if header.Uid != 0 || header.Mode&0o022 != 0 || header.Mode&0o004 == 0 {
			t.Errorf("%s has the owner %d and the mode %o", header.Name, header.Uid, header.Mode)
		}
		content["/"+header.Name] = must(io.ReadAll(archive))
	}
}

func TestAnArchiveCarriesItsName(t *testing.T) {
	n, path := must(ParseName("localhost/tickyard:dev")), filepath.Join(t.TempDir(), "image.tar")
	if err := must(Build(t.Context(), hello("amd64"))).Save(path, n); err != nil {
		t.Fatal(err)
	}
	if _, err := tarball.ImageFromPath(path, &n.tag); err != nil {
		t.Error(err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	expect := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, text := range []string{"", "game", "studio/game:v1", "ghcr.io/studio/game", "ghcr.io/Studio/game:v1"} {
		_, err := ParseName(text)
		expect(err, "write REGISTRY/REPOSITORY:TAG")
	}
	closed := nameAt(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	expect(closed.CheckPush(), "403")
	t.Chdir(t.TempDir())
	_, err := Build(t.Context(), hello("amd64"))
	expect(err, "must be in the working directory's module")
}

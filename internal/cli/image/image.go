// Package image makes a program's container images with the go command alone. An
// image has no base: it holds static programs, the games' bundles and the public
// certificate authorities, and runs as an ordinary user.
package image

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Where things are in an image. The chart and the Dockerfile agree on these.
const (
	binDir      = "usr/local/bin"
	programName = "tickyard"
	scalerName  = "tickyard-scaler"
	bundleDir   = "usr/share/tickyard/bundles"
	rootsFile   = "etc/ssl/certs/ca-certificates.crt"
	user        = "65532:65532"
)

// A Spec says what to build. Packages are found from the working directory.
type Spec struct {
	Program  string   // a main package that calls tickyard.Main
	Scaler   string   // the scaler's main package
	Arches   []string // as GOARCH names them
	Progress io.Writer
}

// Images are one program for several processors. The same source and the same Go
// give the same digests.
type Images struct{ perArch []v1.Image }

// Build compiles the programs and their bundles.
func Build(ctx context.Context, spec Spec) (*Images, error) {
	dir, err := os.MkdirTemp("", "tickyard-image-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	c := compiler{dir: dir, progress: spec.Progress}
	bundles, err := c.bundles(ctx, spec.Program)
	if err != nil {
		return nil, err
	}
	images := &Images{}
	for _, arch := range spec.Arches {
		program, err := c.program(ctx, spec.Program, arch)
		if err != nil {
			return nil, err
		}
		scaler, err := c.scaler(ctx, spec.Scaler, arch)
		if err != nil {
			return nil, err
		}
		// The layers that change least come first.
		image, err := assemble(arch, rootCertificates(), executable(scalerName, scaler), executable(programName, program), bundles)
		if err != nil {
			return nil, fmt.Errorf("packing the image for %s: %w", arch, err)
		}
		images.perArch = append(images.perArch, image)
	}
	return images, nil
}

func assemble(arch string, contents ...files) (v1.Image, error) {
	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.ConfigFile(image, &v1.ConfigFile{
		OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User:       user,
			Entrypoint: []string{path.Join("/", binDir, programName)},
			Env:        []string{"PATH=/" + binDir, "TICKYARD_BUNDLE=/" + bundleDir},
		},
	})
	if err != nil {
		return nil, err
	}
	for _, content := range contents {
		layer, err := content.layer()
		if err != nil {
			return nil, err
		}
		if image, err = mutate.AppendLayers(image, layer); err != nil {
			return nil, err
		}
	}
	return image, nil
}

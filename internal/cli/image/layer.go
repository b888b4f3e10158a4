package image

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"io"
	"maps"
	"path"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// files maps paths, with no leading slash, to contents.
type files map[string][]byte

func executable(name string, content []byte) files { return files{path.Join(binDir, name): content} }

// rootCertificates are Mozilla's authorities, for webhooks, JWKS and managed servers. Those that
// are trusted only on conditions are left out, as a PEM file cannot state them.
func rootCertificates() files {
	var text []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return files{rootsFile: text}
}

func (f files) layer() (v1.Layer, error) {
	var packed bytes.Buffer
	// The level is valid, so this cannot fail.
	compressor, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if err := f.archive(compressor); err != nil {
		return nil, err
	}
	if err := compressor.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer))
}

// archive writes the files in order, with no dates, owned by root and read-only.
func (f files) archive(w io.Writer) error {
	headers := map[string]*tar.Header{}
	for name, content := range f {
		headers[name] = &tar.Header{Name: name, Size: int64(len(content)), Mode: 0o444}
		if path.Dir(name) == binDir {
			headers[name].Mode = 0o555
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			headers[dir] = &tar.Header{Name: dir + "/", Typeflag: tar.TypeDir, Mode: 0o755}
		}
	}
	archive := tar.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if err := archive.WriteHeader(headers[name]); err != nil {
			return err
		}
		if _, err := archive.Write(f[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}

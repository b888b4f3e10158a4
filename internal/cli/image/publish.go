package image

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const (
	checkTimeout = 30 * time.Second
	pushTimeout  = 30 * time.Minute
)

// A Name is a registry, a repository and a tag.
type Name struct{ tag name.Tag }

// ParseName insists on all three parts, so that nothing is pushed to a registry that
// was merely a default.
func ParseName(text string) (Name, error) {
	tag, err := name.NewTag(text, name.StrictValidation)
	if err != nil {
		return Name{}, fmt.Errorf("%q is not an image's name; write REGISTRY/REPOSITORY:TAG, as in ghcr.io/studio/game:v1", text)
	}
	return Name{tag}, nil
}

// CheckPush reports whether the registry would take an image, which is worth knowing
// before the minutes that a first build takes.
func (n Name) CheckPush() error {
	transport := remote.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = checkTimeout
	if err := remote.CheckPushPermission(n.tag, authn.DefaultKeychain, transport); err != nil {
		return fmt.Errorf("cannot push to %s: %w", n.tag.Repository, err)
	}
	return nil
}

// Push sends the images under one name, with the credentials that Docker, Podman or
// crane keep. It returns the digest of their index.
func (images *Images) Push(ctx context.Context, n Name) (digest string, err error) {
	ctx, cancel := context.WithTimeout(ctx, pushTimeout)
	defer cancel()
	var index v1.ImageIndex = empty.Index
	for _, image := range images.perArch {
		config, err := image.ConfigFile()
		if err != nil {
			return "", err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: config.Platform()}})
	}
	if err := remote.WriteIndex(n.tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return "", fmt.Errorf("pushing %s: %w", n.tag, err)
	}
	hash, err := index.Digest()
	return hash.String(), err
}

// Save writes the first image as an archive that Docker, kind and containerd load.
func (images *Images) Save(path string, n Name) error {
	return tarball.WriteToFile(path, n.tag, images.perArch[0])
}

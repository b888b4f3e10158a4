package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

const (
	bundlesPath  = "/bundles/"
	maxBundles   = 16
	fetchTimeout = 30 * time.Second
)

func bundlePath(hash string) string { return bundlesPath + hash + "/" }

var errNoBundle = errors.New("no pod has that bundle; reload the page for the current one")

// A bundleCache fetches bundles from the pods. They are named by their content,
// so old and new builds are both served during a rollout.
type bundleCache struct {
	catalog  *catalog
	keys     *token.Keys
	fetching singleflight.Group

	mu   sync.Mutex
	held []heldBundle // the least recently used first
}

type heldBundle struct {
	hash string
	site *site
}

func (g *gateway) serveBundle(w http.ResponseWriter, r *http.Request) {
	switch s, err := g.bundles.get(r.Context(), r.PathValue("hash")); {
	case errors.Is(err, errNoBundle):
		reply(w, http.StatusNotFound, control.Problemf(control.BadRequest, "%v", err))
	case err != nil:
		reply(w, http.StatusServiceUnavailable, g.unavailable("fetch the game's files", err))
	default:
		s.ServeHTTP(w, r)
	}
}

func (c *bundleCache) get(ctx context.Context, hash string) (*site, error) {
	if s := c.touch(hash, nil); s != nil {
		return s, nil
	}
	s, err, _ := c.fetching.Do(hash, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTimeout)
		defer cancel()
		b, err := c.fetch(ctx, hash)
		if err != nil {
			return (*site)(nil), err
		}
		return c.touch(hash, newSite(b.Files, "public, max-age=31536000, immutable")), nil
	})
	return s.(*site), err
}

// touch makes a bundle the most recently used, and returns it. If it is not
// held, s is held in its place unless s is nil.
func (c *bundleCache) touch(hash string, s *site) *site {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.held, func(h heldBundle) bool { return h.hash == hash }); i >= 0 {
		s = c.held[i].site
		c.held = slices.Delete(c.held, i, i+1)
	}
	if s != nil {
		c.held = append(c.held, heldBundle{hash, s})
		c.held = slices.Delete(c.held, 0, max(0, len(c.held)-maxBundles))
	}
	return s
}

func (c *bundleCache) fetch(ctx context.Context, hash string) (*bundle.Bundle, error) {
	has := func(p cluster.Pod) bool {
		return slices.ContainsFunc(p.Builds, func(b cluster.Build) bool { return b.Bundle == hash })
	}
	pod, ok := c.catalog.pod(ctx, func(p cluster.Pod) bool { return p.Live() && has(p) })
	if !ok { // one that has lost Redis may still serve it
		pod, ok = c.catalog.pod(ctx, has)
	}
	if !ok {
		return nil, errNoBundle
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+pod.Address+podlink.BundlePath+hash, nil)
	if err != nil {
		return nil, err
	}
	request.Header = process.Credentials(c.keys)
	response, err := podlink.Client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("pod %s answered %s", pod.ID, response.Status)
	}
	return bundle.Unpack(response.Body, hash)
}

package edge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/gateway/internal/report"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

const (
	maxBundles   = 16
	fetchTimeout = 30 * time.Second
)

var errNoBundle = errors.New("no pod has that bundle; reload the page for the current one")

// A bundleCache serves bundles, which it fetches from the pods. A bundle is named by its
// content, so old and new builds are both served during a rollout.
type bundleCache struct {
	catalog *catalog.Catalog
	keys    *token.Keys
	report  *report.Reporter

	sites    *lru.Cache[string, *site] // by hash
	fetching singleflight.Group
}

func newBundleCache(c *catalog.Catalog, keys *token.Keys, r *report.Reporter) *bundleCache {
	sites, _ := lru.New[string, *site](maxBundles) // The size is valid.
	return &bundleCache{catalog: c, keys: keys, report: r, sites: sites}
}

func (c *bundleCache) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s, err := c.get(r.Context(), r.PathValue("hash"))
	switch {
	case errors.Is(err, errNoBundle):
		reply(w, http.StatusNotFound, control.Problemf(control.BadRequest, "%v", err))
	case err != nil:
		reply(w, http.StatusServiceUnavailable, c.report.Unavailable("fetch the game's files", err))
	default:
		s.ServeHTTP(w, r)
	}
}

func (c *bundleCache) get(ctx context.Context, hash string) (*site, error) {
	if s, cached := c.sites.Get(hash); cached {
		return s, nil
	}
	fetched, err, _ := c.fetching.Do(hash, func() (any, error) {
		// Other requests may be waiting too, so the fetch outlasts this one.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTimeout)
		defer cancel()
		b, err := c.fetch(ctx, hash)
		if err != nil {
			return nil, err
		}
		s := newSite(b.Files, "public, max-age=31536000, immutable")
		c.sites.Add(hash, s)
		return s, nil
	})
	if err != nil {
		return nil, err
	}
	return fetched.(*site), nil
}

func (c *bundleCache) fetch(ctx context.Context, hash string) (*bundle.Bundle, error) {
	hasBundle := func(p cluster.Pod) bool {
		return slices.ContainsFunc(p.Builds, func(b cluster.Build) bool { return b.Bundle == hash })
	}
	pod := c.catalog.Pod(ctx, func(p cluster.Pod) bool { return p.Live() && hasBundle(p) })
	if pod.ID == "" {
		pod = c.catalog.Pod(ctx, hasBundle) // A pod that has only lost Redis still serves it.
	}
	if pod.ID == "" {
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

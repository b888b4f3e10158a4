package edge

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// An originGuard keeps other people's pages from using the cluster through their visitors'
// browsers. Every page may read the refusal, so that it can say what is wrong.
type originGuard struct {
	origins []string
	catalog *catalog.Catalog
	policy  *contentPolicy
	drop    func(reason string)
	next    http.Handler
}

func newOriginGuard(c Config, next http.Handler) originGuard {
	policy := &contentPolicy{custom: c.Policy, framers: c.Origins}
	return originGuard{origins: c.Origins, catalog: c.Hub.Catalog, policy: policy, drop: c.Hub.Report.Drop, next: next}
}

func (g originGuard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Access-Control-Allow-Origin", "*")
	h.Set("Content-Security-Policy", g.policy.text(g.catalog.Regions().Regions))
	h.Set("X-Content-Type-Options", "nosniff")
	switch {
	case r.Method == http.MethodOptions:
		h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
		h.Set("Access-Control-Allow-Methods", strings.Join(routeMethods, ", "))
		h.Set("Access-Control-Max-Age", "86400")
		w.WriteHeader(http.StatusNoContent)
	case isAPI(r.URL.Path) && !g.allows(r):
		g.drop("bad_origin")
		const why = "pages of %.100q may not use this gateway; its operator can allow them with --origin"
		reply(w, http.StatusForbidden, control.Problemf(control.BadOrigin, why, r.Header.Get("Origin")))
	default:
		g.next.ServeHTTP(w, r)
	}
}

// isAPI reports whether a path is the gateway's API or a studio's, rather than a file.
func isAPI(path string) bool {
	return strings.HasPrefix(path, "/v1/") || strings.HasPrefix(path, routesPath)
}

// escapeBrackets keeps path.Match from reading an IPv6 address as a class of characters.
var escapeBrackets = strings.NewReplacer("[", `\[`, "]", `\]`)

// allows reports whether a request's page may use the gateway.
func (g originGuard) allows(r *http.Request) bool {
	origin := strings.ToLower(r.Header.Get("Origin"))
	if origin == "" {
		return true // Only browsers name an origin.
	}
	_, host, _ := strings.Cut(origin, "://")
	if strings.EqualFold(host, r.Host) || r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		return true
	}
	if slices.ContainsFunc(g.catalog.Regions().Regions, func(r queue.Region) bool { return r.URL == origin }) {
		return true
	}
	return slices.ContainsFunc(g.origins, func(pattern string) bool {
		matches, _ := path.Match(escapeBrackets.Replace(pattern), origin)
		return matches || pattern == "*"
	})
}

package edge

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tickyard/tickyard/internal/cluster/queue"
)

// A contentPolicy is the content security policy of all that the gateway serves. It is safe for
// concurrent use.
type contentPolicy struct {
	custom  string   // the operator's own, or empty
	framers []string // the origins whose pages may frame the gateway's
	latest  atomic.Pointer[writtenPolicy]
}

type writtenPolicy struct {
	regions []queue.Region
	text    string
}

// text returns the policy for a list of regions.
func (p *contentPolicy) text(regions []queue.Region) string {
	if p.custom != "" {
		return p.custom
	}
	written := p.latest.Load()
	if written == nil || !slices.Equal(written.regions, regions) {
		written = &writtenPolicy{regions, defaultPolicy(p.framers, regions)}
		p.latest.Store(written)
	}
	return written.text
}

// defaultPolicy lets only the files of the game's own gateways run as scripts. So a player's name
// could do nothing, even if some mistake turned it into markup.
func defaultPolicy(origins []string, regions []queue.Region) string {
	framers := "'self'"
	for _, origin := range origins {
		if policyCanName(origin) {
			framers += " " + origin
		}
	}
	// A match's bundle comes from the region that runs it.
	gateways, sockets := "'self'", ""
	for _, region := range regions {
		if policyCanName(region.URL) {
			gateways += " " + region.URL
			sockets += " ws" + strings.TrimPrefix(region.URL, "http")
		}
	}
	return strings.Join([]string{
		"default-src " + gateways,
		"script-src " + gateways + " 'wasm-unsafe-eval'",
		"style-src " + gateways + " 'unsafe-inline'",
		"img-src " + gateways + " data: blob:",
		"media-src " + gateways + " data: blob:",
		"connect-src " + gateways + sockets + " data: blob:",
		"worker-src " + gateways + " blob:",
		"object-src 'none'",
		"base-uri 'none'",
		"form-action 'self'",
		"frame-ancestors " + framers,
	}, "; ")
}

// policyCanName is false for the null origin and for an IPv6 address.
func policyCanName(origin string) bool { return origin != "null" && !strings.Contains(origin, "[") }

package gateway

import (
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// maxRemembered is how many addresses' allowances of each kind are kept. To be
// forgotten gives an address a fresh one.
const maxRemembered = 1 << 15

// A source is what limits are counted by: an IPv4 address, or the /64 that one
// IPv6 subscriber has. The zero one has no limits.
type source = netip.Prefix

func within(prefixes []netip.Prefix, a netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(a) })
}

func parseAddress(text string) netip.Addr {
	a, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		a = withPort.Addr()
	}
	return a.Unmap().WithZone("")
}

func (g *gateway) sourceAt(a netip.Addr) (s source) {
	if !within(g.settings.Unlimited, a) {
		s, _ = a.Prefix(min(a.BitLen(), 64))
	}
	return s
}

// sourceOf reads X-Forwarded-For from its end, for as long as a trusted proxy wrote
// it. What comes before that is the client's own word.
func (g *gateway) sourceOf(r *http.Request) source {
	client := parseAddress(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		before := parseAddress(strings.TrimSpace(hop))
		if !within(g.settings.TrustedProxies, client) || !before.IsValid() {
			break
		}
		client = before
	}
	return g.sourceAt(client)
}

// An allowance is how often each source may do one thing.
type allowance struct {
	reason    string // for the metrics
	what      string // for the player
	perSecond rate.Limit
	burst     int

	mu      sync.Mutex
	buckets *simplelru.LRU[source, *rate.Limiter]
}

func newAllowance(reason, what string, perSecond rate.Limit, burst int) *allowance {
	buckets, _ := simplelru.NewLRU[source, *rate.Limiter](maxRemembered, nil) // the size is valid
	return &allowance{reason: reason, what: what, perSecond: perSecond, burst: burst, buckets: buckets}
}

func (a *allowance) of(s source) *rate.Limiter {
	if !s.IsValid() {
		return rate.NewLimiter(rate.Inf, 1)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	bucket, known := a.buckets.Get(s)
	if !known {
		bucket = rate.NewLimiter(a.perSecond, a.burst)
		a.buckets.Add(s, bucket)
	}
	return bucket
}

// exceeded counts and words a refusal.
func (g *gateway) exceeded(a *allowance) *control.Problem {
	g.drop(a.reason)
	return control.Problemf(control.TooFast, "too many %s from your address; wait a little", a.what)
}

// limits are those of each source. They are in proportion to its connections, so that
// everybody behind one address can arrive at once.
type limits struct {
	signIns, requests, guesses *allowance
	sockets, connections       tally
}

func newLimits(perAddress int) *limits {
	n := rate.Limit(perAddress)
	return &limits{
		signIns:     newAllowance("too_many_sign_ins", "sign-ins", n/200, perAddress),
		requests:    newAllowance("too_many_requests", "requests", n/5, 5*perAddress),
		guesses:     newAllowance("too_many_guesses", "wrong codes", 1, 30),
		sockets:     tally{most: perAddress},
		connections: tally{most: 2 * perAddress}, // a browser fetches files over several more
	}
}

// allow lets through the requests that are within an allowance.
func (g *gateway) allow(a *allowance, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if a.of(g.sourceOf(r)).Allow() {
			next(w, r)
			return
		}
		w.Header().Set("Retry-After", strconv.Itoa(1+int(1/a.perSecond)))
		reply(w, http.StatusTooManyRequests, g.exceeded(a))
	}
}

// A tally bounds how many of something each source has at once.
type tally struct {
	most int
	mu   sync.Mutex
	held map[source]int
}

func (t *tally) take(s source) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.IsValid() && t.held[s] >= t.most {
		return false
	}
	if t.held == nil {
		t.held = map[source]int{}
	}
	t.held[s]++
	return true
}

func (t *tally) give(s source) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held[s]--; t.held[s] == 0 {
		delete(t.held, s)
	}
}

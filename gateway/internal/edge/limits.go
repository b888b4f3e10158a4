package edge

import (
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"github.com/tickyard/tickyard/gateway/internal/lobby"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// maxSources is how many sources each rate limit remembers. A source that is forgotten starts
// again with a full allowance.
const maxSources = 1 << 15

var errTooManyConnections = control.Problemf(control.TooFast, "too many connections from your address")

// A source is what limits are counted by: an IPv4 address, or the /64 that one IPv6
// subscriber has. The zero source has no limits.
type source = netip.Prefix

// limits are what each source may do.
type limits struct {
	trustedProxies, unlimited []netip.Prefix
	drop                      func(reason string)

	signIns, requests, guesses *rateLimit
	sockets, connections       *countLimit
}

// newLimits makes the rates proportional to the connections that one address may have, so
// that everybody behind one address can arrive at once.
func newLimits(c Config) *limits {
	perAddress := c.MaxPerAddress
	return &limits{
		trustedProxies: c.TrustedProxies, unlimited: c.Unlimited, drop: c.Hub.Report.Drop,

		signIns:     newRateLimit("too_many_sign_ins", "sign-ins", rate.Limit(perAddress)/200, perAddress),
		requests:    newRateLimit("too_many_requests", "requests", rate.Limit(perAddress)/5, 5*perAddress),
		guesses:     newRateLimit("too_many_guesses", "wrong codes", 1, 30),
		sockets:     newCountLimit(perAddress),
		connections: newCountLimit(2 * perAddress), // A browser opens more of them to fetch files.
	}
}

func contains(prefixes []netip.Prefix, a netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(a) })
}

// parseAddress reads an address with or without a port. Bad text gives the zero address.
func parseAddress(text string) netip.Addr {
	a, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		a = withPort.Addr()
	}
	return a.Unmap().WithZone("")
}

func (l *limits) sourceAt(a netip.Addr) source {
	if contains(l.unlimited, a) {
		return source{}
	}
	prefix, _ := a.Prefix(min(a.BitLen(), 64)) // The length is valid.
	return prefix
}

// sourceOfPeer returns the source of a TCP connection. A trusted proxy speaks for many
// clients, so its connections have no limit.
func (l *limits) sourceOfPeer(address string) source {
	peer := parseAddress(address)
	if contains(l.trustedProxies, peer) {
		return source{}
	}
	return l.sourceAt(peer)
}

// sourceOf returns the source of a request. It reads X-Forwarded-For from its end, for as
// long as a trusted proxy wrote it. The client itself may have made up the rest.
func (l *limits) sourceOf(r *http.Request) source {
	client := parseAddress(r.RemoteAddr)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		previous := parseAddress(strings.TrimSpace(hop))
		if !contains(l.trustedProxies, client) || !previous.IsValid() {
			break
		}
		client = previous
	}
	return l.sourceAt(client)
}

// limit lets through the requests that are within a rate limit.
func (l *limits) limit(limit *rateLimit, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if limit.bucket(l.sourceOf(r)).Allow() {
			next(w, r)
			return
		}
		w.Header().Set("Retry-After", strconv.Itoa(1+int(1/limit.perSecond)))
		reply(w, http.StatusTooManyRequests, l.refuse(limit))
	}
}

// refuse counts a refusal, and returns what to tell the player.
func (l *limits) refuse(limit *rateLimit) *control.Problem {
	l.drop(limit.reason)
	return control.Problemf(control.TooFast, "too many %s from your address; wait a little", limit.what)
}

// guessesOf returns a source's limit on wrong party codes, or nil if it has none.
func (l *limits) guessesOf(from source) lobby.GuessLimit {
	if !from.IsValid() {
		return nil
	}
	return guessLimit{l, from}
}

type guessLimit struct {
	limits *limits
	from   source
}

func (g guessLimit) Check() *control.Problem {
	if g.limits.guesses.bucket(g.from).Tokens() < 1 {
		return g.limits.refuse(g.limits.guesses)
	}
	return nil
}

func (g guessLimit) Spend() { g.limits.guesses.bucket(g.from).Reserve() }

// A rateLimit bounds how often each source may do one thing.
type rateLimit struct {
	reason    string // for the metrics
	what      string // for the player
	perSecond rate.Limit
	burst     int

	mu      sync.Mutex
	buckets *simplelru.LRU[source, *rate.Limiter]
}

func newRateLimit(reason, what string, perSecond rate.Limit, burst int) *rateLimit {
	buckets, _ := simplelru.NewLRU[source, *rate.Limiter](maxSources, nil) // The size is valid.
	return &rateLimit{reason: reason, what: what, perSecond: perSecond, burst: burst, buckets: buckets}
}

func (r *rateLimit) bucket(s source) *rate.Limiter {
	if !s.IsValid() {
		return rate.NewLimiter(rate.Inf, 1)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	bucket, known := r.buckets.Get(s)
	if !known {
		bucket = rate.NewLimiter(r.perSecond, r.burst)
		r.buckets.Add(s, bucket)
	}
	return bucket
}

// A countLimit bounds how many of something each source has at once.
type countLimit struct {
	max int

	mu   sync.Mutex
	held map[source]int
}

func newCountLimit(perSource int) *countLimit {
	return &countLimit{max: perSource, held: map[source]int{}}
}

// acquire gives a source one more, and reports false if it already has the most.
func (c *countLimit) acquire(s source) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.IsValid() && c.held[s] >= c.max {
		return false
	}
	c.held[s]++
	return true
}

func (c *countLimit) release(s source) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held[s]--
	if c.held[s] == 0 {
		delete(c.held, s)
	}
}

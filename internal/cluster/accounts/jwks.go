package accounts

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
)

const (
	refreshEvery = 5 * time.Minute  // which is how long a withdrawn key still works
	retryEvery   = 30 * time.Second // after a failure
	minFetchGap  = 2 * time.Second  // however many tokens name unknown keys
	fetchTimeout = 10 * time.Second
	maxKeyWait   = 5 * time.Second // of a token whose key is unknown
	maxJWKS      = 1 << 20
)

// A jwks follows a published set of keys. One goroutine does all the fetching.
// The loop that keyfunc offers is not used, because it reads without bound and
// cannot tell a set that is down from a key that is not in it.
type jwks struct {
	fetch  func(context.Context) (keyfunc.Keyfunc, error)
	log    *slog.Logger
	wanted chan struct{} // asks for an early fetch
	latest atomic.Pointer[edition]
}

// An edition is what was known after one fetch. It does not change.
type edition struct {
	keys     keyfunc.Keyfunc // from the last fetch that worked, or nil
	began    time.Time
	failed   bool
	replaced chan struct{} // closed when there is a later edition
}

func watchJWKS(ctx context.Context, rawURL string, log *slog.Logger) (*jwks, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http") {
		return nil, errors.New("the JWKS's URL is malformed; write https://HOST/PATH")
	}
	client := &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, TLSHandshakeTimeout: fetchTimeout},
		Timeout:   fetchTimeout,
		// A redirect could lead from HTTPS to where anybody can supply the keys.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	log = log.With("host", u.Host)
	reader := &keyReader{log: log}
	fetch := func(ctx context.Context) (keyfunc.Keyfunc, error) { return fetchKeys(ctx, client, rawURL, reader) }
	return follow(ctx, fetch, log), nil
}

func follow(ctx context.Context, fetch func(context.Context) (keyfunc.Keyfunc, error), log *slog.Logger) *jwks {
	j := &jwks{fetch: fetch, log: log, wanted: make(chan struct{}, 1)}
	j.latest.Store(&edition{replaced: make(chan struct{})})
	go j.run(ctx)
	return j
}

func (j *jwks) run(ctx context.Context) {
	for ctx.Err() == nil {
		period := refreshEvery
		if !j.refresh(ctx) {
			period = retryEvery
		}
		due := time.After(period)
		select {
		case <-time.After(minFetchGap):
		case <-ctx.Done():
		}
		select {
		case <-due:
		case <-j.wanted:
		case <-ctx.Done():
		}
	}
}

// refresh publishes the next edition, and reports whether the fetch worked.
func (j *jwks) refresh(ctx context.Context) bool {
	last := j.latest.Load()
	next := &edition{keys: last.keys, began: time.Now(), replaced: make(chan struct{})}
	keys, err := j.fetch(ctx)
	next.failed = err != nil
	if !next.failed {
		next.keys = keys
	}
	switch {
	case next.failed == last.failed || ctx.Err() != nil:
	case next.failed:
		j.log.Warn("fetching the JWKS failed; only keys fetched before can be used", "error", err)
	default:
		j.log.Info("fetching the JWKS works again")
	}
	select {
	case <-j.wanted: // whoever this edition does not satisfy will ask again
	default:
	}
	j.latest.Store(next)
	close(last.replaced)
	return !next.failed
}

// keyFor calls a key unknown only if a fetch that began after the token came
// did not bring it, so a token signed with a brand-new key is never refused.
func (j *jwks) keyFor(ctx context.Context, t *jwt.Token) (any, error) {
	if err := checkAlgorithm(t, publicAlgorithms); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, maxKeyWait)
	defer cancel()
	for came := time.Now(); ; {
		e := j.latest.Load()
		if e.keys != nil {
			switch key, err := e.keys.Keyfunc(t); {
			case err == nil:
				return key, nil
			case !errors.Is(err, jwkset.ErrKeyNotFound):
				return nil, errors.New("the token's algorithm (alg) does not go with its key (kid)")
			}
		}
		if !e.began.Before(came) {
			if e.failed {
				return nil, ErrUnavailable
			}
			return nil, errors.New("the token's key (kid) is not in the studio's JWKS")
		}
		select {
		case j.wanted <- struct{}{}:
		default:
		}
		select {
		case <-e.replaced:
		case <-ctx.Done():
			return nil, ErrUnavailable
		}
	}
}

func fetchKeys(ctx context.Context, client *http.Client, rawURL string, reader *keyReader) (keyfunc.Keyfunc, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, rawURL, nil)
	if err != nil {
		return nil, err
	}
	answer, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the answer was %s", answer.Status)
	}
	return reader.read(ctx, io.LimitReader(answer.Body, maxJWKS))
}

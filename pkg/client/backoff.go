package client

import (
	"context"
	"math/rand/v2"
	"time"
)

const (
	firstBackoff = 200 * time.Millisecond
	maxBackoff   = 5 * time.Second
)

// A backoff doubles the wait between tries. Its jitter spreads out clients that
// all lost the same server at once.
type backoff struct{ limit time.Duration }

func (b *backoff) next() time.Duration {
	b.limit = min(max(2*b.limit, firstBackoff), maxBackoff)
	return b.limit/2 + rand.N(b.limit/2)
}

// sleep waits for the next try, and reports false if ctx ended first.
func (b *backoff) sleep(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(b.next()):
		return true
	}
}

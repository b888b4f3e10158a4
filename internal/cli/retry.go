package cli

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

const reopenEvery = 500 * time.Millisecond

// openWithin retries open until it works, returns the permanent error, or has been failing for
// limit. This is how a service waits for a Redis and a NATS that start at the same time. If it
// exited instead, its supervisor's back-off would delay it for longer.
func openWithin[T any](ctx context.Context, limit time.Duration, log *slog.Logger, permanent error, open func() (T, error)) (T, error) {
	deadline := time.Now().Add(limit)
	for first := true; ; first = false {
		opened, err := open()
		if err == nil || errors.Is(err, permanent) || !time.Now().Before(deadline) {
			return opened, err
		}
		if first {
			log.Warn("waiting to connect", "for", limit, "error", err)
		}
		if !sched.Sleep(ctx, reopenEvery) {
			return opened, ctx.Err()
		}
	}
}

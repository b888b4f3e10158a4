package cli

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

const reopenEvery = 500 * time.Millisecond

// openWithin retries open until it works, returns a permanent error, or has been failing for
// limit. This is how a service waits for a Redis and a NATS that start at the same time. If it
// exited instead, its supervisor's back-off would delay it for longer.
func openWithin[T any](ctx context.Context, limit time.Duration, log *slog.Logger, open func() (T, error), permanent ...error) (T, error) {
	deadline := time.Now().Add(limit)
	for first := true; ; first = false {
		opened, err := open()
		isPermanent := slices.ContainsFunc(permanent, func(p error) bool { return errors.Is(err, p) })
		if err == nil || isPermanent || !time.Now().Before(deadline) {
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

package cli

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

const reopenEvery = 500 * time.Millisecond

// openWithin tries open until it works, fails with the error hopeless, or has been
// failing for limit. A service that starts beside its Redis and NATS waits for them
// so; if it exited, its supervisor's back-off would keep it away for longer.
func openWithin[T any](ctx context.Context, limit time.Duration, log *slog.Logger, hopeless error, open func() (T, error)) (T, error) {
	deadline := time.Now().Add(limit)
	for first := true; ; first = false {
		opened, err := open()
		if err == nil || errors.Is(err, hopeless) || !time.Now().Before(deadline) {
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

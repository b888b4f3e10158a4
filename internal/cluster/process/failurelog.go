package process

import (
	"context"
	"log/slog"
)

// A FailureLog logs a failure that may go on for a while once, and its end once.
// It serves one goroutine.
type FailureLog struct {
	Log     *slog.Logger
	What    string // such as "reading Redis"
	failing bool
}

// Note takes the result of one more try, and reports whether it went well.
func (f *FailureLog) Note(ctx context.Context, err error) bool {
	switch {
	case ctx.Err() != nil:
	case err == nil && f.failing:
		f.Log.Info(f.What + " works again")
		f.failing = false
	case err != nil && !f.failing:
		f.Log.Warn(f.What+" failed", "error", err)
		f.failing = true
	}
	return err == nil
}

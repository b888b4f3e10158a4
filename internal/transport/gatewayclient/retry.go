package gatewayclient

import (
	"errors"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// resendAfter is how long a queue, cancel, join or leave request may go unanswered.
const resendAfter = 5 * time.Second

// A backoff doubles the wait after each failure, from first up to longest.
type backoff struct {
	first, longest time.Duration
	random         func() float64
	ceiling        time.Duration // It is 0 until a failure.
}

func (b *backoff) next() time.Duration {
	b.ceiling = min(max(2*b.ceiling, b.first), b.longest)
	return jitter(b.ceiling, b.random)
}

func (b *backoff) reset() { b.ceiling = 0 }

// jitter returns from half of a wait to all of it. That spreads out the clients that
// lost the same server at the same moment.
func jitter(wait time.Duration, random func() float64) time.Duration {
	return time.Duration(float64(wait) * (1 + random()) / 2)
}

// isTemporary reports whether a request that was refused with a code is worth repeating.
func isTemporary(code control.Code) bool {
	return code == control.Unavailable || code == control.TooFast
}

// CodeOf returns the code of a refusal or a lost seat, or "" for any other error.
func CodeOf(err error) control.Code {
	if problem, ok := errors.AsType[*control.Problem](err); ok {
		return problem.Code
	}
	return ""
}

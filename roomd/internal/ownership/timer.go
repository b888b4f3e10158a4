package ownership

import (
	"time"

	"github.com/tickyard/tickyard/internal/cluster/deadlines"
)

// retryEvery is how soon a write that must not be given up is tried again.
const retryEvery = 250 * time.Millisecond

// A timer is a deadline, and the step to take at it. The zero timer never fires.
type timer struct {
	at   time.Time
	step func()
}

func (t *timer) fireIfDue(now time.Time) {
	if !deadlines.Due(t.at, now) {
		return
	}
	step := t.step
	*t = timer{}
	step()
}

// wallTimeBetween subtracts by the wall clock, which unlike the monotonic clock goes on
// while a machine is suspended.
func wallTimeBetween(from, to time.Time) time.Duration { return to.Round(0).Sub(from.Round(0)) }

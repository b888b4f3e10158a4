package ownership

import "time"

// retryEvery is how soon a write that must not be given up is tried again.
const retryEvery = 250 * time.Millisecond

// A timer is a deadline, and the step to take at it. The zero timer never fires.
type timer struct {
	at   time.Time
	step func()
}

func (t *timer) fireIfDue(now time.Time) {
	if t.at.IsZero() || now.Before(t.at) {
		return
	}
	step := t.step
	*t = timer{}
	step()
}

// earlier returns the earlier of two deadlines, where the zero time means never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// wallTimeBetween subtracts by the wall clock, which unlike the monotonic clock goes on
// while a machine is suspended.
func wallTimeBetween(from, to time.Time) time.Duration { return to.Round(0).Sub(from.Round(0)) }

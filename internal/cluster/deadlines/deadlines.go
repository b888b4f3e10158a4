// Package deadlines compares the deadlines of state machines, in which the zero time means never.
package deadlines

import "time"

// Earliest returns the first of the deadlines that are set, or the zero time.
func Earliest(deadlines ...time.Time) (first time.Time) {
	for _, deadline := range deadlines {
		if !deadline.IsZero() && (first.IsZero() || deadline.Before(first)) {
			first = deadline
		}
	}
	return first
}

// Due reports whether a deadline is set and has come.
func Due(deadline, now time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }

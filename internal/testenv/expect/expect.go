// Package expect has checks for tests that measure several things at once. Each failure
// names the measurement, its value and its limit, and lets the test go on.
package expect

import "cmp"

// T is the part of a test that the checks need. Property tests have it too.
type T interface {
	Helper()
	Errorf(format string, args ...any)
}

// Equal checks that got == want.
func Equal[V comparable](t T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// AtMost checks that got <= limit.
func AtMost[V cmp.Ordered](t T, what string, got, limit V) {
	t.Helper()
	check(t, got <= limit, what, got, "at most", limit)
}

// AtLeast checks that got >= limit.
func AtLeast[V cmp.Ordered](t T, what string, got, limit V) {
	t.Helper()
	check(t, got >= limit, what, got, "at least", limit)
}

// Below checks that got < limit.
func Below[V cmp.Ordered](t T, what string, got, limit V) {
	t.Helper()
	check(t, got < limit, what, got, "less than", limit)
}

// Above checks that got > limit.
func Above[V cmp.Ordered](t T, what string, got, limit V) {
	t.Helper()
	check(t, got > limit, what, got, "more than", limit)
}

// Between checks that low <= got <= high.
func Between[V cmp.Ordered](t T, what string, got, low, high V) {
	t.Helper()
	AtLeast(t, what, got, low)
	AtMost(t, what, got, high)
}

func check(t T, holds bool, what string, got any, relation string, limit any) {
	t.Helper()
	if !holds {
		t.Errorf("%s: got %v, want %s %v", what, got, relation, limit)
	}
}

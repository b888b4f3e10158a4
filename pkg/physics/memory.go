package physics

import "slices"

// These functions grow a step's working memory. They are kept out of line, because each copy of
// an append takes about a kilobyte of a game's WebAssembly.

// extend lengthens a list by one element, which keeps whatever was last there.
// It saves append's copy of a large value.
//
//go:noinline
func extend[T any](list *[]T) *T {
	n := len(*list)
	if n == cap(*list) {
		*list = append(*list, *new(T))
	}
	*list = (*list)[:n+1]
	return &(*list)[n]
}

// take returns the next n elements of an arena, as they were last left. Slices that were taken
// before stay valid.
//
//go:noinline
func take[T any](arena *[]T, n int) []T {
	used := len(*arena)
	*arena = slices.Grow(*arena, n)[:used+n]
	return (*arena)[used : used+n : used+n]
}

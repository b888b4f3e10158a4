// Package prefetch brings memory into the processor's cache ahead of its use.
//
// Handling one packet in a pod follows a chain of some twenty pointers, to memory that has
// left the cache since the last tick. Each cache miss waits for the one before it. With a list
// of those addresses, they can all be fetched while the previous packet is handled.
//
// Nothing here reads memory, so a list that is wrong or stale costs only time.
package prefetch

import (
	"reflect"
	"unsafe"
)

// A Span is a range of memory.
type Span struct {
	start unsafe.Pointer
	size  uintptr
}

// Of returns all that p points to.
func Of[T any](p *T) Span { return Head(p, unsafe.Sizeof(*p)) }

// Head returns the first size bytes of what p points to.
func Head[T any](p *T, size uintptr) Span {
	if p == nil {
		return Span{}
	}
	return Span{unsafe.Pointer(p), size}
}

// Between returns a struct's fields from one up to a later one.
func Between[F, T any](from *F, to *T) Span {
	return Head(from, uintptr(unsafe.Pointer(to))-uintptr(unsafe.Pointer(from)))
}

// Slice returns a slice's elements.
func Slice[T any](s []T) Span {
	first := unsafe.SliceData(s)
	return Head(first, uintptr(len(s))*unsafe.Sizeof(*first))
}

// Behind returns all that an interface points to, or nothing if it is no pointer.
func Behind(value any) Span {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && !v.IsNil() {
		return Span{v.UnsafePointer(), v.Type().Elem().Size()}
	}
	return Span{}
}

// maxFetch is how many bytes of one span are fetched. The processor's own prefetcher takes
// over on a longer run.
const maxFetch = 1024

// Fetch starts loading some spans into the cache, and does not wait for them.
func Fetch(spans ...Span) {
	for _, s := range spans {
		prefetch(s.start, min(s.size, maxFetch))
	}
}

// A Footprint lists the memory that some work will touch.
type Footprint struct {
	count int
	spans [20]Span
}

// Add lists more spans, as far as there is room.
func (f *Footprint) Add(spans ...Span) { f.count += copy(f.spans[f.count:], spans) }

// Fetch starts loading all that is listed.
func (f *Footprint) Fetch() { Fetch(f.spans[:f.count]...) }

// Package warm brings memory into the processor's cache ahead of its use.
//
// A packet's way through a pod is a chain of some twenty pointers, to memory that has
// gone cold since the last tick, and each miss waits for the one before. A short
// loop that only touches one step of many packets' chains has their misses overlap.
package warm

import (
	"reflect"
	"sync/atomic"
	"unsafe"
)

const line = 64

// All is a limit for [Of] that leaves nothing out.
const All = ^uintptr(0)

// A Span is some memory that can be touched.
type Span struct {
	start unsafe.Pointer
	size  uintptr
}

// Of returns the first bytes of what p points to, up to a limit. That must be a struct
// with a pointer or a word in it, which no other goroutine writes.
func Of[T any](p *T, limit uintptr) Span {
	return Span{unsafe.Pointer(p), min(limit, unsafe.Sizeof(*p))}
}

// Behind returns all that an interface points to, or nothing if it is no pointer.
func Behind(value any) Span {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && !v.IsNil() && v.Type().Elem().Align() >= 4 {
		return Span{v.UnsafePointer(), v.Type().Elem().Size()}
	}
	return Span{}
}

// Touch reads each cache line. The reads are atomic only so that the compiler keeps them.
func (s Span) Touch() {
	for at := uintptr(0); at+4 <= s.size; at += line {
		atomic.LoadUint32((*uint32)(unsafe.Add(s.start, at)))
	}
}

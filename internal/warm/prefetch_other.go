//go:build !amd64 && !arm64

package warm

import "unsafe"

func prefetch(unsafe.Pointer, uintptr) {}

//go:build amd64 || arm64

package prefetch

import "unsafe"

//go:noescape
func prefetch(start unsafe.Pointer, size uintptr)

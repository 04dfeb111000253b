//go:build (amd64 || arm64) && !noprefetch

package prefetch

import "unsafe"

const available = true

//go:noescape
func hint(start unsafe.Pointer, size uintptr)

//go:build (amd64 || arm64) && !purego

package prefetch

import "unsafe"

const available = true

//go:noescape
func hint(start unsafe.Pointer, size uintptr)

//go:build (!amd64 && !arm64) || noprefetch

package prefetch

import "unsafe"

const available = false

func hint(unsafe.Pointer, uintptr) {}

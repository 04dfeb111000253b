//go:build (!amd64 && !arm64) || purego

package prefetch

import "unsafe"

const available = false

func hint(unsafe.Pointer, uintptr) {}

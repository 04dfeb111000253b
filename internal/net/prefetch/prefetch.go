// Package prefetch brings one connection's objects into the CPU's cache while
// the kernel serves another.
//
// A bot is visited twice a tick, and thousands of others pass through the cache
// in between, so it would wait for memory at each pointer that it follows.
// The build tag noprefetch turns this off; docs/architecture.md has what it saves.
package prefetch

import "unsafe"

// List names a few objects, and keeps them alive. It is only ever a hint.
type List struct {
	objects [10]span
	count   int
}

type span struct {
	start unsafe.Pointer
	size  uintptr
}

// Add lists an object, if there is room.
func Add[T any](l *List, object *T) {
	if l.count < len(l.objects) {
		l.objects[l.count] = span{unsafe.Pointer(object), unsafe.Sizeof(*object)}
		l.count++
	}
}

// Ahead starts to load the objects of the next list, and the list after that
// itself. It does not wait. Either may be nil.
func Ahead(next, afterNext *List) {
	if !available {
		return
	}
	if afterNext != nil {
		hint(unsafe.Pointer(afterNext), unsafe.Sizeof(*afterNext))
	}
	if next != nil {
		for _, object := range next.objects[:next.count] {
			hint(object.start, object.size)
		}
	}
}

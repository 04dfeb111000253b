// Package version names this build of arena.
package version

import (
	"runtime/debug"
	"slices"
)

const module = "github.com/arena/arena"

// String returns the module's version as Go recorded it, also where arena is another program's library.
func String() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, m := range slices.Concat([]*debug.Module{&build.Main}, build.Deps) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}

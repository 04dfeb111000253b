// Package version names this build of arena.
package version

import (
	"runtime/debug"
	"slices"
)

const module = "github.com/arena/arena"

// release is set by the linker in a release; see .goreleaser.yaml.
var release string

// String returns the release or else the module's version as Go recorded it, also where arena is another program's library.
func String() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, m := range slices.Concat([]*debug.Module{&build.Main}, build.Deps) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}

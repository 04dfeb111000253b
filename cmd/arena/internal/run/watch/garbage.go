package watch

import (
	"math"
	"slices"

	"github.com/arena/arena/internal/judge/leak"
	"github.com/arena/arena/reports"
)

// runtime names one whose garbage can pile up for longer than a run.
type runtime string

const (
	jvm    runtime = "jvm"
	node   runtime = "nodejs"
	dotnet runtime = "dotnet"
)

// headroom returns how much resident memory a process which has rss now can gain with garbage alone.
func (r runtime) headroom(rss float64) float64 {
	const (
		idleNode = 45e6 // what Node holds before it has any heap to speak of
		youngV8  = 64e6 // a young generation at its full size, and the least that the old one grows by
		growthV8 = 4    // V8 lets the old generation grow to this many times what survived its last collection
	)
	switch r {
	case node:
		return youngV8 + (growthV8-1)*max(0, rss-idleNode)
	case jvm, dotnet: // these size their heaps by the machine's memory
		return math.Inf(1)
	default:
		return 0
	}
}

// enoughCollections is how many must fall in the window for a floor to be what survives them.
const enoughCollections = 2

// view reads the tracks on the clock of one run.
type view struct {
	*Watcher
	startS, lengthS float64
	window          leak.Window
}

// of returns the points of a track that lie in the run.
func (v view) of(t *track) []reports.Point {
	points := []reports.Point{}
	for _, p := range t.points {
		p.AtS -= v.startS
		if p.AtS >= 0 && p.AtS <= v.lengthS {
			points = append(points, p)
		}
	}
	return points
}

// points returns those of the best track of a role.
func (v view) points(role string) []reports.Point {
	if tracks := v.inRole(role); len(tracks) > 0 {
		return v.of(tracks[0])
	}
	return nil
}

// wasCollected reports whether a figure that only a collection changes did so often enough in the window.
func (v view) wasCollected(points []reports.Point) bool {
	points = slices.DeleteFunc(points, func(p reports.Point) bool { return p.AtS < v.window.FromS || p.AtS >= v.window.ToS })
	values := slices.CompactFunc(points, func(a, b reports.Point) bool { return a.Value == b.Value })
	return len(values) > enoughCollections
}

// best returns the track to judge a role by. A figure that no collection has renewed says nothing.
func (v view) best(role string) *track {
	tracks := v.inRole(role)
	i := slices.IndexFunc(tracks, func(t *track) bool { return !t.afterGC || v.wasCollected(v.of(t)) })
	return tracks[max(0, i)]
}

// mayBeFilling reports whether a track's growth could be garbage that the runtime has not yet had to collect.
func (v view) mayBeFilling(t *track, growth leak.Result) bool {
	switch {
	case !t.garbage, t.isNamed && t.role == heap: // the user knows best what survives
		return false
	case v.pid > 0: // a process id shows no collections
		room := v.atLevelStart(v.points(headroom))
		return room > 0 && growth.To.Value <= v.atLevelStart(v.of(t))+room
	case v.runtime == jvm && t.role == memory && len(v.inRole(committed)) > 0:
		// A JVM touches its heap bit by bit, and gives none of it back.
		return growth.To.Value-growth.From.Value <= v.inRole(committed)[0].last.Value
	case v.runtime == node, v.runtime == dotnet:
		return !v.wasCollected(v.points(collections))
	default:
		return v.runtime == jvm
	}
}

// atLevelStart returns the first value under the level load, or 0.
func (v view) atLevelStart(points []reports.Point) float64 {
	for _, p := range points {
		if p.AtS >= v.window.LevelFromS {
			return p.Value
		}
	}
	return 0
}

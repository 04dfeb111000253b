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

// slack returns how much a track can grow with no leak, because the runtime has not yet had to collect.
func (v view) slack(t *track) float64 {
	uncollected := !v.wasCollected(v.points(collections))
	switch {
	case !t.garbage, t.isNamed && t.role == heap: // the user knows best what survives
		return 0
	case v.runtime == jvm && t.role == memory && len(v.inRole(committed)) > 0:
		return v.inRole(committed)[0].last.Value // a JVM touches its heap bit by bit, and gives none of it back
	case v.runtime == jvm,
		v.runtime == node && t.role == heap && uncollected,
		v.runtime == dotnet && uncollected && len(v.inRole(collections)) > 0:
		return math.Inf(1)
	default:
		return 0
	}
}

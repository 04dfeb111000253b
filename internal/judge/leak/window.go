package leak

import (
	"math"
	"slices"
	"time"

	"github.com/arena/arena/reports"
)

// Shortest is the length of the shortest run that can show a leak.
const Shortest = time.Minute

const (
	shortestS = float64(Shortest/time.Second) - 5 // of level load: a run's ends are not level
	warmUp    = 0.2                               // the share of it that is not judged

	levelQuarters = 0.05 // how far the bots of a level load's quarters may differ
	levelStart    = 0.1  // how far its first moment may lie under its mean
	levelEnd      = 0.02 // how far its last moment may lie from its last quarter's median
)

// Window is the part of a run that is judged.
type Window struct {
	FromS, ToS float64
	LevelFromS float64 // when the level load began, and with it the warm-up
	botGrowth  float64 // over the window, as a share
}

func (w Window) lengthS() float64 { return w.ToS - w.FromS }

// WindowOf returns the longest level load of a run, less its warm-up. More players
// need more of everything, and fewer would hide a leak. It reports false if that is too short.
func WindowOf(timeline []reports.Interval) (Window, bool) {
	var longest Window
	for from := range timeline {
		for to := len(timeline); to >= from+quarters; to-- {
			last := timeline[to-1]
			w := Window{FromS: timeline[from].StartS, ToS: last.StartS + last.LengthS}
			if w.lengthS() <= longest.lengthS() {
				break
			}
			growth, level := botGrowth(timeline[from:to])
			if level {
				longest, longest.botGrowth = w, growth
			}
		}
	}
	if longest.lengthS() < shortestS {
		return Window{}, false
	}
	longest.LevelFromS = longest.FromS
	longest.FromS += warmUp * longest.lengthS()
	return longest, true
}

// botGrowth returns the share by which the bots grow, and whether that is still a level load.
func botGrowth(intervals []reports.Interval) (growth float64, level bool) {
	bots := make([]float64, len(intervals))
	for i, interval := range intervals {
		bots[i] = interval.Bots
	}
	var means [quarters]float64
	var quarter []float64
	for q := range means {
		quarter = bots[q*len(bots)/quarters : (q+1)*len(bots)/quarters]
		means[q] = sum(quarter) / float64(len(quarter))
	}
	mean := sum(means[:]) / quarters
	if mean == 0 || slices.Max(means[:])-slices.Min(means[:]) > levelQuarters*mean || bots[0] < (1-levelStart)*mean {
		return 0, false
	}
	// The first seconds of a ramp would pass for growth that starts late, or hide it.
	last := bots[len(bots)-1]
	slices.Sort(quarter)
	if math.Abs(last-quarter[len(quarter)/2]) > levelEnd*mean {
		return 0, false
	}
	return max(0, max(last, means[quarters-1])/means[0]-1), true
}

// isCovered reports whether each quarter of the window has enough of the points, which all lie in it.
func (w Window) isCovered(points []reports.Point) bool {
	const fewest = 2
	var counts [quarters]int
	for _, p := range points {
		counts[min(quarters-1, int(quarters*(p.AtS-w.FromS)/w.lengthS()))]++
	}
	return slices.Min(counts[:]) >= fewest
}

// Package leak decides whether a server's memory, or anything else that it can run out of, leaks.
//
// It looks at the floor of a curve: the low level of each part of the run. Garbage and passing
// players come on top of the floor, and only what the server keeps lifts it. Long parts hide garbage
// best, and short parts show growth that starts late, so the curve is judged at several resolutions.
package leak

import (
	"slices"

	"github.com/arena/arena/reports"
)

const (
	quarters  = 4
	mostParts = 64

	leastShare = 0.02 // of the starting value: the smallest growth that counts

	// Go collects garbage at least every two minutes, and by default once the
	// heap has doubled. A rise that is shorter and smaller may be one such cycle.
	longestCycleS = 240
	largestCycle  = 2
)

// Rule says what counts as growth of one resource.
type Rule struct {
	Least   float64 // the smallest growth that counts
	Garbage bool    // the value also rises between two garbage collections
}

// Outcome is what a curve shows. Later ones weigh more.
type Outcome int

// The outcomes.
const (
	Level        Outcome = iota // too little growth, one step, or growth that has levelled off
	TwoSteps                    // which may be chance, or the start of a staircase
	MaybeGarbage                // growth that one garbage collection could take back
	Leak
	Missing // a quarter of the window has too few points
)

// Result is an outcome and the growth of the floor that it rests on.
type Result struct {
	Outcome  Outcome
	From, To reports.Point
}

// PerHour is the rate of the growth.
func (r Result) PerHour() float64 {
	if r.To.AtS <= r.From.AtS {
		return 0
	}
	return (r.To.Value - r.From.Value) / (r.To.AtS - r.From.AtS) * 3600
}

// Judge looks for a leak in those points, given in order of time, that lie in the window.
func (r Rule) Judge(points []reports.Point, w Window) Result {
	points = slices.DeleteFunc(slices.Clone(points), func(p reports.Point) bool { return p.AtS < w.FromS || p.AtS >= w.ToS })
	if !w.isCovered(points) {
		return Result{Outcome: Missing}
	}
	coarsest := floorOf(points, quarters)
	result := Result{Outcome: Level, From: coarsest[0], To: coarsest[quarters-1]}
	start := coarsest[0].Value
	finest := floorOf(points, mostParts)
	m := margins{least: max(r.Least, leastShare*start) + w.botGrowth*start, noise: finest.noise()}
	if finest.hasStopped(m.least) {
		return result
	}
	for parts := quarters; parts <= mostParts; parts *= 2 {
		f := floorOf(points, parts)
		outcome := f.outcome(m)
		from, to := f.lastLow(), f[len(f)-1]
		if outcome == Leak && r.Garbage && w.lengthS() < longestCycleS && to.Value < largestCycle*start {
			outcome = MaybeGarbage
		}
		// Of two views of a leak, the finer says better when it began, unless garbage shows in it.
		if outcome > result.Outcome || (outcome == Leak && f.largestFall() == 0) {
			result = Result{Outcome: outcome, From: from, To: to}
		}
	}
	return result
}

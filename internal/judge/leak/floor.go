package leak

import (
	"math"
	"slices"

	"github.com/arena/arena/reports"
)

// floor holds the low level of each part of a curve, at the time when that part begins.
type floor []reports.Point

func floorOf(points []reports.Point, parts int) floor {
	f := make(floor, min(parts, len(points)))
	for i := range f {
		part := points[i*len(points)/len(f) : (i+1)*len(points)/len(f)]
		values := make([]float64, len(part))
		for j, p := range part {
			values[j] = p.Value
		}
		slices.Sort(values)
		// The 10th percentile, but not the lowest: a scrape may have caught the bots leaving.
		rank := min(max(1, len(values)/10), len(values)-1)
		f[i] = reports.Point{AtS: part[0].AtS, Value: values[rank]}
	}
	return f
}

// margins says how much growth counts, and how far garbage alone can move a floor.
type margins struct{ least, noise float64 }

// noise is a part of the garbage that comes and goes in both halves of a fine floor. One spike is none.
func (f floor) noise() float64 {
	half := len(f) / 2
	return min(f[:half].largestFall(), f[half:].largestFall()) / 3
}

// outcome judges the floor at its own resolution.
func (f floor) outcome(m margins) Outcome {
	rises := f.lastingRises()
	// A warm-up's largest rises come first. They are no steps, and cutting them would hide that it fades.
	if third := len(rises) / 3; sum(rises[:third]) >= sum(rises[third:2*third]) && isFading(rises, m) {
		return Level
	}
	// Garbage that came just before a step looks like a slope that leads up to it, and the cut steps add two more such rises.
	enough := m.least + m.noise + 3*f.largestFall()
	keepsGrowing := func(rises []float64) bool { return sum(rises) >= enough && !isFading(rises, m) }
	switch {
	case keepsGrowing(withoutSteps(rises, 2)):
		return Leak
	case keepsGrowing(withoutSteps(rises, 1)):
		return TwoSteps
	default:
		return Level
	}
}

// largestFall measures the garbage that parts of this length do not hide.
func (f floor) largestFall() (fall float64) {
	var peak float64
	for _, p := range f {
		peak = max(peak, p.Value)
		fall = max(fall, peak-p.Value)
	}
	return fall
}

// lastingRises returns the growth from each part to the next that was never taken back.
// What the floor has lost once it may lose again, so that much of its last level does not count.
func (f floor) lastingRises() []float64 {
	rises := make([]float64, len(f)-1)
	kept := f[len(f)-1].Value - f.largestFall()
	for i, p := range slices.Backward(f[:len(rises)]) {
		rises[i] = max(0, kept-p.Value)
		kept -= rises[i]
	}
	return rises
}

// withoutSteps cuts the n largest rises down to the next largest.
func withoutSteps(rises []float64, n int) []float64 {
	limit := slices.Sorted(slices.Values(rises))[len(rises)-1-n]
	cut := make([]float64, len(rises))
	for i, rise := range rises {
		cut[i] = min(rise, limit)
	}
	return cut
}

// isFading reports whether growth has slowed to under half of its mean rate in the last third,
// and is by then either too slow to count or still halving.
func isFading(rises []float64, m margins) bool {
	n := len(rises)
	third := n / 3
	last, previous := sum(rises[n-third:]), sum(rises[n-2*third:n-third])
	thirds := float64(n) / float64(third)
	return last*thirds < sum(rises)/2 && ((last-m.noise)*thirds < m.least || last <= previous/2)
}

// hasStopped reports whether the floor ends in a plateau that is too long for a pause in its growth.
func (f floor) hasStopped(least float64) bool {
	lengths := f.plateaus(least / 10)
	if len(lengths) == 1 {
		return true
	}
	last, growth := lengths[0], 0
	for _, pause := range lengths[1 : len(lengths)-1] {
		if last <= 2*pause {
			return false
		}
		growth += pause
	}
	return last > min(growth, len(f)/6)
}

// plateaus cuts the floor into stretches that stay within the tolerance, and returns their lengths, the last first.
func (f floor) plateaus(tolerance float64) (lengths []int) {
	level := math.Inf(1)
	for _, p := range slices.Backward(f) {
		if math.Abs(p.Value-level) > tolerance {
			level = p.Value
			lengths = append(lengths, 0)
		}
		lengths[len(lengths)-1]++
	}
	return lengths
}

// lastLow returns the point at which the floor's growth begins.
func (f floor) lastLow() reports.Point {
	const stillLow = 0.01 // of the whole growth
	limit := f[0].Value + stillLow*(f[len(f)-1].Value-f[0].Value)
	for _, p := range slices.Backward(f) {
		if p.Value <= limit {
			return p
		}
	}
	return f[0]
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

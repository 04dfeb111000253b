package watch

import (
	"slices"
	"time"

	"github.com/arena/arena/reports"
)

// Shortest is the length of the shortest run that can show a leak.
const Shortest = time.Minute

const (
	quarters = 4

	shortestS = float64(Shortest/time.Second) - 5 // of level load: a run's ends are not level
	warmUp    = 0.2                               // the share of it that is not judged

	levelQuarters = 0.05 // how far the bots of a level load's quarters may differ
	levelEnds     = 0.1  // and how far its first and last moment may lie from its mean

	leastShare = 0.02 // of the starting value: the smallest growth that counts
	leastStep  = 0.15 // of the whole growth, between any two quarters
)

// stretch is a part of a run.
type stretch struct {
	fromS, toS float64
	botGrowth  float64 // from its first quarter to its last, as a share
}

func (s stretch) lengthS() float64 { return s.toS - s.fromS }

// levelLoad returns the longest stretch over which the number of bots neither
// rises nor falls. More players need more of everything, and fewer would hide a leak.
func levelLoad(timeline []reports.Interval) (longest stretch) {
	for from := range timeline {
		for to := len(timeline); to >= from+quarters; to-- {
			part := timeline[from:to]
			first, last := part[0], part[len(part)-1]
			s := stretch{fromS: first.StartS, toS: last.StartS + last.LengthS}
			if s.lengthS() <= longest.lengthS() {
				break
			}
			var bots [quarters]float64
			for q := range bots {
				bots[q] = meanBots(part[q*len(part)/quarters : (q+1)*len(part)/quarters])
			}
			mean := meanBots(part)
			level := mean > 0 && slices.Max(bots[:])-slices.Min(bots[:]) <= levelQuarters*mean
			if level && min(first.Bots, last.Bots) >= (1-levelEnds)*mean {
				s.botGrowth = max(0, bots[quarters-1]/bots[0]-1)
				longest = s
			}
		}
	}
	return longest
}

func meanBots(intervals []reports.Interval) (mean float64) {
	for _, interval := range intervals {
		mean += interval.Bots / float64(len(intervals))
	}
	return mean
}

// floors holds the low level of a gauge in each quarter of a stretch. Garbage
// and passing players come on top of that level; only a leak lifts it.
type floors [quarters]float64

// floorsOf reports false if a quarter has too few points.
func floorsOf(points []reports.Point, s stretch) (f floors, known bool) {
	const fewest = 2
	var values [quarters][]float64
	for _, p := range points {
		if p.AtS >= s.fromS && p.AtS < s.toS {
			q := min(quarters-1, int(quarters*(p.AtS-s.fromS)/s.lengthS()))
			values[q] = append(values[q], p.Value)
		}
	}
	for q, v := range values {
		if len(v) < fewest {
			return f, false
		}
		// Not quite the lowest: a scrape may have caught the bots leaving.
		slices.Sort(v)
		f[q] = v[max(1, len(v)/10)]
	}
	return f, true
}

func (f floors) growth() float64 { return f[quarters-1] - f[0] }

func (f floors) perHour(s stretch) float64 {
	return f.growth() / (s.lengthS() * (quarters - 1) / quarters) * 3600
}

// steady reports whether the level rose by enough, and in every quarter: a
// cache that fills, or a pool that grows once, does not.
func (f floors) steady(least float64, s stretch) bool {
	for q := 1; q < quarters; q++ {
		if f[q]-f[q-1] < leastStep*f.growth() {
			return false
		}
	}
	return f.growth() >= max(least, leastShare*f[0])+s.botGrowth*f[0]
}

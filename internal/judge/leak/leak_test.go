package leak

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/arena/arena/reports"
)

// curve gives megabytes for each share of a run, from 0 to 1.
type curve func(x float64) float64

type random struct{ *rand.Rand }

func (r random) in(low, high float64) float64 { return low + (high-low)*r.Float64() }

func step(at, height, width float64) curve {
	return func(x float64) float64 { return height * min(1, max(0, (x-at)/width)) }
}

func plus(a, b curve) curve { return func(x float64) float64 { return a(x) + b(x) } }

func linear(r random) curve { return step(0, r.in(30, 2000), 1) }

func late(r random) curve { return step(r.in(0.3, 0.85), r.in(400, 4000), 1) }

func oneStep(r random) curve { return step(r.in(0, 1), r.in(10, 500), r.in(0.0001, 0.01)) }

func saturating(r random) curve {
	height, scale := r.in(10, 500), r.in(0.02, 0.2)
	return func(x float64) float64 { return height * (1 - math.Exp(-x/scale)) }
}

func sawtooth(r random, longest float64) curve {
	height, period, phase := r.in(5, 100), r.in(0.05, longest), r.Float64()
	return func(x float64) float64 { return height * math.Mod(x/period+phase, 1) }
}

func noise(r random, height float64) curve {
	return func(float64) float64 { return r.in(0, height) }
}

var leaks = map[string]func(random) curve{
	"linear": linear,
	"late":   late,
	"exponential": func(r random) curve {
		doublings := r.in(1, 10)
		return func(x float64) float64 { return 30 * math.Exp2(doublings*x) }
	},
	"stairs": func(r random) curve {
		height, period, phase := r.in(5, 100), r.in(0.02, 0.22), r.Float64()
		return func(x float64) float64 { return height * math.Floor(x/period+phase) }
	},
	"after a warm-up": func(r random) curve { return plus(step(0, r.in(100, 1000), r.in(0.1, 0.4)), step(0, r.in(60, 200), 1)) },
	"with a step":     func(r random) curve { return plus(linear(r), oneStep(r)) },
	"with a spike": func(r random) curve {
		at := r.in(0.2, 0.9)
		return plus(linear(r), plus(step(at, 3000, 0.001), step(at+0.02, -3000, 0.001)))
	},
	"under garbage":      func(r random) curve { return plus(step(0, r.in(100, 2000), 1), sawtooth(r, 0.15)) },
	"under noise":        func(r random) curve { return plus(step(0, r.in(80, 2000), 1), noise(r, 20)) },
	"late under garbage": func(r random) curve { return plus(step(r.in(0.3, 0.7), r.in(1500, 4000), 1), sawtooth(r, 0.15)) },
	"late under noise":   func(r random) curve { return plus(late(r), noise(r, 5)) },
}

var healthy = map[string]func(random) curve{
	"one step":     oneStep,
	"saturating":   saturating,
	"too little":   func(r random) curve { return step(r.in(0, 0.9), r.in(0, 7.9), 1) },
	"a full cache": func(r random) curve { return step(0, r.in(10, 1000), r.in(0.1, 0.8)) },
	"a slow step":  func(r random) curve { return step(r.in(0.2, 0.7), r.in(10, 1000), r.in(0.01, 0.1)) },
	"shrinking":    func(r random) curve { return step(0, -r.in(0, 90), 1) },
	"sawtooth":     func(r random) curve { return sawtooth(r, 0.35) },
	"noise":        func(r random) curve { return noise(r, r.in(1, 20)) },
	"waves": func(r random) curve {
		height, period := r.in(5, 50), r.in(0.05, 0.4)
		return func(x float64) float64 { return height * math.Sin(2*math.Pi*x/period) }
	},
	"a step and a drift":       func(r random) curve { return plus(oneStep(r), step(0, r.in(0, 6), 1)) },
	"a step under garbage":     func(r random) curve { return plus(oneStep(r), sawtooth(r, 0.2)) },
	"a step under noise":       func(r random) curve { return plus(oneStep(r), noise(r, 5)) },
	"saturating under garbage": func(r random) curve { return plus(step(0, r.in(10, 500), r.in(0.1, 0.5)), sawtooth(r, 0.2)) },
}

func judged(c curve, lengthS float64, rule Rule) Result {
	var points []reports.Point
	for s := 0.0; s < lengthS; s += max(2, lengthS/200) {
		points = append(points, reports.Point{AtS: s, Value: 100 + c(s/lengthS)})
	}
	return rule.Judge(points, Window{FromS: warmUp * lengthS, ToS: lengthS})
}

func TestFamiliesOfCurves(t *testing.T) {
	const seeds = 200
	for wantLeak, families := range map[bool]map[string]func(random) curve{true: leaks, false: healthy} {
		for name, family := range families {
			for _, lengthS := range []float64{120, 600, 7200} {
				var wrong []uint64
				for seed := range uint64(seeds) {
					result := judged(family(random{rand.New(rand.NewPCG(seed, 1))}), lengthS, Rule{Least: 8})
					if (result.Outcome == Leak) != wantLeak {
						wrong = append(wrong, seed)
					}
				}
				// A step or a warm-up, and then a last part without a collection, can look just like a leak.
				if len(wrong) > 1 || (len(wrong) == 1 && (wantLeak || !strings.HasSuffix(name, "under garbage"))) {
					t.Errorf("%s over %vs: leak is not %v for the seeds %v", name, lengthS, wantLeak, wrong)
				}
			}
		}
	}
}

func TestOutcomesAndRates(t *testing.T) {
	for name, c := range map[string]struct {
		curve   curve
		lengthS float64
		want    Outcome
		perHour float64
	}{
		"linear":                   {step(0, 60, 1), 600, Leak, 360},
		"late, at its own rate":    {step(0.7, 600, 1), 600, Leak, 3600},
		"doubling in ten seconds":  {func(x float64) float64 { return 30*math.Exp2(6.5*x) - 100 }, 65, Leak, 0},
		"late in a minute":         {step(0.8, 2000, 1), 65, Leak, 0},
		"a short rise":             {step(0, 60, 1), 120, MaybeGarbage, 1800},
		"two steps":                {plus(step(0.4, 50, 0.001), step(0.9, 50, 0.001)), 600, TwoSteps, 0},
		"arena's own server":       {plus(step(0.1, 7.9, 0.3), plus(step(0.4, 0.8, 0.6), step(-1, -72, 1))), 600, Level, 0},
		"too few points to divide": {step(0, 60, 1), 10, Missing, 0},
	} {
		got := judged(c.curve, c.lengthS, Rule{Least: 8, Garbage: true})
		if got.Outcome != c.want || (c.perHour > 0 && math.Abs(got.PerHour()/c.perHour-1) > 0.2) {
			t.Errorf("%s: got %+v, at %v an hour", name, got, got.PerHour())
		}
	}
}

func TestWindowEndsBeforeTheNextRamp(t *testing.T) {
	for _, change := range []float64{-100, 100} {
		var timeline []reports.Interval
		for s := 0.0; s < 120; s++ {
			timeline = append(timeline, reports.Interval{StartS: s, LengthS: 1, Bots: 100 + step(100, change, 20)(s)})
		}
		if w, ok := WindowOf(timeline); !ok || w.ToS != 101 {
			t.Errorf("a change of %v bots from 100s on: got %+v", change, w)
		}
	}
}

package reports

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/arena/arena/internal/text/display"
)

// Thresholds says how much worse a figure must get to be a regression. It must
// pass both: a percentage alone is an alarm whenever 0.1ms becomes 0.2ms.
type Thresholds struct {
	Percent  float64
	Absolute time.Duration
}

const (
	// A percentile with fewer samples than this beyond it moves with a single
	// hiccup, so it is allowed a multiple of each threshold.
	fewestBeyond = 5
	thinRelative = 2
	thinAbsolute = 5
)

var percentiles = []struct {
	name   string
	beyond float64 // the share of the samples
	of     func(Metric) float64
}{
	{"p50", 0.5, func(m Metric) float64 { return m.P50Ms }},
	{"p90", 0.1, func(m Metric) float64 { return m.P90Ms }},
	{"p99", 0.01, func(m Metric) float64 { return m.P99Ms }},
}

func (c *Comparison) compareTimes() {
	names := slices.Concat(c.before.metricNames(), c.after.metricNames())
	slices.SortFunc(names, byWeight)
	oldMetrics, newMetrics := c.before.atServersPace().Metrics, c.after.atServersPace().Metrics
	for _, name := range slices.Compact(names) {
		before, after := oldMetrics[name], newMetrics[name]
		switch {
		case before.Count == 0 && after.Count == 0:
		case name == "generator_lag", before.Count > 0 && after.Count > 0 && c.includesNetwork(name): // says nothing about the server
			c.show(name+".p99", before.P99Ms, after.P99Ms, display.Ms)
		case before.Count == 0:
			c.add(name+".p99", "no samples", display.Ms(after.P99Ms))
		case after.Count == 0 && name == "wait": // nobody had to
			c.add(name+".p99", display.Ms(before.P99Ms), "no samples")
		case after.Count == 0:
			c.add(name+".p99", display.Ms(before.P99Ms), "no samples").worsen("must have samples", name+" has no samples any more.")
		default:
			for _, p := range percentiles {
				c.judge(name+"."+p.name, p.of(before), p.of(after), c.allowedMs(name, p.of(before), p.beyond), display.Ms)
			}
			c.show(name+".max", before.MaxMs, after.MaxMs, display.Ms) // one sample is no trend
		}
	}
}

// includesNetwork reports whether a measure is known only with a simulated network in it, and so moves with every lost packet.
func (c *Comparison) includesNetwork(name string) bool {
	isSimulated := c.before.simulatesNetwork() || c.after.simulatesNetwork()
	return isSimulated && !slices.Contains([]string{"arrival", "input_ack", "tick", "generator_lag"}, name)
}

// allowedMs is how much a percentile of a measure may rise from beforeMs.
func (c *Comparison) allowedMs(name string, beforeMs, beyond float64) float64 {
	relative, absolute := beforeMs*c.thresholds.Percent/100, display.Milliseconds(c.thresholds.Absolute)
	if min(c.before.independentSamples(name), c.after.independentSamples(name))*beyond < fewestBeyond {
		relative, absolute = thinRelative*relative, thinAbsolute*absolute
	}
	return max(relative, absolute, c.before.phaseNoiseMs(name), c.after.phaseNoiseMs(name))
}

// independentSamples counts a moment once: one hiccup reaches every bot.
func (r *Report) independentSamples(name string) float64 {
	count := float64(r.Metrics[name].Count)
	return min(count, cmp.Or(r.Run.DurationS*r.Run.StateRate, count))
}

// phaseNoiseMs is how much a wait for the next tick differs between two runs,
// only by where in the period each bot happens to fall. For the median of n
// bots, 2/√n periods is about three standard deviations. Bots join together, so there n is 1.
func (r *Report) phaseNoiseMs(name string) float64 {
	if r.Run.StateRate <= 0 {
		return 0
	}
	period := 1000 / r.Run.StateRate
	switch name {
	case "join", "wait":
		return period
	case "input_ack":
		return period * min(1, 2/math.Sqrt(float64(max(1, r.Bots.Joined))))
	default:
		return 0
	}
}

func (c *Comparison) compareRates() {
	for _, name := range []string{"tick_rate", "state_rate"} {
		before, after := c.before.Rates[name].Worst, c.after.Rates[name].Worst
		if before <= 0 {
			continue
		}
		// The absolute threshold applies to the period.
		slower := 1 / (1/before + c.thresholds.Absolute.Seconds())
		c.judge(name, before, after, -max(before*c.thresholds.Percent/100, before-slower), display.PerSecond)
	}
}

func (c *Comparison) compareCapacity() {
	before, after := c.before.Capacity, c.after.Capacity
	old, now := float64(before.Bots), float64(after.Bots)
	var row *comparedRow
	if after.isLowerBound() || before.isLowerBound() && now >= old { // either server may have held as many as the other
		row = c.show("capacity", old, now, display.Number)
	} else {
		row = c.judge("capacity", old, now, -max(1, old*c.thresholds.Percent/100), display.Number)
	}
	if before.isLowerBound() {
		row.old = "at least " + row.old
	}
	if after.isLowerBound() {
		row.new = "at least " + row.new
	}
	if before.CoresPerBot > 0 && after.CoresPerBot > 0 {
		c.show("CPU for each bot", before.CoresPerBot, after.CoresPerBot, percent)
	}
	if before.BytesPerBot > 0 && after.BytesPerBot > 0 {
		c.show("memory for each bot", before.BytesPerBot, after.BytesPerBot, display.Bytes)
	}
}

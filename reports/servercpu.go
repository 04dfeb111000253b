package reports

import (
	"fmt"
	"math"
	"slices"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/page"
)

// serverCPU returns the watched server's mean CPU use, in percent of one core. An older report has only points, whose median stands in.
func (r *Report) serverCPU() (percent float64, known bool) {
	const fewestPoints = 3
	switch {
	case r.Watch == nil:
		return 0, false
	case r.Watch.ServerCPU != nil:
		return *r.Watch.ServerCPU, true
	case len(r.Watch.CPU) < fewestPoints:
		return 0, false
	}
	cores := each(r.Watch.CPU, func(p Point) float64 { return p.Value })
	slices.Sort(cores)
	return 100 * cores[len(cores)/2], true
}

func wordCPU(percent float64) string { return fmt.Sprintf("%g%%", math.Round(10*percent)/10) }

// addServerCPU gives server_cpu a row among the checks even if it has no limit.
func (r *Report) addServerCPU(checks *page.Table) {
	if r.Watch != nil && r.Watch.ServerCPU != nil && len(r.checksOn(measure.ServerCPU)) == 0 && !r.isOff(measure.ServerCPU) {
		checks.Add(page.Plain, measure.ServerCPU, "none", wordCPU(*r.Watch.ServerCPU)+" of a core", none)
	}
}

// compareServerCPU judges the server's CPU use if the loads were the same. It rises long before a tick is late.
func (c *Comparison) compareServerCPU() {
	const leastPoints = 5
	before, wasKnown := c.before.serverCPU()
	after, known := c.after.serverCPU()
	switch {
	case !known:
	case !wasKnown:
		c.add(measure.ServerCPU, "not measured", wordCPU(after))
	case len(c.loadCaveats()) > 0 || c.after.isOff(measure.ServerCPU):
		c.show(measure.ServerCPU, before, after, wordCPU)
	default:
		allowed := max(leastPoints, before*c.thresholds.Percent/100)
		c.judge(measure.ServerCPU, before, after, allowed, wordCPU).rule = "may rise to " + wordCPU(before+allowed) // "by 5%" would be ambiguous
	}
}

package capacity

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

const (
	fewestLoads = 3 // any two lie on a line
	// A cost is given to two digits if it is known to within the first share, and to one within the second.
	closeError = 0.1
	roughError = 0.3
	// The line is drawn further, to a whole core, only from this share of one. From less, a slight curve would put it far off.
	leastOfCore = 0.4
)

// resource is something of the server's that each player takes some of.
type resource struct {
	name   string
	of     func(reports.Step) float64 // 0 if it is not known
	word   func(float64) string
	noise  float64 // how much it differs between two runs of an idle server
	isKept bool    // after the players have left, so only a step that was the largest so far shows it
}

var (
	cpu = resource{
		name: "CPU", noise: 0.01, of: func(s reports.Step) float64 { return s.Cores },
		word: func(cores float64) string { return display.Number(100*cores) + "% of a core" },
	}
	memory = resource{name: "memory", noise: 4e6, isKept: true, of: func(s reports.Step) float64 { return s.Bytes }, word: display.Bytes}
)

// cost is what each further player takes of a resource.
type cost struct {
	perPlayer float64 // rounded to the digits that it deserves; 0 if the steps cannot show it
	isClose   bool    // the steps lie so well on a line that it may be drawn further
	whyNot    string  // why a watched server has no perPlayer
}

// cost fits a line to the steps that passed.
func (r resource) cost(steps []reports.Step) cost {
	var loads, used []float64
	most := 0
	for _, step := range steps {
		if step.Verdict == reports.Pass && r.of(step) > 0 && (step.Bots > most || !r.isKept) {
			loads, used = append(loads, float64(step.Played)), append(used, r.of(step))
		}
		most = max(most, step.Bots)
	}
	if len(loads) == 0 {
		return cost{}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(loads)))) < fewestLoads {
		return cost{whyNot: fmt.Sprintf("Too few steps passed to tell a player's cost in %s: that takes three loads. Lower --start.", r.name)}
	}
	slope, standardError := fitLine(loads, used)
	span := slices.Max(loads) - slices.Min(loads)
	switch margin := max(2*standardError, r.noise/span); {
	case margin <= closeError*slope:
		return cost{perPlayer: toDigits(slope, 2), isClose: true}
	case margin <= roughError*slope:
		return cost{perPlayer: toDigits(slope, 1)}
	case r.noise > roughError*(slices.Max(used)-slices.Min(used)), r.noise/span >= 2*standardError:
		return cost{whyNot: fmt.Sprintf("Too little load to tell a player's cost in %s: between %.0f and %.0f players, it varied by only %s.",
			r.name, slices.Min(loads), slices.Max(loads), r.word(slices.Max(used)-slices.Min(used)))}
	default:
		return cost{whyNot: fmt.Sprintf("The server's %s does not grow evenly with the players, so no single cost fits. See the steps.", r.name)}
	}
}

// fitLine returns the slope of the least-squares line through three or more points, and its standard error.
func fitLine(xs, ys []float64) (slope, standardError float64) {
	n := float64(len(xs))
	var meanX, meanY, xx, xy, yy float64
	for i := range xs {
		meanX, meanY = meanX+xs[i]/n, meanY+ys[i]/n
	}
	for i := range xs {
		x, y := xs[i]-meanX, ys[i]-meanY
		xx, xy, yy = xx+x*x, xy+x*y, yy+y*y
	}
	slope = xy / xx
	return slope, math.Sqrt(max(0, yy-slope*xy) / (n - 2) / xx)
}

func toDigits(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return rounded
}

// addCosts says what a player costs a watched server, or why the steps cannot show that.
func addCosts(report *reports.Report) {
	c := report.Capacity
	inCPU, inMemory := cpu.cost(c.Steps), memory.cost(c.Steps)
	c.CoresPerBot, c.BytesPerBot = inCPU.perPlayer, inMemory.perPlayer
	isBusy := func(s reports.Step) bool { return s.Verdict == reports.Pass && s.Cores >= leastOfCore }
	if inCPU.isClose && slices.ContainsFunc(c.Steps, isBusy) {
		c.BotsPerCore = toDigits(1/inCPU.perPlayer, 2)
	}
	if why := cmp.Or(inCPU.whyNot, inMemory.whyNot); why != "" && report.Verdict == reports.Pass {
		report.Notes = append(slices.Clone(report.Notes), why)
	}
}

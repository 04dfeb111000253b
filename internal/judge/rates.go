package judge

import (
	"fmt"
	"math"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/text/display"
)

// worstSide returns the worst finding on the sides of a rate that an operator limits.
func worstSide(found *cell.Findings, rate int, op require.Operator) cell.Finding {
	slow, fast := found[cell.Slow(rate)], found[cell.Fast(rate)]
	if op.IsCeiling() || !op.IsFloor() && fast.IsWorseThan(slow) {
		return fast
	}
	return slow
}

// rate checks tick_rate or state_rate, by cell.Ticks or cell.States.
func (e evidence) rate(r require.Requirement, rate int) outcome {
	whole := worstSide(&e.Whole, rate, r.Op)
	if whole.Grade == 0 || rate == cell.Ticks && e.WithTick == 0 || e.States == 0 {
		return e.noRate(r)
	}
	off := math.Abs(whole.Figure/r.Limit - 1)
	o := outcome{value: perSecond(whole.Figure), ok: !whole.Missed()}
	switch {
	case whole.Missed():
		// The jitter that a whole run would have evened out can miss an exact limit in a run that was cut short.
		o.certain, o.worst = whole.Grade == cell.Missed && (!e.cutShort || whole.Excess > 2 || whole.Allowed > 0), stretchOf(whole)
		o.finding = fmt.Sprintf("%s was too %s for %s: %s, and must be %s.",
			r.Measure, slowOrFast(whole, r), e.whoMissed(whole), o.value, r.LimitText())
	case whole.Grade == cell.TooShort && r.Op == require.Near && off > cell.WindowTolerance:
		return outcome{value: tooShort, notReported: true}
	case r.Op == require.Near && off > cell.WholeTolerance:
		gain, _ := roundingGain(e.target)
		o.limit = fmt.Sprintf("%.2f to %s", r.Limit-whole.Allowed, perSecond(r.Limit*gain+whole.Allowed))
	case r.Op != require.Near && !r.Holds(whole.Figure) && off > 1e-6:
		o.limit = fmt.Sprintf("%s ± %.2f", r.LimitText(), whole.Allowed)
	}
	if window := worstSide(&e.Windows, rate, r.Op); window.Missed() {
		length := display.Duration(cell.WindowLength)
		part := outcome{value: perSecond(window.Figure) + " for " + length, certain: window.Grade == cell.Missed, worst: stretchOf(window)}
		part.worst.Rate = new(window.Figure)
		part.finding = fmt.Sprintf("%s was too %s for %s: %s, and must stay within 10%% of %s/s.",
			r.Measure, slowOrFast(window, r), e.whoMissed(window), part.value, display.Number(r.Limit))
		o.worst = nil // the 5 s say best when it happened
		o.addPart(part)
	}
	o.tooFast = r.Op.IsCeiling() || !e.Whole[cell.Slow(rate)].Missed() && !e.Windows[cell.Slow(rate)].Missed()
	return o
}

const tooShort = "too short to tell"

// noRate is for a run without a rate. If states came, their rounds were over before a rate could start.
func (e evidence) noRate(r require.Requirement) outcome {
	if r.Op == require.Near && e.States > 0 {
		return outcome{value: tooShort, notReported: true}
	}
	return e.noSamples(r)
}

func slowOrFast(f cell.Finding, r require.Requirement) string {
	if f.Figure > r.Limit {
		return "fast"
	}
	return "slow"
}

// roundingNotes mentions a server that passes only because it may cut its period to whole milliseconds.
func (e evidence) roundingNotes() []string {
	gain, rate := roundingGain(e.target)
	ticks, states := e.Whole[cell.Fast(cell.Ticks)], e.Whole[cell.Fast(cell.States)]
	speed := max(ticks.Figure/e.target.TickRate, states.Figure/e.target.StateRate)
	if ticks.Missed() || states.Missed() || gain < 1.001 || math.Abs(speed-gain) > (gain-1)/2 {
		return nil
	}
	period := measure.Period(rate * gain)
	return []string{fmt.Sprintf("The server seems to cut its period to a whole %s, so it ticks at %s and not at %s/s. That is no fault.",
		display.Duration(period), perSecond(rate*gain), display.Number(rate))}
}

func perSecond(rate float64) string { return fmt.Sprintf("%.2f/s", rate) }

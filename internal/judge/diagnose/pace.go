package diagnose

import (
	"fmt"
	"math"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// pace explains what went wrong with the rates, the ticks or the acks.
func (e evidence) pace() string {
	rate := e.Rates[measure.TickRate].Mean
	slow := e.failed("tick_rate") && rate < e.Run.TickRate*(1-cell.WholeTolerance)
	// What a freeze does to the rates and the tail is no second fault. The median shows one.
	frozen := e.frozen()
	switch {
	case e.failed("tick.") && (!frozen || e.tick.P90Ms > e.periodMs/2):
		return e.longTicks()
	case measure.TooLate(e.Generator.LateInputs, e.Generator.Inputs):
		return "" // only the server's own figures can be trusted
	case e.slowPath():
		return fmt.Sprintf("A steady server behind a slow path: its states come %s apart%s, yet the median input waits %s for its ack. "+
			"The time goes outside the tick: in the network, a proxy, or a queue in the server.",
			display.Ms(e.arrival.P50Ms), e.shortTicks(), display.Ms(e.ack.P50Ms))
	case frozen && (e.mostlyOnTime() || e.silentToTheEnd() || e.mostlySilent()):
		return ""
	case e.inBursts(rate):
		return e.uneven(rate)
	case e.slump() != nil && e.keepsPaceAtTimes():
		return e.slowSpell(e.slump())
	case e.failed("input_ack.") && !e.failed("tick_rate", "state_rate", "arrival."):
		return e.lateAcks()
	case slow:
		return e.slowTicks(rate)
	case e.failed("tick_rate") && rate > e.Run.TickRate*(1+cell.WholeTolerance):
		return fmt.Sprintf("The server ticks faster than the target: %s, not %s. If that is its rate, say so with --tick-rate.",
			perSecond(rate), perSecond(e.Run.TickRate))
	case rate == 0:
		return ""
	case e.statesLagTicks():
		return fmt.Sprintf("The server keeps its tick rate, but not every tick's state arrives: %s, not %s. "+
			"If it sends less often by design, say so with --state-rate.%s",
			perSecond(e.Rates[measure.StateRate].Mean), perSecond(e.Run.StateRate), e.repeats())
	case e.failed("arrival.p"):
		return e.uneven(rate)
	default:
		return ""
	}
}

// inBursts reports whether most states come right behind another. Where a burst falls then moves the rates a little.
func (e evidence) inBursts(rate float64) bool {
	return e.failed("arrival.p") && e.arrival.P50Ms < e.gapMs/2 && math.Abs(rate/e.Run.TickRate-1) < cell.WindowTolerance
}

// statesLagTicks reports whether states fell short of their rate by more than the ticks can explain.
func (e evidence) statesLagTicks() bool {
	margin := cell.WholeTolerance
	if e.failed("tick_rate") {
		margin = cell.WindowTolerance / 2
	}
	ticks, states := e.Rates[measure.TickRate].Mean/e.Run.TickRate, e.Rates[measure.StateRate].Mean/e.Run.StateRate
	return e.failed("state_rate") && states < min(1, ticks)-margin
}

// slump returns the 5 s in which ticks, or else states, were slowest, if that failed a check.
func (e evidence) slump() *reports.Stretch {
	for _, check := range e.missed(measure.TickRate, measure.StateRate) {
		if check.Worst != nil && check.Worst.Rate != nil {
			return check.Worst
		}
	}
	return nil
}

// keepsPaceAtTimes reports whether ticks and states held their rates for a good part of the run.
func (e evidence) keepsPaceAtTimes() bool {
	const nearly = 1 - cell.WindowTolerance/2
	good := 0
	for _, interval := range e.Timeline {
		if interval.StateRate >= nearly*e.Run.StateRate && (interval.TickRate == 0 || interval.TickRate >= nearly*e.Run.TickRate) {
			good++
		}
	}
	return 5*good >= len(e.Timeline)
}

func (e evidence) slowSpell(worst *reports.Stretch) string {
	what, target := "states came", e.Run.StateRate
	if ticks := e.missed(measure.TickRate); len(ticks) > 0 && ticks[0].Worst == worst {
		what, target = "the server ticked", e.Run.TickRate
	}
	spell := fmt.Sprintf("A slow spell: %s %s at %s, not %s, while at other times it kept pace.",
		during(worst), what, perSecond(*worst.Rate), perSecond(target))
	switch {
	case e.tick.Count == 0:
		return spell
	case e.tick.MaxMs > e.periodMs:
		return spell + fmt.Sprintf(" Its longest tick took %s, at %s.", display.Ms(e.tick.MaxMs), display.MomentS(e.tick.MaxAtS))
	default:
		return spell + fmt.Sprintf(" No tick took over %s, so look for what else ran then.", display.Ms(e.tick.MaxMs))
	}
}

func (e evidence) lateAcks() string {
	return fmt.Sprintf("States come on time, but inputs wait: up to %s for an ack, from %s. "+
		"Look at how the server reads and queues its input.",
		display.Ms(e.ack.MaxMs), display.MomentS(e.ack.MaxAtS))
}

func (e evidence) mostlyOnTime() bool { return e.arrival.P50Ms < 1.03*e.gapMs }

// slowPath reports whether, for most of the run, the usual ack took longer than
// a long gap. Waiting for the next state cannot do that.
func (e evidence) slowPath() bool {
	lead := 0
	for _, interval := range e.Timeline {
		gaps, acks := interval.Metrics[measure.Arrival], interval.Metrics[measure.InputAck]
		if acks.P50Ms > max(gaps.P99Ms, e.gapMs) {
			lead++
		} else {
			lead--
		}
	}
	return lead > 0 && e.ack.P50Ms > e.gapMs && e.mostlyOnTime() && e.failed("input_ack.", "arrival.")
}

func (e evidence) longTicks() string {
	what := fmt.Sprintf("Ticks take too long: the server reports %s of work at the median and %s at p99, in a period of %s.",
		display.Ms(e.tick.P50Ms), display.Ms(e.tick.P99Ms), display.Ms(e.periodMs))
	if e.failed("tick_rate") {
		return what + " It ticked at " + perSecond(e.Rates[measure.TickRate].Mean) + "."
	}
	return what
}

// slowTicks explains a tick rate below the target.
func (e evidence) slowTicks(rate float64) string {
	seen := fmt.Sprintf("%s, not %s", perSecond(rate), perSecond(e.Run.TickRate))
	// If the missing ticks did happen and are stuck on their way, acks are as far behind.
	missingMs := (1 - rate/e.Run.TickRate) * e.Run.DurationS * 1000
	switch {
	case e.ack.MaxMs > missingMs/2 && e.ack.P50Ms > 2*e.arrival.P90Ms:
		return fmt.Sprintf("States fall behind on their way: ticks are seen at %s, while acks take up to %s. "+
			"That fits a path or a send queue that cannot carry them.", seen, display.Ms(e.ack.MaxMs))
	case e.tick.Count == 0:
		return fmt.Sprintf("The server ticks at %s. "+
			"It reports no tick time, so ticks that take too long and ticks that start late both fit.", seen)
	case e.tick.P99Ms > e.periodMs/2:
		return e.longTicks()
	default:
		return fmt.Sprintf("Ticks are short but start late: their work takes %s at p99, yet they come at %s. "+
			"That fits a loop that sleeps a whole period after its work, or a server that waits for a CPU, a lock or other rooms.",
			display.Ms(e.tick.P99Ms), seen)
	}
}

// uneven explains irregular states from a server that keeps its rate.
func (e evidence) uneven(rate float64) string {
	what := fmt.Sprintf("States come unevenly, %s apart at p99, though the server ticks at %s%s.",
		display.Ms(e.arrival.P99Ms), perSecond(rate), e.shortTicks())
	if e.tick.Count == 0 || e.tick.P99Ms > e.periodMs/2 {
		return what + " Long ticks, ticks that start late and a path with jitter all fit."
	}
	return what + " Either those short ticks start late and then catch up, or the path has jitter: a run on the server's own host tells which."
}

func (e evidence) shortTicks() string {
	if e.tick.Count == 0 {
		return ""
	}
	return " and a tick takes " + display.Ms(e.tick.P99Ms) + " at p99"
}

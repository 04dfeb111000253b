package diagnose

import (
	"fmt"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
)

// frozen reports whether the longest gap stands out from the rest.
func (e evidence) frozen() bool {
	failed := e.failed("arrival.max") || (e.arrival.MaxMs > 3*e.gapMs && e.failed("tick_rate", "state_rate"))
	// Behind a slow path, the wait for the first state is as long as any ack.
	firstStateIsLate := e.slowPath() && e.arrival.MaxMs < 2*e.ack.P50Ms
	// In a short run, the gaps of a long freeze are over a tenth of all.
	standsOut := e.arrival.MaxMs >= 3*e.arrival.P90Ms || (e.arrival.MaxMs >= e.longGapMs() && e.arrival.MaxMs >= 3*e.arrival.P50Ms)
	return failed && !firstStateIsLate && (standsOut || e.silentToTheEnd() || e.mostlySilent())
}

// longGapMs is a gap that no jitter or burst explains.
func (e evidence) longGapMs() float64 { return 2 * measure.LongestGapPeriods * e.gapMs }

// mostlySilent is for bots that come and go, each of which sees only a part of a freeze.
func (e evidence) mostlySilent() bool {
	slump := e.slump()
	return e.arrival.P50Ms >= 2*e.longGapMs() || (slump != nil && *slump.Rate == 0)
}

// silentToTheEnd reports whether the longest gap was still open when the run ended, after far longer than any other.
func (e evidence) silentToTheEnd() bool {
	const slackS = 0.1
	return e.arrival.MaxAtS+e.arrival.MaxMs/1000 >= e.Run.DurationS-slackS && e.arrival.MaxMs >= e.longGapMs()
}

// silentTogether reports whether the run's longest gap reached nearly all the rooms that were open.
func (e evidence) silentTogether() bool {
	return e.frozen() && e.Rooms.SilentInLongestGap*10 >= e.Rooms.OpenInLongestGap*9 && e.Rooms.OpenInLongestGap > 0
}

// freeze explains the longest gap.
func (e evidence) freeze() string {
	if !e.frozen() {
		return ""
	}
	silent, open := e.Rooms.SilentInLongestGap, e.Rooms.OpenInLongestGap
	who := fmt.Sprintf("A freeze: at least %d of %d rooms", silent, open)
	if open == 1 {
		who = "A freeze: the only room"
	} else if e.silentTogether() {
		who = fmt.Sprintf("A freeze of all rooms at once: %d of %d rooms", silent, open)
	}
	what := fmt.Sprintf("%s sent no new state from %s, for up to %s.", who, display.MomentS(e.arrival.MaxAtS), display.Ms(e.arrival.MaxMs))
	switch {
	case e.silentToTheEnd():
		what += " None came again before the run ended, so the server is stuck or gone."
	case e.tick.Count == 0:
		what += " The server reports no tick time, so a long tick, a pause of its process and a break in the path all fit."
	case e.tick.MaxMs >= e.arrival.MaxMs/2:
		what += fmt.Sprintf(" The server's longest tick took %s, so look for what a tick can block on.", display.Ms(e.tick.MaxMs))
	default:
		what += fmt.Sprintf(" No tick took over %s, so look between ticks: a pause of the process or its host, or a break in the path.",
			display.Ms(e.tick.MaxMs))
	}
	return what + e.repeats()
}

// repeats explains states that arrived and did not count.
func (e evidence) repeats() string {
	stale := e.Counters[measure.StaleTicks]
	if float64(stale) < e.arrival.MaxMs/e.gapMs/2 || e.Run.StateRate > e.Run.TickRate {
		return ""
	}
	return fmt.Sprintf(" %s had a tick that was no newer, which is no progress.", display.Plural(stale, "state"))
}

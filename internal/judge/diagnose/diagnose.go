// Package diagnose says what kind of fault the figures of a failed run point to.
// Where they fit more than one, it names them all.
package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// Explain returns a paragraph for each fault of pace that it can tell, or
// nothing. It does not look at failures that the generator may have caused.
func Explain(report *reports.Report) []string {
	if report.Verdict != reports.Fail || report.Rates["state_rate"].Mean == 0 {
		return nil
	}
	e := evidence{
		Report:  report,
		arrival: report.Metrics[measure.Arrival], tick: report.Metrics[measure.Tick], ack: report.Metrics[measure.InputAck],
		periodMs: 1000 / report.Run.TickRate,
	}
	if !e.failed("tick_rate", "state_rate", "arrival.", "tick.", "input_ack.") {
		return nil
	}
	if bad := e.badRooms(); bad != "" {
		return []string{bad}
	}
	return slices.DeleteFunc([]string{e.pace(), e.freeze()}, func(s string) bool { return s == "" })
}

type evidence struct {
	*reports.Report
	arrival, tick, ack reports.Metric
	periodMs           float64 // of a tick
}

// failed reports whether the server missed a check whose name has one of the prefixes.
func (e evidence) failed(prefixes ...string) bool {
	return slices.ContainsFunc(e.Checks, func(c reports.Check) bool {
		return c.Failed() && !c.Doubtful && c.Value != measure.NoSamples &&
			slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(c.Name, prefix) })
	})
}

// badRooms speaks if a few rooms did badly and most did well.
func (e evidence) badRooms() string {
	bad, rest := e.Rooms.Missed, e.Rooms.Count-e.Rooms.Missed
	if bad == 0 || rest < bad || len(e.Rooms.Worst) == 0 || e.silentTogether() {
		return ""
	}
	room := e.Rooms.Worst[0]
	var figures []string
	if room.TickRate > 0 {
		figures = append(figures, "tick rate "+perSecond(room.TickRate))
	}
	if gaps := room.Metrics[measure.Arrival]; gaps.Count > 0 {
		figures = append(figures, "longest gap "+display.Ms(gaps.MaxMs))
	}
	if ticks := room.Metrics[measure.Tick]; ticks.Count > 0 {
		figures = append(figures, "longest tick "+display.Ms(ticks.MaxMs))
	}
	if acks := room.Metrics[measure.InputAck]; acks.OverLimit > 0 {
		figures = append(figures, "slowest ack "+display.Ms(acks.MaxMs))
	}
	which := fmt.Sprintf("One bad room: only %q", room.Name)
	if bad > 1 {
		which = fmt.Sprintf("%d bad rooms: the worst, %q,", bad, room.Name)
	}
	return fmt.Sprintf("%s fell short, while the other %s kept pace. Its figures: %s.", which, display.Plural(rest, "room"), strings.Join(figures, ", "))
}

// silentTogether reports whether the run's longest gap reached nearly all the rooms that were open.
func (e evidence) silentTogether() bool {
	return e.failed("arrival.max") && e.Rooms.SilentInLongestGap*10 >= e.Rooms.OpenInLongestGap*9 && e.Rooms.OpenInLongestGap > 0
}

// freeze explains the longest gap, if it stands out from the rest.
func (e evidence) freeze() string {
	// Behind a slow path, the wait for the first state is as long as any ack.
	if !e.failed("arrival.max") || e.arrival.MaxMs < 3*e.arrival.P90Ms || (e.slowPath() && e.arrival.MaxMs < 2*e.ack.P50Ms) {
		return ""
	}
	silent, open := e.Rooms.SilentInLongestGap, e.Rooms.OpenInLongestGap
	who := fmt.Sprintf("A freeze: at least %d of %d rooms", silent, open)
	if open == 1 {
		who = "A freeze: the only room"
	} else if e.silentTogether() {
		who = fmt.Sprintf("A freeze of all rooms at once: %d of %d rooms", silent, open)
	}
	what := fmt.Sprintf("%s went silent at %s, for up to %s.", who, display.MomentS(e.arrival.MaxAtS), display.Ms(e.arrival.MaxMs))
	switch {
	case e.tick.Count == 0:
		return what + " The server reports no tick time, so a long tick, a pause of its process and a break in the path all fit."
	case e.tick.MaxMs >= e.arrival.MaxMs/2:
		return what + fmt.Sprintf(" The server's longest tick took %s, so look for what a tick can block on.", display.Ms(e.tick.MaxMs))
	default:
		return what + fmt.Sprintf(" No tick took over %s, so look between ticks: a pause of the process or its host, or a break in the path.", display.Ms(e.tick.MaxMs))
	}
}

func perSecond(rate float64) string { return display.Number(rate) + "/s" }

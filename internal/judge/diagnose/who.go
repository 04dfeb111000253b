package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// badPlayers speaks if a few players did badly, and those beside them did well.
func (e evidence) badPlayers() string {
	// Only the checks that count their bots can tell. One long gap counts as a bot, so that figure is the last resort.
	checks := slices.DeleteFunc(e.missed(paceChecks...), func(c reports.Check) bool { return c.Worst == nil || c.Worst.Bots == 0 })
	if slices.ContainsFunc(checks, func(c reports.Check) bool { return c.Name != "arrival.max" }) {
		checks = slices.DeleteFunc(checks, func(c reports.Check) bool { return c.Name == "arrival.max" })
	}
	if len(checks) == 0 || e.failed("tick.") {
		return ""
	}
	check := slices.MaxFunc(checks, func(a, b reports.Check) int { return a.Worst.Bots - b.Worst.Bots })
	worst := check.Worst
	if worst.Bot == nil || 2*worst.Bots > min(e.roomSize(worst.Room), e.botsAt(worst.ToS)) || e.inSlowRoom(worst) {
		return ""
	}
	what := "got its states late or not at all"
	if !e.failed("tick_rate", "state_rate", "arrival.") {
		what = "had its inputs acked late or not at all"
	}
	which := fmt.Sprintf("One bad player: only bot %d", *worst.Bot)
	if worst.Bots > 1 {
		which = fmt.Sprintf("%d bad players: the worst, bot %d,", worst.Bots, *worst.Bot)
	}
	return fmt.Sprintf("%s %s %s, while others in its room did well. "+
		"Look at what the server keeps for each connection, and at that one's path.",
		which, what, during(worst))
}

// slowRound speaks if one round of one bot missed its rate, and the mean does not show why.
func (e evidence) slowRound() string {
	for _, check := range e.missed(measure.StateRate) {
		rate := e.Rates[measure.StateRate]
		if worst := check.Worst; worst != nil && worst.Bot != nil && rate.Worst < rate.Mean {
			return fmt.Sprintf("A slow spell: %s states came at %s for bot %d, where the mean of all play was %s.",
				during(worst), perSecond(rate.Worst), *worst.Bot, perSecond(rate.Mean))
		}
	}
	return ""
}

// inSlowRoom reports whether a bot's whole room ticked slowly. With churn, only one bot may have stayed long enough to count.
func (e evidence) inSlowRoom(worst *reports.Stretch) bool {
	return slices.ContainsFunc(e.Rooms.Worst, func(room reports.Room) bool {
		return room.Name == worst.Room && room.TickRate > 0 && room.TickRate < (1-cell.WindowTolerance)*e.Run.TickRate && !e.frozen()
	})
}

// botsAt returns how many bots were in, just before a moment.
func (e evidence) botsAt(s float64) (bots int) {
	for _, interval := range e.Timeline {
		if interval.StartS < s {
			bots = int(math.Round(interval.Bots))
		}
	}
	return bots
}

// roomSize returns the bots of a room, or of a usual one if the report does not list it.
func (e evidence) roomSize(name string) (bots int) {
	for _, room := range e.Rooms.Worst {
		if room.Name == name {
			return room.Bots
		}
		bots = room.Bots
	}
	return bots
}

// badRooms speaks if some rooms did badly and others did well.
func (e evidence) badRooms() string {
	bad, rest := e.Rooms.Missed, e.Rooms.Count-e.Rooms.Missed
	if bad == 0 || rest == 0 || len(e.Rooms.Worst) == 0 {
		return ""
	}
	room := e.Rooms.Worst[0]
	var figures []string
	if room.TickRate > 0 {
		figures = append(figures, "tick rate "+perSecond(room.TickRate))
	}
	if slump := e.slump(); slump != nil && slump.Room == room.Name {
		figures = append(figures, fmt.Sprintf("%s %s", perSecond(*slump.Rate), during(slump)))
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
	return fmt.Sprintf("%s fell short, while the other %s kept pace. Its figures: %s.",
		which, display.Plural(rest, "room"), strings.Join(figures, ", "))
}

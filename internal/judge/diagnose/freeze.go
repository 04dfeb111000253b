package diagnose

import (
	"fmt"
	"math"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
)

// frozen reports whether the longest gap stands out from the rest.
func (e evidence) frozen() bool {
	c := &e.Cadence
	s := c.Silence
	_, states := c.Rates()
	switch {
	case !e.failed(measure.TickRate, measure.StateRate, gapChecks, ackChecks) || s.Value < 12*e.period/5 || e.behindSlowPath():
		return false
	case s.Value > measure.LongestGapPeriods*e.period:
		allAreLong := c.Gaps > 2*int64(e.Played) && 2*c.Late > c.Gaps && e.gaps.Percentile(50) > s.Value/3
		return !allAreLong && !e.lossExplainsSilence()
	case c.Late == 0 && isNear(states, e.target.StateRate, 0.05): // states came on time, except at the start or end of a round
		return true
	default: // too short to fail by itself, so each bot must have had only this one
		return e.gaps.CountOver(s.Value/2) <= int64(e.Played) && e.gaps.CountOver(3*e.period/2) <= 2*e.gaps.CountOver(s.Value/2)
	}
}

// lossExplainsSilence reports whether so many states in a row could well have been lost by chance.
func (e evidence) lossExplainsSilence() bool {
	s := e.Cadence.Silence
	inARow := math.Round(float64(s.Value)/float64(e.period)) - 1
	return float64(e.gaps.Count)*math.Pow(e.LostShare(), inARow) > 0.001 && e.Loss.Runs > 3*e.gaps.CountOver(s.Value/2)
}

// freeze explains the longest gap.
func (e evidence) freeze() string {
	s := e.Cadence.Silence
	length, hit := display.Duration(s.Value), e.silenced()
	whoAndWhen := fmt.Sprintf("It hit %s, %s into the run.", hit.who, display.Moment(s.At))
	if hit.who == "" {
		whoAndWhen = fmt.Sprintf("It began at %s, for %s%s.", display.Moment(s.At), botName(s.Bot), inRoom(s.Room))
	} else if times := e.gaps.CountOver(s.Value/2) / int64(e.Cadence.Silenced); times > 2 {
		whoAndWhen = fmt.Sprintf("It hit %s about %d times, and the worst was %s into the run.", hit.who, times, display.Moment(s.At))
	}
	switch {
	case e.droppedInSilence():
		return "" // the drop explains it
	case s.Offline > s.Value/2:
		return paragraph(fmt.Sprintf("A reconnect left a gap of %s: the server closed a connection, and replacing it took %s.",
			length, display.Duration(s.Offline)), whoAndWhen,
			"Either the script waits before it connects again, or the server was slow to answer. Its log should say why it closed the connection.")
	case s.Repeats:
		return paragraph(fmt.Sprintf("The server's tick did not advance for %s, while it kept sending states.", length), whoAndWhen,
			"Look for what stops the simulation. If the game pauses or restarts its tick by design, have the script call bot.waiting then.")
	case s.Closed && s.Ended:
		return paragraph(fmt.Sprintf("A reconnect left a gap of %s: the server closed a connection, "+
			"and states were slow to come on the new one.", length),
			whoAndWhen, "Either the server froze then, or it is slow to take a player back. Its log should say why it closed the connection.")
	case e.lastsToTheEnd(s):
		return paragraph(fmt.Sprintf("A freeze that has not ended: no state has come for %s.", length), whoAndWhen,
			hit.advise("The server is stuck or gone, or the game ended and the script did not call bot.waiting or bot.finished. "+
				"Check that the server still runs, and read the end of its log."))
	default:
		return paragraph(fmt.Sprintf("A freeze: no state came for %s.", length), whoAndWhen, e.whereItFroze(hit))
	}
}

// lastsToTheEnd reports whether a silence was still open when the run ended.
func (e evidence) lastsToTheEnd(s measure.Silence) bool {
	return !s.Ended && s.At+s.Value >= e.run.Summary.Length-time.Second/2 && s.Value > 2*measure.LongestGapPeriods*e.period
}

func (e evidence) whereItFroze(hit reach) string {
	s, longest := e.Cadence.Silence, e.Timed[measure.Tick].Longest
	const between = "a pause of the process (garbage collection, a blocking call, a busy host) or a break in the network"
	tells := e.networkTest()
	switch {
	case longest.Value >= s.Value/2:
		return fmt.Sprintf("One tick took %s, so look for what a tick can block on, such as a lock, a database or the disk.",
			display.Duration(longest.Value))
	case hit.isPlayers:
		return hit.advise("")
	case float64(s.Ticks) > 0.8*s.Value.Seconds()*e.target.TickRate:
		return "The tick went on counting meanwhile, so either those states were lost or never sent, " +
			"or the server paused and skipped ahead. " + tells
	case e.work.Count == 0:
		return "That fits one long tick, " + between + ". Pass each tick's duration to bot.ticked as tickMs to tell the first from the others."
	default:
		return fmt.Sprintf("No tick took over %s, so look for %s. %s", display.Duration(longest.Value), between, tells)
	}
}

// silenced says who the longest gap hit. Bots are not counted for a gap that is too short to fail by itself.
func (e evidence) silenced() reach {
	s, bots := e.Cadence.Silence, e.Cadence.Silenced
	if bots == 0 {
		return reach{}
	}
	hit := e.reachOf(cell.Finding{Bot: s.Bot, Room: s.Room, Bots: bots, Span: cell.Span{From: s.At, To: s.At + s.Value}}, canBePlayers)
	// Others may have had the same gap, only just under the limit.
	othersHadNone := e.gaps.CountOver(s.Value/2) <= int64(bots)
	hit.isPlayers = hit.isPlayers && (s.Value > 2*measure.LongestGapPeriods*e.period || othersHadNone)
	return hit
}

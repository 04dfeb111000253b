package diagnose

// This file notices a test that is set up wrongly.

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
)

// IgnoredByENet is the hint that a bot gives when an ENet server has not taken it up.
const IgnoredByENet = "The ENet server finished the handshake, and then ignored the bot. Godot does that unless the data option of " +
	"bot.connect is the player's id: a number from 2 to 2147483647 that no other player has. " +
	"So does a server that freezes just then."

// AllIgnored reports whether the server answered the handshake of every bot, so it was alive, and yet took up none, so it was not full.
func AllIgnored(all *measure.Stats, bots int) bool {
	return all.States == 0 && all.Hints[IgnoredByENet] >= max(1, bots)
}

// hints returns the script's hints, if the run failed in a way that they can explain.
func (e evidence) hints() []string {
	// A script can stop the states or keep a bot out. Where both happen, a freeze of the server explains more.
	stopped, keptOut := e.frozen() && !e.Cadence.Silence.Ended, e.failed(measure.Joined)
	if stopped && !keptOut && !e.inDoubt(measure.Joined) || keptOut && !e.frozen() ||
		e.failed(measure.Played, measure.Violations) || AllIgnored(e.Stats, e.run.Report.Bots.Requested) {
		return e.run.Hints
	}
	return nil
}

// mistake names a mistake in the run's flags or script that explains the rates.
func (e evidence) mistake() string {
	if !e.failed(paceChecks...) {
		return ""
	}
	return cmp.Or(e.clockAsTick(), e.constantTick(), e.splitStates(), e.otherRate(), e.limitBelowPeriod())
}

// limitBelowPeriod speaks if the server keeps its pace, and missed only limits that are shorter than the time between two states.
func (e evidence) limitBelowPeriod() string {
	missed := e.missed(paceChecks...)
	for _, c := range missed {
		if !isNamed(c, []string{gapChecks, ackChecks}) || c.LimitMs >= display.Milliseconds(e.period) {
			return ""
		}
	}
	if onTime := 3 * e.period / 2; e.gaps.Percentile(99) > onTime || e.acks.Percentile(99) > onTime {
		return ""
	}
	why := "arrival is the gap between two of them"
	if isNamed(missed[0], []string{ackChecks}) {
		why = "an input waits for the next one"
	}
	return fmt.Sprintf("The limit on %s is too low for this rate: states come every %s, as they should, and %s. "+
		"Raise the limit to over %[2]s.", missed[0].Name, display.Duration(e.period), why)
}

// unrecorded names a measure of the script's own that a check needs, and that no bot recorded.
func (e evidence) unrecorded() string {
	for _, c := range e.run.Report.Checks {
		if isNamed(c, []string{measure.CustomPrefix}) && c.Failed() && c.Value == measure.NoSamples && e.run.Summary.All.Joins > 0 {
			return "No bot recorded what " + c.Name + " checks. Either the limit and the script use different names, " +
				"or the bots never got as far as that call of bot.record or bot.count."
		}
	}
	return ""
}

var clockUnits = map[float64]string{1e3: "milliseconds", 1e6: "microseconds", 1e7: "units of 100 ns", 1e9: "nanoseconds"}

func (e evidence) clockAsTick() string {
	const remedy = "Pass the server's tick counter as tick, or leave tick out, as in bot.ticked({ ack })."
	ticks, _ := e.Cadence.Rates()
	repeats := float64(e.Counters[measure.StaleTicks]) / float64(max(1, e.WithTick))
	switch {
	case !e.failed(measure.TickRate):
		return ""
	case ticks > measure.MaxRate:
		what := "a clock or some other number"
		power := math.Pow(10, math.Round(math.Log10(ticks)))
		if unit := clockUnits[power]; unit != "" && isNear(ticks, power, 0.2) { // a game's clock runs 16% fast if 144 Hz is cut to 6 ms
			what = "a clock in " + unit
		}
		return fmt.Sprintf("The script seems to pass %s as the tick: it goes up by %s a second, not by %s. %s",
			what, display.Number(ticks), display.Number(e.target.TickRate), remedy)
	case e.Cadence.Ticks == e.Cadence.Gaps && isNear(e.gaps.Percentile(75).Seconds(), 1, 0.2) && repeats > 0.7 && e.gaps.Max < 2*time.Second:
		return "The script seems to pass a clock in seconds as the tick: states keep coming, but it goes up only once a second. " + remedy
	default:
		return ""
	}
}

func (e evidence) constantTick() string {
	if e.Ticks > e.States*int64(math.Ceil(e.target.TickRate/e.target.StateRate)) || e.Cadence.Ticks > 0 || !e.Cadence.Silence.Repeats {
		return ""
	}
	return "States keep coming, but their tick never changes. Either the script passes the wrong field as tick, " +
		`or the server's simulation is stuck. "arena client" with the same address and script shows each state.`
}

// splitStates speaks if there are too many states, and about as many as are too many come right behind another.
func (e evidence) splitStates() string {
	c := &e.Cadence
	extra := float64(c.Gaps) - c.Time.Seconds()*e.target.StateRate
	onTheBeat := isNear(float64(c.Bunched), extra, 0.3) && e.gaps.Percentile(95) > e.period*2/3
	if e.WithTick > 0 || !e.finding(cell.Fast(cell.States)).Missed() || !onTheBeat {
		return ""
	}
	_, states := c.Rates()
	return fmt.Sprintf("Each update seems to be split into several messages, which the script counts as separate states: "+
		"it counts %s, not %s, and the extra messages arrive together with the ones before them. "+
		"Call bot.ticked once for each update, or pass the update's number, as in bot.ticked({ tick }).",
		display.PerSecond(states), display.PerSecond(e.target.StateRate))
}

// otherRate speaks if all bots got one steady rate, which is not the target and which a server may well be set to.
func (e evidence) otherRate() string {
	ticks, states := e.Cadence.Rates()
	if !e.isSteady() || e.workFillsTicks(ticks, states) || e.fallsBehind() {
		return ""
	}
	meant := e.target
	if e.WithTick > 0 && e.failed(measure.TickRate) {
		meant.TickRate = likelySetting(ticks, e.target.TickRate)
	}
	if meant.StateRate = likelySetting(states, e.target.StateRate); e.WithTick > 0 && isNear(states, ticks, 0.005) {
		meant.StateRate = meant.TickRate
	}
	if e.WithTick == 0 && e.failed(workChecks) && meant.StateRate < e.target.StateRate { // its ticks are too long only for the target
		meant.TickRate = meant.StateRate
	}
	if meant == e.target || min(meant.TickRate, meant.StateRate) < measure.MinRate || meant.StateRate > measure.MaxRate {
		return ""
	}
	seen := fmt.Sprintf("States come steadily %s, but the test expects %s.",
		timesASecond(meant.StateRate), display.PerSecond(e.target.StateRate))
	if meant.TickRate != e.target.TickRate {
		seen = fmt.Sprintf("The server ticks steadily %s, but the test expects %s.",
			timesASecond(meant.TickRate), display.PerSecond(e.target.TickRate))
	}
	return fmt.Sprintf("%s If that is intended, %s. If not, %s.", seen, e.settingsFor(meant), e.otherwise(meant))
}

// otherwise names the server's fault that looks just like another rate.
func (e evidence) otherwise(meant measure.Target) string {
	switch {
	case meant.TickRate > e.target.TickRate, e.WithTick == 0 && meant.StateRate > e.target.StateRate:
		return "the server runs too fast"
	case meant.TickRate < e.target.TickRate:
		return "the server ticks too slowly"
	case meant.StateRate > e.target.StateRate:
		return "the server sends too often"
	case e.WithTick == 0:
		return "the server ticks too slowly or leaves states out"
	default:
		return "the server leaves states out"
	}
}

// settingsFor words the flags, or the keys of a group, that set a target.
func (e evidence) settingsFor(meant measure.Target) string {
	ticks, states := display.Number(meant.TickRate), display.Number(meant.StateRate)
	switch {
	case e.group != "":
		return fmt.Sprintf("set `tick_rate: %s` and `state_rate: %s` for the group %q", ticks, states, e.group)
	case meant.TickRate == e.target.TickRate:
		return "add `--state-rate " + states + "`"
	case meant.TickRate == meant.StateRate && e.target.TickRate == e.target.StateRate: // the state rate follows by default
		return "add `--tick-rate " + ticks + "`"
	default:
		return "add `--tick-rate " + ticks + " --state-rate " + states + "`"
	}
}

// isSteady reports whether the gaps were alike, for every bot and all through the run.
func (e evidence) isSteady() bool {
	c := &e.Cadence
	ticks, states := c.Rates()
	if c.Gaps < int64(2*max(1, e.Played)) || e.Counting.RestartsTooOften {
		return false
	}
	mean := float64(measure.Period(states))
	alike := float64(e.gaps.Percentile(40)) > 0.7*mean && float64(e.gaps.Percentile(95)) < 1.4*mean && float64(e.gaps.Max) < 3*mean
	// A server that kept to the target for anyone, at any time, is not set to another rate.
	for _, step := range e.run.Summary.Timeline {
		if gaps := step.Timed[measure.Arrival].All; len(e.run.Cohorts) == 1 && gaps.Count >= 10 && 4*mean < float64(e.run.Summary.Step) {
			// The median need not be the mean: a transport that sends every 10 ms turns gaps of 16.7 ms into 10 and 20.
			median := float64(gaps.Percentile(50))
			alike = alike && (isNear(median, mean, 0.2) || isNear(median, float64(e.gaps.Percentile(50)), 0.05))
		}
	}
	for _, window := range []cell.Finding{e.Windows[cell.Slow(cell.States)], e.Windows[cell.Fast(cell.States)]} {
		const jitter = 2 / 5.0 // two states in a window
		alike = alike && (window.Grade == 0 || math.Abs(window.Figure-states) <= 0.02*states+jitter)
	}
	hit := 0 // bots that missed the target on the side where the mean is
	for rate, isSlow := range []bool{cell.Ticks: ticks < e.target.TickRate, cell.States: states < e.target.StateRate} {
		if isSlow {
			hit = max(hit, e.finding(cell.Slow(rate)).Bots)
		} else {
			hit = max(hit, e.finding(cell.Fast(rate)).Bots)
		}
	}
	return alike && 10*hit >= 9*e.Played
}

// workFillsTicks reports whether the server's own tick times explain a low rate.
func (e evidence) workFillsTicks(ticks, states float64) bool {
	work, rate := e.work.Percentile(50), cmp.Or(ticks, states*e.target.TickRate/e.target.StateRate)
	return rate < e.target.TickRate && work > measure.Period(rate)/3
}

// likelySetting returns the rate to which a server that was seen at some rate is likely set.
// It returns the target if that is near, and 0 for a rate that is more likely that of a slow server.
func likelySetting(seen, target float64) float64 {
	whole := math.Round(seen)
	if seen < 1 {
		whole = 1 / math.Round(1/seen)
	}
	switch {
	case isNear(seen, target, cell.WholeTolerance):
		return target
	case seen < target && (seen > 0.85*target || !isNear(seen, whole, cell.WholeTolerance)):
		return 0
	case isNear(seen, whole, cell.WholeTolerance):
		return whole
	default:
		return seen
	}
}

// isNear reports whether a figure is within some share of another.
func isNear(figure, to, share float64) bool { return math.Abs(figure-to) <= share*to }

func timesASecond(rate float64) string {
	switch {
	case rate == 1:
		return "once a second"
	case rate < 1:
		return "once every " + display.Duration(measure.Period(rate))
	default:
		return display.Number(rate) + " times a second"
	}
}

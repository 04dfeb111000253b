package diagnose

// This file explains a server that is too slow, too fast or uneven.

import (
	"cmp"
	"fmt"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
)

// play explains what went wrong while bots played. One fault makes several checks fail, so it names one, and a freeze besides.
func (e evidence) play() []string {
	switch {
	case !e.failed(paceChecks...):
		return nil
	case e.behindSlowPath():
		return []string{cmp.Or(e.longTicks(), e.lateAcks())}
	case !e.failed(measure.TickRate, measure.StateRate, gapChecks, workChecks) && e.acks.Max > 3*e.gaps.Max: // no gap can explain that
		return []string{e.lateAcks()}
	case !e.frozen():
		return []string{cmp.Or(e.longTicks(), e.skips(), e.bursts(), e.tooFast(), e.tooSlow(), e.lateAcks(), e.uneven())}
	case e.work.Percentile(90) > measure.Period(e.target.TickRate)/2:
		return []string{e.longTicks(), e.freeze()}
	case e.LostShare() > 0.01 && e.Loss.Runs > 10*int64(e.Played):
		return []string{e.skips(), e.freeze()}
	default:
		return []string{e.freeze()}
	}
}

// worst returns the first of some findings that was missed, or else the longest sample of a measure, which then hit one bot at least.
func (e evidence) worst(name string, rules ...int) (f cell.Finding, counted bool) {
	for _, rule := range rules {
		if f := e.finding(rule); f.Missed() {
			return f, true
		}
	}
	longest := e.Timed[name].Longest
	if name == measure.Arrival && e.Cadence.Silence.Value > 0 { // which leaves out unknown time
		longest = e.Cadence.Silence.Maximum
	}
	return cell.Finding{Bot: longest.Bot, Room: longest.Room, Span: cell.Span{From: longest.At, To: longest.At + longest.Value}}, false
}

// whoAndWhen is hit for the first of some rules that was missed.
// Without one, only the run's percentile was, and it points to the worst sample.
func (e evidence) whoAndWhen(smallest scope, name string, rules ...int) (string, reach) {
	f, counted := e.worst(name, rules...)
	if !counted {
		return fmt.Sprintf("The worst was at %s%s.", display.Moment(f.From), inRoom(f.Room)), reach{}
	}
	return e.hit(f, smallest)
}

func (e evidence) longTicks() string {
	if !e.failed(workChecks) {
		return ""
	}
	period, limit := measure.Period(e.target.TickRate), e.missed(workChecks)[0].LimitMs
	took := "up to " + display.Duration(e.work.Max)
	if median := e.work.Percentile(50); display.Milliseconds(median) > limit {
		took = "about " + display.Duration(median)
	}
	why := "but must start one every " + display.Duration(period)
	if e.work.Percentile(99) <= period && limit > 0 {
		why = fmt.Sprintf("and the limit is %s, to leave time to spare in each period of %s", display.Ms(limit), display.Duration(period))
	}
	hit, _ := e.whoAndWhen(wholeRooms, measure.Tick, cell.TooLate(cell.Work))
	return paragraph(fmt.Sprintf("Ticks take too long: the server reports %s of work for a tick, %s.", took, why),
		hit, "Profile the server's tick, or try fewer players in a room.")
}

// skips explains states that are missing between the ticks of those that came.
func (e evidence) skips() string {
	c := &e.Cadence
	tooFew := e.failed(gapChecks) || e.finding(cell.Slow(cell.States)).Missed()
	if !tooFew || 2*max(c.Skips, c.OffBeat) <= c.Late || e.ticksAreAsSlow() {
		return ""
	}
	hit, r := e.whoAndWhen(canBePlayers, measure.Arrival, cell.Slow(cell.States), cell.TooLate(cell.Gaps))
	const what = "States are missing, though the server keeps ticking"
	stale := e.Counters[measure.StaleTicks]
	switch {
	case c.OffBeat > c.Skips:
		return paragraph(fmt.Sprintf("The server sends states too seldom: they should be %s ticks apart, and are often further. "+
			"Lost packets cannot do that.",
			display.Number(e.target.TickRate/e.target.StateRate)), hit,
			"Look at its send timer: one that restarts from the present time, and not from when it was due, falls behind.")
	case e.Loss.Runs == 0 && isNear(float64(stale), float64(c.Skips), 0.5):
		return paragraph(what+fmt.Sprintf(". Either it leaves them out, or it sends them with the wrong tick: %d states had a repeated "+
			"or an older tick, and so did not count.", stale), hit, `"arena client" with the same flags shows the tick of each state.`)
	case e.Loss.Runs == 0:
		return paragraph(what+". arena saw no sign of packet loss, so the server leaves them out.", hit,
			r.advise("Look for a send queue that drops states, or for updates that are sent only when something changed. "+
				"If it sends less often by design, give its rate with --state-rate."))
	default:
		return paragraph(fmt.Sprintf("%s: %s of the states never arrived.", what, display.Share(e.Loss.States, e.Loss.States+e.States)), hit,
			"That is either packet loss in the network, or a server that leaves them out.", e.networkTest())
	}
}

// ticksAreAsSlow reports whether slow ticks account for most of the states that are missing.
func (e evidence) ticksAreAsSlow() bool {
	ticks, states := e.finding(cell.Slow(cell.Ticks)), e.finding(cell.Slow(cell.States))
	return ticks.Missed() && states.Missed() && 1-ticks.Figure/e.target.TickRate > 0.7*(1-states.Figure/e.target.StateRate)
}

// bursts explains late states that are made up for by others right behind them.
func (e evidence) bursts() string {
	c := &e.Cadence
	if c.Late == 0 || e.gaps.CountOver(3*e.period/2) == 0 || 2*c.Bunched < c.Late {
		return ""
	}
	hit, r := e.whoAndWhen(canBePlayers, measure.Arrival, cell.TooLate(cell.Gaps), cell.Slow(cell.States))
	return paragraph(fmt.Sprintf("States come in bursts: none for up to %s, and then several at once.", display.Duration(e.gaps.Max)), hit,
		r.advise("Either the server runs late and catches up, or something holds its messages back: a send buffer, Nagle's algorithm "+
			"(set TCP_NODELAY) or the network. "+e.networkTest()))
}

// offRate returns the finding on ticks, or else on states, that a rate was missed on one side.
func (e evidence) offRate(side func(int) int) (f cell.Finding, seen string, ofTicks bool) {
	f, target, rate := e.finding(side(cell.Ticks)), e.target.TickRate, cell.Ticks
	if !f.Missed() || !e.failed(measure.TickRate) {
		f, target, rate = e.finding(side(cell.States)), e.target.StateRate, cell.States
	}
	if !f.Missed() || isNear(f.Figure, target, cell.WholeTolerance/2) { // what was missed is then a limit of the user's own
		return cell.Finding{}, "", false
	}
	seen = display.PerSecond(f.Figure)
	if f.Span != e.Whole[side(rate)].Span {
		seen += " in the worst " + display.Duration(cell.WindowLength)
	}
	return f, seen + ", not " + display.PerSecond(target), rate == cell.Ticks
}

func (e evidence) tooFast() string {
	f, seen, ofTicks := e.offRate(cell.Fast)
	if slow, _, _ := e.offRate(cell.Slow); !f.Missed() || slow.Excess > f.Excess {
		return ""
	}
	if e.failed(gapChecks) && f.Excess < 3 {
		return "" // where a burst falls in a short round moves its rate a little
	}
	hit, _ := e.hit(f, wholeRooms)
	if e.WithTick == 0 {
		return paragraph("States come too fast: at "+seen+".", hit,
			"Either the server runs too fast, or the script calls bot.ticked for other messages too. Pass it the state's tick to tell which.")
	}
	if !ofTicks {
		return paragraph("The server sends states too fast: at "+seen+".", hit, "Look at its timer, and for a second loop that also sends.")
	}
	return paragraph("The server ticks too fast: at "+seen+".", hit,
		"The game then runs fast too. Look at how its loop works out the next tick's time.")
}

func (e evidence) tooSlow() string {
	f, seen, ofTicks := e.offRate(cell.Slow)
	if !f.Missed() {
		return ""
	}
	if e.WithTick == 0 || !ofTicks && e.target.StateRate > e.target.TickRate {
		hit, _ := e.hit(f, canBePlayers)
		advice := "Either the server ticks too slowly, or it leaves states out. Pass each state's tick to bot.ticked to tell which."
		if e.WithTick > 0 {
			advice = "Either the server ticks too slowly, or it leaves states out, or it sends those of one tick together, which then count as one."
		}
		return paragraph("States come too slowly: at "+seen+".", hit, advice)
	}
	hit, _ := e.hit(f, wholeRooms)
	if e.fallsBehind() {
		return paragraph(fmt.Sprintf("The game falls further and further behind: it moves at %s, and inputs wait up to %s for their acks.",
			seen, display.Duration(e.acks.Max)), hit, "Either the network or a send queue cannot carry the states, "+
			"or the server ticks too slowly and queues its inputs.", e.networkTest())
	}
	if !ofTicks {
		seen = "states come at " + seen
	}
	return paragraph("The server ticks too slowly: "+seen+".", hit, e.whyTicksAreLate())
}

func (e evidence) whyTicksAreLate() string {
	const late = "a loop that sleeps a whole period after its work, or a process that waits for a CPU, a lock or other rooms"
	switch longest := e.Timed[measure.Tick].Longest; {
	case e.work.Count == 0:
		return "Either its ticks take too long, or they start late. Pass each tick's duration to bot.ticked as tickMs to tell which."
	case longest.Value > measure.Period(e.target.TickRate):
		return fmt.Sprintf("Its longest tick took %s, at %s, so profile the tick.", display.Duration(longest.Value), display.Moment(longest.At))
	default:
		return fmt.Sprintf("No tick took over %s, so they start late: look for %s.", display.Duration(longest.Value), late)
	}
}

// fallsBehind reports whether acks are late by about as much as the states that are missing, which are then on their way.
func (e evidence) fallsBehind() bool {
	_, states := e.Cadence.Rates()
	missing := time.Duration((1 - states/e.target.StateRate) * float64(e.run.Summary.Length))
	return missing > 0 && e.acks.Max > missing/2 && e.acks.Percentile(50) > 2*e.gaps.Percentile(90)
}

// acksAreSteadilyLate reports whether all inputs wait about as long, and longer than the next state can explain.
func (e evidence) acksAreSteadilyLate() bool {
	low, high := e.acks.Percentile(10), e.acks.Percentile(90)
	return low > e.period && high < low*3/2+e.period
}

// behindSlowPath reports whether the only long gap is the wait for the first state, which takes as long as any ack, and lowers the rates.
func (e evidence) behindSlowPath() bool {
	s := e.Cadence.Silence
	_, states := e.Cadence.Rates()
	return s.First && s.Ended && e.failed(ackChecks) && e.acksAreSteadilyLate() && s.Value < 2*e.acks.Percentile(50) &&
		isNear(states, e.target.StateRate, cell.WholeTolerance)
}

func (e evidence) lateAcks() string {
	if !e.failed(ackChecks) || e.failed(gapChecks) && e.acks.Percentile(99) < 2*e.gaps.Percentile(99) && !e.behindSlowPath() {
		return ""
	}
	hit, r := e.whoAndWhen(canBePlayers, measure.InputAck, cell.TooLate(cell.Acks))
	if e.inDoubt(measure.StateRate, gapChecks) {
		return paragraph(fmt.Sprintf("Inputs wait up to %s for the server to acknowledge them.", display.Duration(e.acks.Max)), hit,
			"arena cannot tell whether states came on time, so either the server held states back, or it is slow to read its inputs.")
	}
	if e.Acked == 0 {
		return "States come, but the server has not acknowledged a single input. Either it ignores the inputs, or the bots report the " +
			`wrong field as ack. "arena client" with the same flags shows each input and each state.`
	}
	if e.acksAreSteadilyLate() {
		return paragraph(fmt.Sprintf("States come on time, but inputs wait about %s for the server to acknowledge them.",
			display.Duration(e.acks.Percentile(50))), hit,
			"Either the network is that slow, or the server buffers its inputs.", e.networkTest())
	}
	return paragraph(fmt.Sprintf("States come on time, but inputs wait up to %s for the server to acknowledge them.",
		display.Duration(e.acks.Max)), hit,
		r.advise("Look at how the server reads and queues its inputs, and check that the script passes the right field as ack."))
}

// uneven is for late states that nothing else explains.
func (e evidence) uneven() string {
	if !e.failed(gapChecks) {
		return ""
	}
	hit, _ := e.whoAndWhen(canBePlayers, measure.Arrival, cell.TooLate(cell.Gaps))
	causes := "Either the server pauses, ticks too slowly or sends in bursts at times, or the network has jitter."
	skipsShow := e.WithTick > 0 && e.target.StateRate <= e.target.TickRate && len(e.Unknown) == 0 && e.Counting.Restarts == 0
	if !skipsShow || e.Cadence.Skips > 0 {
		causes = "Either the server pauses, ticks too slowly, sends in bursts or leaves states out at times, or the network has jitter."
	}
	return paragraph(fmt.Sprintf("States come unevenly: up to %s apart, where %s is due.",
		display.Duration(e.gaps.Max), display.Duration(e.period)), hit, causes, e.networkTest())
}

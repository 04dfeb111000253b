package track

import (
	"math"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/counter"
	"github.com/arena/arena/internal/judge/measure"
)

// The methods here take each state of a round: whether it is new, and what it adds to the rates and the tick times.

// longestLoss is the longest silence that is taken for lost datagrams, and not for a freeze or an outage.
const longestLoss = time.Second

func (m *Meter) gotState(e *Event) {
	r, stats, state := &m.round, &m.recorder.stats, &e.State
	if e.Moved {
		unknown := m.unknownBetween(m.inputs.timesOf(m.inputs.acked+1).wire, r.heard, roundTrip)
		m.inputs.recall(r.heard - unknown - measure.AckPeriods*m.recorder.period) // all but those that were surely overdue already
	}
	m.inputs.noteUnseen(e)
	sent, lost := e.Wire, 0
	e.Wire = max(e.Wire, r.last)
	switch {
	case sent < r.last && sent < e.Felt: // a simulated link let later messages overtake it, so its gap has been judged
	case state.HasTick:
		stats.WithTick++
		lost = m.followTick(e)
	case state.isOnlyAck() && r.ticks.Started(): // an ack in a message of its own
	default:
		lost = m.newState(e, counter.Move{})
	}
	m.countWork(e)
	r.beyondAcks = r.beyondAcks || !state.isOnlyAck()
	r.heard = max(r.heard, sent-e.Slack)
	if state.EmptyTick {
		stats.EmptyTicks++
	}
	if state.EmptyAck {
		stats.EmptyAcks++
		m.inputs.expectsAcks = true
	}
	if state.HasAck && !state.OwesNoAck {
		m.acknowledged(e, min(sent, e.Wire)-time.Duration(lost)*m.recorder.period) // a lost state may have carried this ack already
	}
}

// followTick counts a state if its tick number is new. It returns how many states just before it a simulated link lost.
func (m *Meter) followTick(e *Event) (lost int) {
	r, rec := &m.round, m.recorder
	r.ticks.Strict = e.State.Strict
	wasStarted := r.ticks.Started()
	move := r.ticks.Read(e.State.Tick, e.Wire, rec.rates)
	counting := &rec.stats.Counting
	switch move.Change {
	case counter.Advanced:
		counting.TickBits = max(counting.TickBits, move.Bits)
	case counter.Resumed:
		counting.Restarts--
		r.restartPaces() // some of its step has been counted already
		rec.count(measure.StaleTicks, 1)
	case counter.Restarted:
		move.Step = int64(math.Round(rec.rates.PerState()))
		if wasStarted {
			counting.Restarts++
			r.restartPaces()
		}
	default:
		rec.count(measure.StaleTicks, 1)
		r.quiet = max(r.quiet, e.Wire-r.heard)
		counting.RestartsTooOften = counting.RestartsTooOften || move.Change == counter.TooSoon
		if move.Change != counter.Repeated || !m.repeatIsNew(e) {
			return 0
		}
		r.repeats++
		return m.newState(e, move)
	}
	r.repeats = 0
	if move.Began == 0 {
		return m.newState(e, move)
	}
	first := *e
	first.Wire = max(r.last, move.Began)
	lost = m.newState(&first, move)
	// The states since then are not judged, but only for as long as a restart takes to show.
	r.skipTo(max(r.last, min(r.heard, first.Wire+usualGap(rec.period)+rec.tickGap)))
	return lost + m.newState(e, move)
}

// repeatIsNew reports whether a state that repeats the last tick number counts as new.
// It can only if --state-rate is above --tick-rate.
func (m *Meter) repeatIsNew(e *Event) bool {
	r, rec := &m.round, m.recorder
	statesPerTick := rec.rates.StateRate / rec.rates.TickRate
	r.hasCopies = r.hasCopies || float64(r.ticks.Repeats()) > math.Ceil(statesPerTick)
	if statesPerTick <= 1 || float64(r.repeats) >= math.Ceil(statesPerTick) {
		return false
	}
	// The parts of a split state arrive together, and must count once. But separate states also arrive together if the bot reads
	// late.
	slowClient := e.Slack >= rec.period*3/4
	switch {
	case slowClient && !r.hasCopies: // it always reads late, so go by their number alone
		return float64(r.repeats+1) < statesPerTick
	case e.Wire-r.last >= rec.period/4:
		return true
	case slowClient:
		m.Hide(e.Wire-e.Slack, e.Wire+rec.period, measure.Copies)
		return false
	case rec.stalls.delay(e.Wire-rec.period, e.Wire, oneWay) >= rec.period/4:
		m.doubtState(measure.Stalled)
		m.Hide(e.Wire, e.Wire+rec.period, measure.Stalled) // if it was a copy, the real state comes then, and will not count
		return true
	default:
		return false
	}
}

// newState records a new state's gap, and its part of the rates. move is zero if the state has no tick number.
func (m *Meter) newState(e *Event, move counter.Move) (lost int) {
	r, rec := &m.round, m.recorder
	from, missing := r.last, anyMissing
	m.newStates++
	if move.Change == counter.Advanced && move.Step > 0 && rec.rates.StateRate <= rec.rates.TickRate {
		missing = int(min(math.Ceil(float64(move.Step)/rec.rates.PerState()), maxMissing)) - 1
		if e.FirstCopy > from { // each state has a tick of its own, so the same bytes were the same state
			e.Wire = min(e.Wire, e.FirstCopy)
		}
	}
	if r.paces[cell.States].inHistory(e.Wire, rec.period) && e.Wire-from < rec.period/2 {
		r.skipTo(e.Wire) // a burst of past ticks for a newcomer: its tiny gaps would lower the percentiles
		return 0
	}
	if e.Wire-from < rec.period/2 && e.followsUnseen(rec.period) {
		m.doubtState(measure.Lost) // the lost message may have begun a round, with this state in its burst
	}
	gap := m.closeGap(e, missing, r.afterOne)
	part := cell.Cell{Span: cell.Span{From: from, To: e.Wire}}
	if !r.paces[cell.States].started {
		m.blurRates(e.Slack)
	}
	part.Rates[cell.States] = r.paces[cell.States].advance(e, float64(1+gap.lost), rec.period, rec.period)
	if move.Step > 0 {
		part.Rates[cell.Ticks] = r.paces[cell.Ticks].advance(e, float64(move.Step), rec.tickGap, rec.period)
	}
	if !r.gotState {
		m.beginPlay()
	}
	m.countRates(&part, gap)
	m.countCadence(e, from, move, gap)
	r.afterOne, r.slack = true, e.Slack
	rec.stats.States += int64(1 + gap.lost)
	rec.stats.Ticks += move.Step
	if e.State.Lossy && missing > gap.lost && missing != anyMissing && e.Wire-from <= longestLoss {
		m.countLoss(move.Step, gap.lost, e.Wire-from)
	}
	if m.felt != nil {
		m.feelState(e.Felt, gap.lost)
	}
	return gap.lost
}

func (m *Meter) beginPlay() {
	m.round.gotState = true
	m.countPlayer(true)
	m.bot.beginPlay()
}

// countLoss counts the states that a real network lost. Skipped tick numbers count only if enough time has passed for them.
func (m *Meter) countLoss(step int64, onLink int, elapsed time.Duration) {
	rec := m.recorder
	missing, whole := statesLeftOut(step, rec.rates)
	missing -= int64(onLink)
	if missing > 0 && whole && counter.Plausible(step, elapsed, rec.rates) {
		rec.stats.Loss.States += missing
		rec.stats.Loss.Runs++
	}
}

// countWork records how long the server says that a tick took. With a tick number, the sample goes to the room's log, so that it
// counts once however many bots saw it.
func (m *Meter) countWork(e *Event) {
	state, last := &e.State, &m.round.worked
	if state.Work <= 0 || state.HasTick && last.Tick == state.Tick && last.Work == state.Work {
		return
	}
	x := measure.NewSample(e.Wire-state.Work, state.Work, 0)
	m.countLate(cell.Work, x)
	if !state.HasTick {
		m.record(cell.Work, x)
		return
	}
	*last = measure.TickTime{Tick: state.Tick, Work: state.Work, At: e.Wire}
	m.room.log(*last)
}

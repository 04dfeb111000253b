package track

import (
	"math"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/counter"
	"github.com/arena/arena/internal/judge/measure"
)

// longestLoss is the longest silence that is taken for lost datagrams, and not for a freeze or an outage.
const longestLoss = time.Second

// round is an unbroken stretch of play in one room. Its moments are Wire times.
type round struct {
	last     time.Duration // the start of the gap that is open
	heard    time.Duration // the latest state, new or not
	afterOne bool          // that gap began with a state, and not with the start of play
	gotState bool
	repeats  int32 // of the newest tick, that counted as states
	began    time.Duration
	slack    time.Duration // of the latest state

	ticks  counter.Tick
	paces  [2]pace // by cell.Ticks and cell.States
	worked measure.TickTime
}

// expectStates opens the first gap.
func (m *Meter) expectStates(e *Event) {
	m.round.last, m.round.afterOne, m.round.paces = e.Wire, false, [2]pace{}
	m.inputs.acked = m.inputs.sent
	m.playFrom, m.sentBefore = e.Felt, m.inputs.sent
	m.recorder.playing.change(+1, e.Felt)
	if m.felt != nil {
		*m.felt = felt{last: e.Felt}
	}
}

func (r *round) begin(e *Event) {
	r.began, r.gotState = e.Wire, false
	r.ticks.NewRound(e.Wire)
	r.restartPaces()
}

func (r *round) restartPaces() {
	r.paces[cell.Ticks].restart()
	r.paces[cell.States].restart()
}

// skipTo passes over states that count for nothing, and leave no gap either.
func (r *round) skipTo(at time.Duration) {
	r.last, r.paces[cell.Ticks].since, r.paces[cell.States].since = at, at, at
}

func (m *Meter) gotState(e *Event) {
	r, stats, state := &m.round, &m.recorder.stats, &e.State
	if e.Moved {
		m.inputs.recall(r.heard - measure.AckPeriods*m.recorder.period)
	}
	sent, lost := e.Wire, 0
	e.Wire = max(e.Wire, r.last)
	switch {
	case sent < r.last && sent < e.Felt: // a simulated link let later messages overtake it, so its gap has been judged
	case state.HasTick:
		stats.WithTick++
		lost = m.followTick(e)
	case state.HasAck && state.Work == 0 && r.ticks.Started(): // an ack in a message of its own
	default:
		lost = m.newState(e, counter.Move{})
	}
	m.countWork(e)
	r.heard = max(r.heard, sent-e.Slack)
	if state.EmptyTick {
		stats.EmptyTicks++
	}
	if state.EmptyAck {
		stats.EmptyAcks++
		m.inputs.expectsAcks = true
	}
	if state.HasAck && !state.OwesNoAck {
		m.acknowledged(e, sent-time.Duration(lost)*m.recorder.period) // a state that the link lost may have had the same
	}
}

// followTick counts a state if its tick shows progress. It returns how many before it a simulated link lost.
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
		rec.count(measure.StaleTicks, 1)
	case counter.Restarted:
		move.Step = int64(math.Round(rec.rates.PerState()))
		if wasStarted {
			counting.Restarts++
			r.restartPaces()
		}
	default:
		rec.count(measure.StaleTicks, 1)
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
	r.skipTo(e.Wire)
	return lost
}

// repeatIsNew reports whether a state with the same tick as the last is new.
// That takes a server that is meant to send more states than ticks.
func (m *Meter) repeatIsNew(e *Event) bool {
	r, rec := &m.round, m.recorder
	statesPerTick := rec.rates.States / rec.rates.Ticks
	if statesPerTick <= 1 || float64(r.repeats) >= math.Ceil(statesPerTick) {
		return false
	}
	// The parts of one state come together. So do several states, when a bot reads late and gets them all at once.
	if e.Slack >= rec.period*3/4 { // it always does, so only their number can tell
		return float64(r.repeats+1) < statesPerTick
	}
	if e.Wire-r.last >= rec.period/4 {
		return true
	}
	readLate := rec.stalls.delay(e.Wire-rec.period, e.Wire, oneWay) >= rec.period/4
	if readLate {
		m.doubtState(measure.Stalled)
	}
	return readLate
}

// newState takes a state that is new. move is zero if it has no tick.
func (m *Meter) newState(e *Event, move counter.Move) (lost int) {
	r, rec := &m.round, m.recorder
	from, missing := r.last, anyMissing
	m.newStates++
	if move.Change == counter.Advanced && move.Step > 0 && rec.rates.States <= rec.rates.Ticks {
		missing = int(min(math.Ceil(float64(move.Step)/rec.rates.PerState()), maxMissing)) - 1
	}
	if r.paces[cell.States].inHistory(e.Wire, rec.period) && e.Wire-from < rec.period/2 {
		r.skipTo(e.Wire) // a burst of past ticks for a newcomer, whose gaps would flatter the server
		return 0
	}
	if e.Wire-from < rec.period/2 && e.followsUnseen(rec.period) {
		m.doubtState(measure.Lost) // that message may have begun a round, and this state be its history
	}
	gap := m.closeGap(e, missing, r.afterOne)
	part := cell.Cell{Span: cell.Span{From: from, To: e.Wire}}
	part.Rates[cell.States] = r.paces[cell.States].advance(e.Wire, float64(1+gap.lost), rec.period, rec.period)
	if move.Step > 0 {
		part.Rates[cell.Ticks] = r.paces[cell.Ticks].advance(e.Wire, float64(move.Step), rec.tickGap, rec.period)
	}
	if !r.gotState {
		gap.unknown += e.Slack
		m.beginPlay()
	}
	m.countRates(&part, gap)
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

// countLoss counts the states that a real network lost, going by the ticks that were skipped in the time that they take.
func (m *Meter) countLoss(step int64, onLink int, elapsed time.Duration) {
	rec := m.recorder
	perState := rec.rates.PerState()
	missing := int64(math.Round(float64(step)/perState)) - 1 - int64(onLink)
	if missing > 0 && float64(step) > math.Ceil(perState) && float64(step) <= elapsed.Seconds()*rec.rates.Ticks+perState+0.5 {
		rec.stats.Loss.States += missing
		rec.stats.Loss.Runs++
	}
}

// countRates adds one gap's part of the rates to this second. A pause that the user allows counts only for the whole.
func (m *Meter) countRates(part *cell.Cell, g gap) {
	if g.isPause {
		m.handOver(part, g.unknown, &m.room.Pauses)
		return
	}
	s := &m.second
	for i, rate := range part.Rates {
		s.play.Rates[i].Came += rate.Came
		s.play.Rates[i].Time += rate.Time
	}
	s.play.Cover(part.Span)
	s.unknown += g.unknown
}

// stopPlay notes that no more states are due, and counts what was still owed.
func (m *Meter) stopPlay(e *Event) {
	if m.phase != Playing {
		m.countPlayer(false)
		return
	}
	r, rec := &m.round, m.recorder
	rec.playing.change(-1, e.Felt)
	if e.Kind != Aborted {
		e.Wire, e.Slack = max(e.Wire, r.last), max(e.Slack, r.slack)
		m.sampleOverdue(e)
		m.countOwnInputs(e)
		part := cell.Cell{Span: cell.Span{From: r.last, To: e.Wire}}
		gap := m.closeGap(e, anyMissing, false)
		part.Rates[cell.States].Time = r.paces[cell.States].overdue(rec.period, rec.period)
		// A server that may go quiet may well be ticking meanwhile.
		if gap.longest > rec.cohort.Limits.Pause && (r.ticks.Started() || !r.gotState) {
			part.Rates[cell.Ticks].Time = r.paces[cell.Ticks].overdue(rec.tickGap, rec.period)
		}
		gap.unknown += e.Slack
		m.countRates(&part, gap)
		if m.felt != nil {
			m.feelGap(e.Felt, false)
		}
	}
	m.closeRound()
}

func (m *Meter) closeRound() {
	m.closeSecond()
	m.countPlayer(false)
	m.bot.closeRound()
}

// countWork takes the time that a tick took. With a tick number it goes to the room, where it counts once however many bots saw it.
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

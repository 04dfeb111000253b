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
	last       time.Duration // the start of the gap that is open
	heard      time.Duration // when the latest state came, even a stale one
	afterOne   bool          // the open gap began with a state, and not with the start of play
	gotState   bool
	beyondAcks bool  // a state of the session has had more than an ack
	repeats    int32 // repeats of the newest tick number that counted as new states
	stale      int32 // stale states since the latest new one
	began      time.Duration
	slack      time.Duration // of the latest state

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

// skipTo moves the start of the open gap to at, without recording a gap or counting a state.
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
		m.acknowledged(e, sent-time.Duration(lost)*m.recorder.period) // a lost state may have carried this ack already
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
		rec.count(measure.StaleTicks, 1)
	case counter.Restarted:
		move.Step = int64(math.Round(rec.rates.PerState()))
		if wasStarted {
			counting.Restarts++
			r.restartPaces()
		}
	default:
		rec.count(measure.StaleTicks, 1)
		r.stale++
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
	r.skipTo(max(r.last, r.heard)) // the states since then came in time, or the restart would have shown sooner
	return lost + m.newState(e, move)
}

// repeatIsNew reports whether a state that repeats the last tick number counts as new.
// It can only if --state-rate is above --tick-rate.
func (m *Meter) repeatIsNew(e *Event) bool {
	r, rec := &m.round, m.recorder
	statesPerTick := rec.rates.States / rec.rates.Ticks
	if statesPerTick <= 1 || float64(r.repeats) >= math.Ceil(statesPerTick) {
		return false
	}
	// The parts of a split state arrive together, and must count once. But separate states also arrive together if the bot reads
	// late.
	if e.Slack >= rec.period*3/4 { // this client always reads late, so go by their number alone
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

// newState records a new state's gap, and its part of the rates. move is zero if the state has no tick number.
func (m *Meter) newState(e *Event, move counter.Move) (lost int) {
	r, rec := &m.round, m.recorder
	from, missing := r.last, anyMissing
	m.newStates++
	if move.Change == counter.Advanced && move.Step > 0 && rec.rates.States <= rec.rates.Ticks {
		missing = int(min(math.Ceil(float64(move.Step)/rec.rates.PerState()), maxMissing)) - 1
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
	part.Rates[cell.States] = r.paces[cell.States].advance(e.Wire, float64(1+gap.lost), rec.period, rec.period)
	if move.Step > 0 {
		part.Rates[cell.Ticks] = r.paces[cell.Ticks].advance(e.Wire, float64(move.Step), rec.tickGap, rec.period)
	}
	if !r.gotState {
		gap.unknown += e.Slack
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
	perState := rec.rates.PerState()
	missing, whole := statesLeftOut(step, rec.rates)
	missing -= int64(onLink)
	if missing > 0 && whole && float64(step) <= elapsed.Seconds()*rec.rates.Ticks+perState+0.5 {
		rec.stats.Loss.States += missing
		rec.stats.Loss.Runs++
	}
}

// countRates adds one gap's part of the rates to this second. A pause that the user allows stays out of the 5 s windows, and
// counts only for the whole.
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

// stopPlay ends a stretch of play. It records the gap that is still open, and the acks that are overdue.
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
		// If the user allows pauses, the server may have ticked on during this one, so it costs no ticks.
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
	game := &m.recorder.games[m.bot.group]
	game.hasTicks, m.bot.beyondAcks = game.hasTicks || m.round.ticks.Started(), m.bot.beyondAcks || m.round.beyondAcks
	m.bot.closeRound()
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

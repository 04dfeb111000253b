package track

import (
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/counter"
	"github.com/arena/arena/internal/judge/measure"
)

// round is an unbroken stretch of play in one room. Its moments are Wire times.
type round struct {
	last       time.Duration // the start of the gap that is open
	heard      time.Duration // when the latest state came, even a stale one
	afterOne   bool          // the open gap began with a state, and not with the start of play
	gotState   bool
	beyondAcks bool          // a state of the session has had more than an ack
	hasCopies  bool          // a tick of the session has come more often than it has states
	repeats    int32         // repeats of the newest tick number that counted as new states
	quiet      time.Duration // the longest time without even a stale state, since the latest new one
	began      time.Duration
	slack      time.Duration // of the latest state

	ticks  counter.Tick
	paces  [2]pace // by cell.Ticks and cell.States
	worked measure.TickTime
}

// gotStateBeforeRound notes a state that is not due. A simulated link may have let it overtake the message that began its round.
func (m *Meter) gotStateBeforeRound(at time.Duration) {
	if m.steady.To == 0 || at-m.steady.To > usualGap(m.recorder.period) {
		m.steady.From = at
	}
	m.steady.To = at
}

// expectStates opens the first gap: at the round's start, or after the states that overtook it, if those came steadily from then on.
func (m *Meter) expectStates(e *Event) {
	m.round.last, m.round.afterOne, m.round.paces = e.Wire, false, [2]pace{}
	if m.steady.From <= e.Wire+usualGap(m.recorder.period) {
		m.round.last = max(e.Wire, m.steady.To)
	}
	m.inputs.acked = m.inputs.sent
	m.playFrom, m.sentBefore = e.Felt, m.inputs.sent
	m.recorder.playing.change(+1, e.Felt)
	if m.felt != nil {
		*m.felt = felt{last: e.Felt}
	}
}

func (r *round) begin(e *Event) {
	r.began, r.gotState = e.Wire, false
	r.ticks.NewRound()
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
		if from, to := r.ticks.Undecided(rec.rates); to > from {
			m.Hide(from, min(to, e.Wire), measure.MayRestart)
		}
		m.sampleOverdue(e)
		m.countOwnInputs(e)
		part := cell.Cell{Span: cell.Span{From: r.last, To: e.Wire}}
		gap := m.closeGap(e, anyMissing, false)
		part.Rates[cell.States].Time = r.paces[cell.States].overdue(rec.period, rec.period)
		// If the user allows pauses, the server may have ticked on during this one, so it costs no ticks.
		if gap.longest > rec.cohort.Limits.Pause && (r.ticks.Started() || !r.gotState) {
			part.Rates[cell.Ticks].Time = r.paces[cell.Ticks].overdue(rec.tickGap, rec.period)
		}
		m.countRates(&part, gap)
		if m.felt != nil {
			m.feelGap(e.Felt, false)
		}
	}
	m.closeRound()
}

func (m *Meter) closeRound() {
	m.second.unknown += m.round.slack // the round's last state may have come that much earlier
	m.closeSecond()
	m.countPlayer(false)
	game := &m.recorder.games[m.bot.group]
	game.hasTicks, m.bot.beyondAcks = game.hasTicks || m.round.ticks.Started(), m.bot.beyondAcks || m.round.beyondAcks
	m.bot.closeRound()
}

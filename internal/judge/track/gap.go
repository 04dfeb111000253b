package track

import (
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

const (
	maxMissing = 1 << 20
	anyMissing = maxMissing // stands for "unknown": there is no tick number to count missing states by
)

// gap is the time from one new state to the next, or to the end of play.
type gap struct {
	lost    int           // states within it that a simulated link lost; they cut it into pieces
	longest time.Duration // the longest piece
	unknown time.Duration // the part of it that is unknown time, for the rates
	isLate  bool          // it is longer than usual, even without its unknown part
	isPause bool          // it is over the default arrival.max, but within the user's own limit

	doubtFrom time.Duration // an unseen message may have ended the round then; 0 if none did
	maybeLost int           // further states that the link may or may not have lost
}

// closeGap ends the open gap at an event, and records it. missing is the number of states that the tick numbers skipped.
//
// whole says that the gap runs from one state to the next. A partial gap, at the start or end of play, is recorded only if it is
// over a period long, because short ones would lower the percentiles.
func (m *Meter) closeGap(e *Event, missing int, whole bool) gap {
	g := m.passUnseen(e, missing)
	if g.maybeLost > 0 {
		m.Hide(max(m.round.last, e.Wire-time.Duration(g.maybeLost)*m.recorder.period), e.Wire, measure.Lost)
	}
	m.closePiece(&g, e.Wire, e.Slack, whole || g.lost > 0 && e.Kind == GotState)
	return g
}

// passUnseen splits the open gap at each state that a simulated link lost. An unseen message counts as such a state if it has a
// state's size and came when a state was missing. Any other unseen message may have ended the round, so the silence after it is
// unknown time.
func (m *Meter) passUnseen(e *Event, missing int) (g gap) {
	r, period := &m.round, m.recorder.period
	from := r.last
	if e.Hold.Of != 0 {
		m.passHold(e)
	}
	if missing == 0 && e.Wire-r.last <= usualGap(period) {
		return g
	}
	others := 0
	for _, u := range e.Unseen {
		if u.Wire < from || u.Wire > e.Wire {
			continue
		}
		isState := u.LikeState && g.lost < missing && u.Wire-r.last >= period/2 && e.Wire-u.Wire >= period/2
		if isState {
			m.closePiece(&g, u.Wire, 0, r.afterOne || g.lost > 0)
			g.lost++
		} else {
			others++
		}
		if g.doubtFrom == 0 && u.Wire >= r.heard && (!isState || missing == anyMissing) {
			g.doubtFrom = u.Wire
		}
	}
	if missing != anyMissing {
		g.maybeLost = min(others, missing-g.lost)
	}
	return g
}

// passHold handles the link's part of the wait for a first state. That part is left out if the server was waiting for the bot: the
// state follows at once on the opening of a connection that it needed, or on the bot's answer to the round's start. Otherwise the
// server may as well have hung, so it is unknown time.
func (m *Meter) passHold(e *Event) {
	r, rec, hold := &m.round, m.recorder, e.Hold
	game, wait := &rec.games[m.bot.group], e.Wire-r.last
	if hold.Of == Start && e.Kind == GotState && !game.startsUnasked {
		game.startsUnasked = true
		if game.longestAsked.Value > 0 { // so that earlier wait may have been a hang after all
			rec.stats.AddUnknown(measure.Held, measure.Unknown{Longest: game.longestAsked})
		}
	}
	waited := hold.Of == Handshake || hold.Of == Handover && !r.gotState || hold.Of == Answer && !game.startsUnasked
	switch held := min(hold.Length, wait-rec.period); {
	case held <= 0:
	case waited && e.Wire-hold.Until <= usualGap(rec.period):
		if hold.Of == Answer && e.Kind == GotState {
			game.longestAsked.Merge(measure.Maximum{Value: wait, At: r.last, Room: m.roomName(), Bot: m.botIndex})
		}
		r.last += held
		r.restartPaces()
	case wait > usualGap(rec.period):
		m.Hide(hold.Until-held, hold.Until, measure.Held)
	}
}

// closePiece records the time from the start of the open gap to until as one arrival sample, and opens the next gap there.
func (m *Meter) closePiece(g *gap, until, slack time.Duration, whole bool) {
	r, rec := &m.round, m.recorder
	from, length := r.last, until-r.last
	r.last = until
	if length > rec.period { // a late reader adds to a gap, and takes as much from the next
		length = max(rec.period, length-slack)
	}
	if silence := length - usualGap(rec.period); silence > 0 {
		r.paces[cell.Ticks].silence += silence
		r.paces[cell.States].silence += silence
		if g.doubtFrom > 0 {
			m.Hide(max(from, g.doubtFrom), until, measure.Lost)
		}
		// Some servers send a state only in answer to an input. That can explain a gap which ends as soon as an input gets through.
		if held, released := m.inputs.heldBack(from); held < min(released, until) && released >= until-rec.period/2 {
			m.Hide(max(from, held), min(released, until), measure.Held)
		}
	}
	unknown, forRates := m.accountUnknown(from, until)
	g.unknown += forRates
	g.longest = max(g.longest, length)
	if !whole && length <= rec.period {
		return
	}
	x := measure.NewSample(from, length, unknown)
	m.record(cell.Gaps, x)
	if rec.isPause(length) {
		g.isPause, m.inputs.pausedUntil = true, until
		return
	}
	m.countLate(cell.Gaps, x)
	if x.Known > usualGap(rec.period) {
		g.isLate = true
		m.noteSilence(x)
	}
}

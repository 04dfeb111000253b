package track

import (
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

const (
	maxMissing = 1 << 20
	anyMissing = maxMissing // no tick says how many states are missing
)

// gap is the time from one new state to the next, or to the end of play.
type gap struct {
	lost    int           // states within it that a simulated link accounts for, which cut it into pieces
	longest time.Duration // of those pieces
	unknown time.Duration // in which states or ticks may have gone missing
	isPause bool          // it would fail by default, and the user allows it

	doubtFrom time.Duration // an unseen message may have ended the round then; 0 if none did
	maybeLost int           // further states that the link may or may not have lost
}

// closeGap judges the open gap, which ends with an event. missing is how many states its ticks say did not come.
// A gap that does not run from state to state counts only if it is over a period long, or it would flatter the server.
func (m *Meter) closeGap(e *Event, missing int, whole bool) gap {
	g := m.passUnseen(e, missing)
	if g.maybeLost > 0 {
		m.Hide(max(m.round.last, e.Wire-time.Duration(g.maybeLost)*m.recorder.period), e.Wire, measure.Lost)
	}
	m.closePiece(&g, e.Wire, e.Slack, whole || g.lost > 0 && e.Kind == GotState)
	return g
}

// passUnseen takes out of the open gap what a simulated link did. A message that looks like a state, and came when one was
// missing, shows that the server sent that state. Any other leaves the silence after it unknown, for it may have ended the round.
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

// passHold starts the wait for a first state when the link let the bot through to the server. But a server that did not then
// go on at once, or that has begun other rounds without an answer, may not have been waiting at all. That time is unknown.
func (m *Meter) passHold(e *Event) {
	r, rec, hold := &m.round, m.recorder, e.Hold
	game := &rec.games[m.bot.group]
	game.startsUnasked = game.startsUnasked || hold.Of == Start && e.Kind == GotState
	switch held := min(hold.Length, e.Wire-r.last-rec.period); {
	case held <= 0:
	case e.Wire-hold.Until > usualGap(rec.period), hold.Of == Answer && game.startsUnasked:
		m.Hide(hold.Until-held, hold.Until, measure.Held)
	default:
		r.last += held
		r.restartPaces()
	}
}

// closePiece takes the time until a moment as one sample.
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
	} else {
		m.countLate(cell.Gaps, x)
	}
}

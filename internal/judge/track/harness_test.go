package track

import (
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/tally"
)

const (
	ms     = time.Millisecond
	period = 50 * ms
)

var (
	twenty = cell.Band{Target: 20, Least: 20, Most: 20, PerState: 1}
	cohort = measure.Cohort{Target: measure.Target{TickRate: 20, StateRate: 20}, Limits: measure.Limits{
		P99:   map[string]time.Duration{measure.Arrival: 75 * ms, measure.Tick: 25 * ms, measure.InputAck: 150 * ms},
		Rates: cell.Limits{twenty, twenty}, LongestGap: 250 * ms,
	}}
)

// loop is a recorder that never stalls, unless it is told to.
type loop struct {
	*Recorder
	players []*player
	flushed time.Duration
	totals  *tally.Totals
}

func newLoop(c measure.Cohort) *loop {
	return &loop{Recorder: NewRecorder(c, &Stalls{}), totals: tally.New([]measure.Cohort{c})}
}

// player sends one session's events.
type player struct {
	*Meter
	seq int64
}

func (l *loop) dial(bot int) *player {
	l.players = append(l.players, &player{Meter: l.NewBot(bot, 0).NewMeter(period, 0)})
	return l.players[len(l.players)-1]
}

func (l *loop) join(bot int, room string) *player {
	p := l.dial(bot)
	p.Joined(room, 0)
	return p
}

func (l *loop) at(now time.Duration) time.Duration {
	l.stalls.polled = now
	return now
}

func (l *loop) batch(to time.Duration) measure.Batch {
	batch := measure.Batch{From: l.flushed, To: to, Stall: l.stalls.TakeLongest()}
	l.Flush(&batch)
	l.flushed = to
	return batch
}

// closeSecond does what the clock does once a second, and returns the run so far.
func (l *loop) closeSecond(now time.Duration) *tally.Summary {
	for _, p := range l.players {
		p.bot.CloseSecond(p.Meter, &Event{Kind: Left, Felt: now, Wire: now})
	}
	l.totals.Add(l.batch(now))
	return l.totals.Summary()
}

// end ends the run.
func (l *loop) end(now time.Duration) *measure.Stats {
	for _, p := range l.players {
		p.see(Left, now)
		p.bot.Finish(now)
	}
	l.totals.Add(l.batch(now))
	return &l.totals.Summary().Cohorts[0]
}

func (p *player) see(kind Kind, at time.Duration) { p.Observe(&Event{Kind: kind, Felt: at, Wire: at}) }

func (p *player) Joined(room string, at time.Duration) {
	p.Observe(&Event{Kind: Joined, Room: room, Felt: at, Wire: at})
}

func (p *player) Ticked(state State, at time.Duration, unseen ...Unseen) {
	p.Observe(&Event{Kind: GotState, State: state, Felt: at, Wire: at, Unseen: unseen})
}

func (p *player) Input(due, now time.Duration) int64 {
	p.seq++
	p.Planned(due, now)
	p.Observe(&Event{Kind: SentInput, Seq: p.seq, Felt: due, Wire: due})
	return p.seq
}

func tick(n int64) State { return State{Tick: n, HasTick: true} }

// play gives each player a punctual state for each tick from one up to another, and closes the seconds.
func (l *loop) play(from, to int64) {
	for n := from; n < to; n++ {
		now := l.at(time.Duration(n) * period)
		for _, p := range l.players {
			p.Ticked(tick(n), now)
		}
		if n%20 == 0 {
			l.closeSecond(now)
		}
	}
}

// worst returns the worst grade of any bot or room.
func worst(s *measure.Stats) (grade cell.Grade) {
	for i := range s.Whole {
		grade = max(grade, s.Whole[i].Grade, s.Windows[i].Grade)
	}
	return grade
}

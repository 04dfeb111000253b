package track

import (
	"time"

	"github.com/arena/arena/internal/judge/cell"
)

// Bot holds one bot's figures across all its sessions. They carry over, so a server cannot hide a fault behind short rounds or a
// rejoin.
type Bot struct {
	recorder     *Recorder
	index, group int
	lastRoom     string

	round, whole cell.Cell
	rounds       int
	window       cell.Window
	asWhole      cell.Subject
	inWindows    cell.Subject

	standing   standing
	played     bool          // it got a state
	silenced   bool          // it counts in Cadence.Silenced
	beyondAcks bool          // one of its states had more than an ack
	timeIn     time.Duration // waiting or playing, in the sessions that have ended
	leftAt     time.Duration // when the latest session ended
	wait       wait
}

type standing uint8

const (
	untried standing = iota
	alwaysJoined
	failedToJoin
)

// NewBot starts the figures of bot number index. All bots of one group must speak the same protocol.
func (r *Recorder) NewBot(index, group int) *Bot {
	for len(r.games) <= group {
		r.games = append(r.games, game{})
	}
	r.ghost.recorder.games = r.games
	return &Bot{recorder: r, index: index, group: group, asWhole: cell.Subject{Bot: index}, inWindows: cell.Subject{Bot: index}}
}

func (b *Bot) getIn(at time.Duration) {
	if b.wait.open && b.leftAt > 0 { // the wait has run on from the last session
		b.timeIn += max(0, at-b.leftAt)
	}
	if b.standing == untried {
		b.standing = alwaysJoined
		b.recorder.stats.Joined++
	}
}

func (b *Bot) failToJoin() {
	if b.standing == alwaysJoined {
		b.recorder.stats.Joined--
	}
	b.standing = failedToJoin
}

func (b *Bot) getOut(e *Event, entered time.Duration) {
	b.timeIn += max(0, e.Felt-entered)
	b.leftAt = e.Felt
	b.doubtWait(e.Doubt)
}

// beginPlay notes a round's first state.
func (b *Bot) beginPlay() {
	b.rounds++
	if b.wait.offered {
		b.endWaitInRound()
	}
	if !b.played {
		b.played = true
		b.recorder.stats.Played++
	}
}

// slide adds a second of play to the bot's window.
func (b *Bot) slide(second cell.Cell) { b.window.Add(second, b.judgeWindow) }

func (b *Bot) judgeWindow(window *cell.Cell) {
	r := b.recorder
	b.inWindows.Report(r.cohort.Limits.Rates.JudgeWindow(window, &b.whole), b.lastRoom, &r.stats.Windows)
}

// closeRound judges the rates of the round that has just ended. One round may have too few samples to judge the share of late
// ones, so Finish judges that share over all the bot's play.
func (b *Bot) closeRound() {
	b.round.Late = [3]cell.Late{}
	b.judgeWhole(&b.round, cell.Whole{Rounds: 1, RunLength: Forever}) // the run may go on for long, so no short round is half of it
	b.round = cell.Cell{}
}

func (b *Bot) judgeWhole(c *cell.Cell, whole cell.Whole) {
	r := b.recorder
	b.asWhole.Report(r.cohort.Limits.Rates.JudgeWhole(c, whole), b.lastRoom, &r.stats.Whole)
}

// Finish judges all the bot's play. Its last session must have ended.
func (b *Bot) Finish(now time.Duration) {
	b.window.End(b.judgeWindow)
	b.judgeWhole(&b.whole, cell.Whole{Rounds: b.rounds, RunLength: b.recorder.stalls.polled})
	b.StopWaiting(now)
	b.handOverStranded()
}

// CloseSecond must be called once a second for each bot, before the recorder's Flush. It closes the current cell of the bot's
// session m, which is nil between sessions.
//
// It also copies the bot and ends the copy with the event leaving, as if the run were over. That is how the live page and
// --fail-fast see a gap that is still open.
func (b *Bot) CloseSecond(m *Meter, leaving *Event) {
	ghost := &b.recorder.ghost
	if m != nil && m.phase == Playing {
		m.closeSecond()
		m.room.compareTick(m)
	}
	ghost.bot = *b
	ghost.bot.recorder = ghost.recorder
	if m != nil && m.phase != Gone {
		ghost.copyOf(m).Observe(leaving)
		if m.room != nil {
			m.room.OpenGap.Merge(samplesAt(&ghost.room.Samples, cell.Gaps).Longest)
		}
	}
	ghost.bot.Finish(leaving.Felt)
}

// ghost holds the copies that CloseSecond ends, and the recorder that takes their figures.
type ghost struct {
	recorder *Recorder
	bot      Bot
	meter    Meter
	room     room
	felt     felt
}

func (g *ghost) copyOf(m *Meter) *Meter {
	stretches := g.meter.unknown.stretches[:0]
	stretches = append(stretches, m.unknown.stretches...)
	g.meter = *m
	g.meter.recorder, g.meter.bot, g.meter.unknown.stretches = g.recorder, &g.bot, stretches
	if m.room != nil {
		clear(g.room.Samples)
		g.room.Name, g.meter.room = m.room.Name, &g.room
	}
	if m.felt != nil {
		g.felt, g.meter.felt = *m.felt, &g.felt
	}
	return &g.meter
}

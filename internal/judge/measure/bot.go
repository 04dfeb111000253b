package measure

import (
	"math"
	"time"
)

// Bot is what is measured of one bot through all its sessions, so that neither
// short rounds nor a rejoin give a fault a fresh start.
type Bot struct {
	ticks, states botRate
	gaps, acks    streak
	tickTimes     Samples // as this bot saw them, whatever its room is called

	recorder     *Recorder
	meter        *Meter // of its latest session
	index, group int
	standing     standing
	rounds       int
	lastRoom     string

	played      bool          // it got a state
	timeIn      time.Duration // waiting or playing, in the sessions that have ended
	leftAt      time.Duration // the end of the latest of those
	needsStates bool
	wait        wait
}

type standing uint8

const (
	untried standing = iota
	alwaysJoined
	failedToJoin
)

// botRate follows a bot's ticks or its states.
type botRate struct {
	window  window
	overall Rate
	slumped bool
}

// NewBot returns the measures of bot number index. The bots of a group speak one protocol.
func (r *Recorder) NewBot(index, group int) *Bot {
	b := &Bot{recorder: r, index: index, group: group}
	r.bots = append(r.bots, b)
	return b
}

// finish hands over the figures that cover the bot's whole run.
func (b *Bot) finish(now time.Duration) {
	r := b.recorder
	b.StopWaiting(now)
	b.handOverStranded()

	// The jitter at the two ends of each round adds up as random errors do.
	errors := toleratedEvents * math.Sqrt(float64(b.rounds))
	r.stats.StatePaces.Overall.KeepSlowest(b.overall(b.states.overall, r.cohort.StateRate, errors))
	r.stats.TickPaces.Overall.KeepSlowest(b.overall(b.ticks.overall, r.cohort.TickRate, errors*r.cohort.ticksPerState()))

	b.judgeAsRoom(tickSeries, b.tickTimes, r.period)
	b.judgeAsRoom(arrivalSeries, b.gaps.unflagged(), r.period)
	if b.meter != nil {
		b.judgeAsRoom(inputAckSeries, b.acks.unflagged(), b.meter.inputs.period)
	}
}

// judgeAsRoom holds all of a bot's samples, which come a period apart, to the share that a room may have
// past the limit. The others in its room would hide it, and so would rooms that share a name or have none.
func (b *Bot) judgeAsRoom(index int, seen Samples, period time.Duration) {
	allowed := max(MaxShareOver*float64(seen.Count), float64(marginAt(period)))
	if float64(seen.Over) <= allowed {
		return
	}
	played, certain := b.states.overall, float64(seen.CorrectedOver) > allowed
	b.recorder.series[index].outlier.merge(Outlier{Bots: 1, Samples: seen, Bot: b.index, From: played.From, To: played.To, Certain: certain})
}

func (b *Bot) overall(rate Rate, target, errors float64) Pace {
	return Pace{Rate: rate, Tolerance: toleranceOf(target, errors, rate.Time), Bot: b.index, Room: b.lastRoom}
}

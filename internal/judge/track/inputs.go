package track

import (
	"fmt"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/counter"
	"github.com/arena/arena/internal/judge/measure"
)

const (
	inputMemory = 128 // inputs whose own times are kept. Older ones are taken to be a period apart.
	maxLumps    = 64  // inputs that are acked together are sampled in so many groups, or a day without acks could not end on time
)

// inputs follows a session's inputs from their plan to their acks.
type inputs struct {
	period            time.Duration
	sent, left, acked int64         // the latest seq to have come so far
	latest, leftAt    time.Duration // of the inputs sent and left
	// times is nil while all inputs have kept to their period and left at once.
	times *[inputMemory]inputTimes

	pausedUntil time.Duration // the end of the latest gap that the user allows
	expectsAcks bool
	counter     counter.Ack
}

type inputTimes struct{ felt, wire time.Duration }

func (in *inputs) add(seq int64, felt, wire time.Duration) {
	if in.times == nil && (wire != felt || in.acked < in.sent && felt != in.latest+in.period) {
		times := new([inputMemory]inputTimes)
		for earlier := max(0, in.sent-inputMemory+1); earlier <= in.sent; earlier++ {
			times[earlier%inputMemory] = in.timesOf(earlier)
		}
		in.times = times
	}
	in.sent, in.latest = seq, felt
	if in.times != nil {
		in.times[seq%inputMemory] = inputTimes{felt, wire}
	}
	if wire != OnItsWay {
		in.left = seq
	}
}

func (in *inputs) leave(seq int64, at time.Duration) {
	for next := max(in.left+1, in.sent-inputMemory+1); next <= seq; next++ {
		in.times[next%inputMemory].wire = at
	}
	in.left, in.leftAt = max(in.left, seq), at
}

// recall takes back the departure of the open inputs that left after a moment. They leave with the next one.
func (in *inputs) recall(after time.Duration) {
	for in.left > in.acked && in.timesOf(in.left).wire >= after {
		in.left--
	}
}

func (in *inputs) timesOf(seq int64) inputTimes {
	if in.times == nil {
		at := in.latest - time.Duration(in.sent-seq)*in.period
		return inputTimes{at, at}
	}
	kept := max(seq, in.sent-inputMemory+1)
	times, earlier := in.times[kept%inputMemory], time.Duration(kept-seq)*in.period
	switch times.wire {
	case times.felt:
		return inputTimes{times.felt - earlier, times.wire - earlier}
	case OnItsWay:
		return inputTimes{times.felt - earlier, in.leftAt}
	default: // a link may have let them all go at once
		return inputTimes{times.felt - earlier, times.wire}
	}
}

// Planned counts an input that was due at one moment and goes out at another. It reports whether that is over a period late.
func (m *Meter) Planned(due, now time.Duration) (late bool) {
	rec := m.recorder
	rec.stats.Inputs++
	rec.series[lagSeries].Add(measure.NewSample(due, now-due, 0), m.roomName())
	if late = now-due > max(m.inputs.period, minStall); late { // no loop keeps to its plan more finely than minStall
		rec.stats.LateInputs++
		m.Hide(due, now, measure.Late)
	}
	return late
}

// countOwnInputs holds the inputs of a bot that times them itself against its stretch of play, which an event ends.
// The first and the last may each fall outside it. A bot that sends too many does not make up for one that sends too few.
func (m *Meter) countOwnInputs(e *Event) {
	if rec := m.recorder; rec.games[m.bot.group].timesInputs {
		due := max(0, int64((e.Felt-e.Slack-m.playFrom)/m.inputs.period)-1)
		rec.stats.OwnInputsDue += due
		rec.stats.OwnInputsSent += min(due, m.inputs.sent-m.sentBefore)
	}
}

// acknowledged takes a state's ack, which the server may have sent as early as at.
func (m *Meter) acknowledged(e *Event, at time.Duration) {
	in, rec, seq := &m.inputs, m.recorder, e.State.Ack
	if !in.expectsAcks {
		in.expectsAcks, rec.games[m.bot.group].hasAcks = true, true
	}
	rec.stats.WithAck++
	if seq > in.sent {
		m.Violation(measure.AckOfUnsent, fmt.Sprintf("ack %d after seq %d", seq, in.sent), e.Felt)
		return
	}
	if !e.State.Strict {
		var bits int
		seq, bits = in.counter.Read(seq, in.acked, in.sent)
		rec.stats.Counting.AckBits = max(rec.stats.Counting.AckBits, bits)
	}
	m.sampleAcks(seq, at, e)
}

// sampleOverdue gives each input that has waited too long its age at the end of a round, if the bot's protocol has acks.
func (m *Meter) sampleOverdue(e *Event) {
	in, rec := &m.inputs, m.recorder
	if !in.expectsAcks && !rec.games[m.bot.group].hasAcks {
		return
	}
	seenUntil := e.Wire - e.Hold.Length
	for _, u := range e.Unseen {
		if u.Wire >= m.round.heard { // the acks may be in that message
			seenUntil = min(seenUntil, u.Wire)
			break
		}
	}
	overdue := *in
	overdue.recall(seenUntil - e.Slack - measure.AckPeriods*rec.period)
	m.sampleAcks(overdue.left, seenUntil, e)
}

// sampleAcks ends the wait of the inputs up to seq.
func (m *Meter) sampleAcks(seq int64, wire time.Duration, e *Event) {
	in := &m.inputs
	lump := max(1, (seq-in.acked)/maxLumps)
	for in.acked < seq {
		first, n := in.acked+1, min(lump, seq-in.acked)
		times := in.timesOf(first)
		in.acked += n
		if m.felt != nil {
			m.feel(m.group().acks, times.felt, e.Felt, roundTrip, n)
		}
		if first > in.left { // the link holds something that was sent before it, which the server did not wait for
			continue
		}
		x := m.sampleSince(times.wire, wire, roundTrip)
		x.Value, x.Known, x.Count = max(0, x.Value-e.Slack), max(0, x.Known-e.Slack), n
		m.record(cell.Acks, x)
		// A pause is still open here if it ends the round.
		if times.wire >= in.pausedUntil && !m.recorder.isPause(wire-m.round.last) {
			m.countLate(cell.Acks, x)
		}
	}
}

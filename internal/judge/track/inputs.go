package track

import (
	"fmt"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/counter"
	"github.com/arena/arena/internal/judge/measure"
)

const (
	// The times of the latest inputs are kept, and older ones are taken to be a period apart.
	// A simulated link may hold many, and only their own times show how long the server took.
	leastMemory, mostMemory = 128, 2048

	maxLumps = 64 // the most samples for one ack, so that an ack for a day of inputs takes no long loop
)

// inputs tracks a session's inputs, from when each was due until it is acked.
type inputs struct {
	period            time.Duration
	sent, left, acked int64         // the newest seq that was sent, that left the simulated link, and that was acked
	latest, leftAt    time.Duration // when the newest input was due, and when the newest one left the link
	// times stays nil while every input is exactly a period after the last and leaves at once, since its time can then be
	// computed.
	times []inputTimes

	ackedAt time.Duration // when the latest message with an ack came
	unseen  time.Duration // when the first message after that one came, of those that the bot has not got; 0 if none did
	inState bool          // that ack came as part of a state, and not in a message of its own

	pausedUntil time.Duration // the end of the latest gap that the user allows
	expectsAcks bool
	counter     counter.Ack
}

type inputTimes struct{ felt, wire time.Duration }

func (in *inputs) add(seq int64, felt, wire time.Duration) {
	switch size := in.memory(); {
	case size == 0 && (wire != felt || in.acked < in.sent && felt != in.latest+in.period):
		in.remember(leastMemory)
	case wire == OnItsWay && in.expectsAcks && seq-in.acked > size && size < mostMemory:
		in.remember(2 * size)
	}
	in.sent, in.latest = seq, felt
	if in.times != nil {
		in.times[seq%in.memory()] = inputTimes{felt, wire}
	}
	if wire != OnItsWay {
		in.left = seq
	}
}

func (in *inputs) memory() int64 { return int64(len(in.times)) }

// remember makes room for the times of so many inputs.
func (in *inputs) remember(size int64) {
	times := make([]inputTimes, size)
	for seq := max(0, in.sent-size+1); seq <= in.sent; seq++ {
		times[seq%size] = in.timesOf(seq)
	}
	in.times = times
}

func (in *inputs) leave(seq int64, at time.Duration) {
	for next := max(in.left+1, in.sent-in.memory()+1); next <= seq; next++ {
		in.times[next%in.memory()].wire = at
	}
	in.left, in.leftAt = max(in.left, seq), at
}

// recall marks the unacked inputs that left after the given time as not having left. Their wait for an ack then starts when the
// next input leaves.
func (in *inputs) recall(after time.Duration) {
	for in.left > in.acked && in.timesOf(in.left).wire >= after {
		in.left--
	}
}

// heldBack returns the stretch after a moment in which an input was due at the server, and a simulated link let none through.
func (in *inputs) heldBack(after time.Duration) (from, to time.Duration) {
	if in.times == nil {
		return 0, 0
	}
	to = Forever
	for seq := in.left; seq > max(0, in.sent-in.memory()); seq-- {
		times := in.timesOf(seq)
		if times.wire <= after {
			if times.wire == times.felt || seq == in.sent {
				break
			}
			return times.wire + in.period, to
		}
		to = times.wire
	}
	return 0, 0
}

// noteUnseen looks for a message that a simulated link kept from the bot, and that may have held a newer ack.
func (in *inputs) noteUnseen(e *Event) {
	for _, u := range e.Unseen {
		if in.unseen == 0 && in.ackedAt < u.Wire && u.Wire < e.Wire {
			in.unseen = u.Wire
		}
	}
}

func (in *inputs) timesOf(seq int64) inputTimes {
	if in.times == nil {
		at := in.latest - time.Duration(in.sent-seq)*in.period
		return inputTimes{at, at}
	}
	kept := max(seq, in.sent-in.memory()+1)
	times, earlier := in.times[kept%in.memory()], time.Duration(kept-seq)*in.period
	switch times.wire {
	case times.felt:
		return inputTimes{times.felt - earlier, times.wire - earlier}
	case OnItsWay:
		return inputTimes{times.felt - earlier, in.leftAt}
	default: // a link may have let them all go at once
		return inputTimes{times.felt - earlier, times.wire}
	}
}

// Planned records how long after its due time an input goes out, as generator_lag. It reports whether that is over a period.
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

// countOwnInputs compares the inputs that an --exec client sent with those that were due, in the play that e ends. One input is
// forgiven, for the two ends. A surplus is not counted, so a fast bot cannot make up for a slow one.
func (m *Meter) countOwnInputs(e *Event) {
	if rec := m.recorder; rec.games[m.bot.group].timesInputs {
		due := max(0, int64((e.Felt-e.Slack-m.playFrom)/m.inputs.period)-1)
		rec.stats.OwnInputsDue += due
		rec.stats.OwnInputsSent += min(due, m.inputs.sent-m.sentBefore)
	}
}

// acknowledged handles a state's ack. at is the earliest time at which that ack may have arrived.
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
	rec.stats.Acked += max(0, seq-in.acked)
	in.inState = !e.State.isOnlyAck()
	m.sampleAcks(seq, at, e)
	in.ackedAt, in.unseen = max(in.ackedAt, at), 0
}

// sampleOverdue runs at the end of a round. If the game has acks, it records each input that has waited over three periods for
// one, with its wait so far. Otherwise a server could pass by never acking.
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

// sampleAcks records an input_ack sample for each unacked input up to seq. Its wait ends at wire.
func (m *Meter) sampleAcks(seq int64, wire time.Duration, e *Event) {
	in := &m.inputs
	var unknown time.Duration
	if !in.inState && in.unseen > 0 && seq > in.acked { // unlike a lost state, a lost ack leaves no trace in the ticks
		unknown = max(0, wire-in.unseen)
		m.recorder.stats.AddUnknown(measure.Lost, measure.Unknown{})
	}
	lump := max(1, (seq-in.acked)/maxLumps)
	for in.acked < seq {
		first, n := in.acked+1, min(lump, seq-in.acked)
		times := in.timesOf(first)
		in.acked += n
		if m.felt != nil {
			m.feel(m.group().acks, times.felt, e.Felt, roundTrip, n)
		}
		if first > in.left { // acked before it counted as having left: the link still holds earlier data
			continue
		}
		x := m.sampleSince(times.wire, wire, roundTrip)
		x.Value, x.Known, x.Count = max(0, x.Value-e.Slack), max(0, x.Known-e.Slack-unknown), n
		m.record(cell.Acks, x)
		// Acks that waited out a pause that the user allows are not late. The second test is for a pause that ends the round.
		if times.wire >= in.pausedUntil && !m.recorder.isPause(wire-m.round.last) {
			m.countLate(cell.Acks, x)
		}
	}
}

package measure

import (
	"fmt"
	"time"
)

// inputs follows a session's inputs from their plan to their acks.
type inputs struct {
	period      time.Duration
	sent, acked int64
	lastPlanned time.Duration // of input number sent
	pausedUntil time.Duration // the end of the latest gap that the user allows

	gotAck              bool
	lastAck, highestAck int64 // as the server gave them
}

// Planned notes that the bot's next input, due at planned, goes out now, and
// returns its seq. The inputs of a stretch of play must be planned one input period apart.
func (m *Meter) Planned(planned, now time.Duration) (seq int64, late bool) {
	in, stats := &m.inputs, &m.recorder.stats
	in.sent++
	in.lastPlanned = planned
	if m.link != nil {
		m.link.beginInput(in.sent)
	}
	// No loop keeps to its plan more finely than minStall.
	late = now-planned > max(in.period, minStall)
	stats.Inputs++
	if late {
		stats.LateInputs++
	}
	m.recorder.series[lagSeries].add(newSample(planned, now-planned, 0), m.roomName())
	return in.sent, late
}

func (m *Meter) acknowledged(ack int64, strict bool, at time.Duration) {
	in, r := &m.inputs, m.recorder
	if !in.gotAck {
		in.gotAck, r.acking[m.bot.group] = true, true
	}
	r.stats.WithAck++
	if ack > in.sent {
		m.Violation("an ack of an input that was never sent", fmt.Sprintf("ack %d after seq %d", ack, in.sent), at)
		return
	}
	seq := ack
	if ack < in.acked && ack != in.lastAck && !strict {
		var bits int
		seq, bits = in.unwrap(ack)
		r.stats.Counting.AckBits = max(r.stats.Counting.AckBits, bits)
	}
	in.lastAck, in.highestAck = ack, max(in.highestAck, ack)
	if in.acked >= seq {
		return
	}
	for in.acked < seq {
		m.countNextAck(at)
	}
	if m.link != nil {
		m.link.resending = false
	}
}

// unwrap returns the open input whose seq ends in the bits of a low ack, and how many bits those are.
// Without one, the ack is simply an old one.
func (in *inputs) unwrap(ack int64) (seq int64, bits int) {
	for _, bits := range counterBits {
		seq := in.acked + (ack-in.acked)&(1<<bits-1)
		if fits(ack, bits) && fits(in.highestAck, bits) && seq <= in.sent {
			return seq, bits
		}
	}
	return ack, 0
}

func (in *inputs) oldestUnacked() (planned time.Duration) {
	return in.lastPlanned - time.Duration(in.sent-in.acked-1)*in.period
}

func (m *Meter) countNextAck(at time.Duration) { m.countAcks(1, at) }

// countAcks gives the n oldest open inputs the age of the first.
func (m *Meter) countAcks(n int64, at time.Duration) {
	in, r := &m.inputs, m.recorder
	planned, known := in.oldestUnacked(), true
	if m.link != nil {
		m.feel(m.group().acks, planned, roundTrip, n)
		planned, known = m.inputReached(planned, at)
	}
	in.acked += n
	if !known {
		return
	}
	x := newSample(planned, at-planned, r.stalls.delay(planned, at, roundTrip))
	x.count = n
	m.record(inputAckSeries, x)
	// A pause is still open here if a new room or a new map ends it.
	if planned >= in.pausedUntil && !r.isPause(at-m.lastState) {
		m.bot.acks.add(x, r.series[inputAckSeries], m, in.period)
	}
}

// countUnacked gives each overdue input its age, if the bot's protocol has acks. Those past
// the histogram's range go in at once, or a day-long run without acks could not end on time.
func (m *Meter) countUnacked(now time.Duration) {
	in := &m.inputs
	if !m.recorder.acking[m.bot.group] {
		return
	}
	ancient := min(int64((now-in.oldestUnacked()-Longest)/in.period), in.sent-in.acked)
	if ancient > 0 {
		m.countAcks(ancient, now)
	}
	overdue := now - AckPeriods*m.recorder.period
	if l := m.link; l != nil {
		overdue = l.felt.now - l.roundTrip(l.felt.now) - AckPeriods*m.recorder.period
	}
	for in.acked < in.sent && in.oldestUnacked() < overdue {
		m.countNextAck(now)
	}
}

package track

import (
	"strings"
	"time"

	"github.com/arena/arena/internal/judge/measure"
)

// The methods here record what does not affect a bot's gaps, acks or rates: errors, traffic and a script's own measures.

const maxText = 300 // bytes kept of a server's or a script's text

// Connected notes that something listens at the server's address.
func (m *Meter) Connected() { m.recorder.stats.Sockets++ }

// Record adds a sample, which ended now, to a custom measure.
func (m *Meter) Record(name string, value, now time.Duration) error {
	return m.RecordInDoubt(name, value, now, 0, nil)
}

// RecordInDoubt is Record for a sample with an unknown part, such as a simulated link's delay. why explains that part.
func (m *Meter) RecordInDoubt(name string, value, now, part time.Duration, why *measure.Reason) error {
	index, err := m.recorder.customSeries(name)
	if err != nil {
		return err
	}
	if why != nil {
		m.recorder.stats.AddUnknown(*why, measure.Unknown{Doubts: 1})
	}
	m.record(index, measure.NewSample(now-value, value, part+m.unknownBetween(now-value, now, roundTrip)))
	return nil
}

// Count adds n to a custom counter.
func (m *Meter) Count(name string, n int64) error {
	index, err := m.recorder.customSeries(name)
	if err == nil {
		m.recorder.count(m.recorder.series[index].Name, n)
	}
	return err
}

// AbuseHandled counts an abuse case that the server answered as it should.
func (m *Meter) AbuseHandled() { m.recorder.count(measure.AbusesHandled, 1) }

// AbuseMishandled counts an abuse case that the server answered wrongly, as a violation.
func (m *Meter) AbuseMishandled(how string, now time.Duration) {
	m.cause(measure.Violation, "a broken promise", how, now, m.stalledFatally(now, oneWay))
}

// Violation counts something that the protocol forbids.
func (m *Meter) Violation(name, detail string, at time.Duration) {
	m.cause(measure.Violation, name, detail, at, false)
}

// GeneratorFault counts a failure of the bots themselves.
func (m *Meter) GeneratorFault(name, detail string, at time.Duration) {
	m.cause(measure.GeneratorFault, name, detail, at, true)
}

// Hint adds a sentence to the report's notes. A repeated hint appears once, with {bots} replaced by the number of calls, as in "2
// bots are". If bots did not get in or got no states, the diagnosis gives it as a likely cause.
func (m *Meter) Hint(text string) { measure.AddBounded(&m.recorder.stats.Hints, shorten(text), 1) }

// Note is Hint for a mistake that cannot make a check fail.
func (m *Meter) Note(text string) { measure.AddBounded(&m.recorder.stats.Notes, shorten(text), 1) }

// Spent notes how much of the generator's time went to some part of a script.
func (m *Meter) Spent(part string, spent time.Duration) {
	measure.AddBounded(&m.recorder.stats.Spent, part, spent)
}

func (m *Meter) cause(kind measure.Kind, name, detail string, at time.Duration, doubtful bool) {
	c := measure.Cause{Kind: kind, Name: shorten(name), Count: 1, Detail: shorten(detail), At: at, Room: m.roomName()}
	if doubtful {
		c.Doubtful = 1
	}
	m.recorder.stats.AddCause(c)
}

func shorten(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}

// Sent counts what the bot sends.
func (m *Meter) Sent(bytes, messages int) {
	if m.countsTraffic {
		m.recorder.stats.Traffic.UpBytes += int64(bytes)
		m.recorder.stats.Traffic.UpMessages += int64(messages)
	}
}

// Received counts what the bot gets.
func (m *Meter) Received(bytes, messages int) {
	if m.countsTraffic {
		m.recorder.stats.Traffic.DownBytes += int64(bytes)
		m.recorder.stats.Traffic.DownMessages += int64(messages)
	}
}

// countTraffic turns the counting of traffic on or off, so that logins and queues stay out of a player's mean.
func (m *Meter) countTraffic(on bool, at time.Duration) {
	switch on = on && !m.secondHand; {
	case on && !m.countsTraffic:
		m.recorder.counted.change(+1, at)
	case !on && m.countsTraffic:
		m.recorder.counted.change(-1, at)
	}
	m.countsTraffic = on
}

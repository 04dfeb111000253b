package track

import (
	"math"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/measure"
)

// Forever is the end time of an unknown stretch that is still open.
const Forever time.Duration = math.MaxInt64

const maxStretches = 16

// unknownTime lists the latest stretches of a session in which arena cannot tell what the server did, oldest first.
// The loop's stalls are not among them, since all its bots share those.
type unknownTime struct {
	stretches []stretch
	until     time.Duration // the latest end among them
}

// after returns nil if all stretches have ended by at, and otherwise all of them. The nil case spares most samples a cache miss.
func (u *unknownTime) after(at time.Duration) []stretch {
	if u.until <= at {
		return nil
	}
	return u.stretches
}

type stretch struct {
	from, to time.Duration
	why      measure.Reason
}

// Hide marks the time between two moments as unknown: arena cannot tell what the server did in it. If to is Forever, the stretch
// stays open until a later call with the same reason gives its end.
func (m *Meter) Hide(from, to time.Duration, why measure.Reason) {
	u := &m.unknown
	u.add(stretch{from, to, why})
	u.until = 0
	for i := range u.stretches {
		u.until = max(u.until, u.stretches[i].to)
	}
}

func (u *unknownTime) add(next stretch) {
	for i, s := range slices.Backward(u.stretches) {
		if s.why == next.why && s.to >= next.from {
			if s.to == Forever || next.to > s.to {
				u.stretches[i].to = next.to
			}
			u.stretches[i].from = min(s.from, next.from)
			return
		}
	}
	if len(u.stretches) == maxStretches {
		u.stretches = slices.Delete(u.stretches, 0, 1)
	}
	u.stretches = append(u.stretches, next)
}

func (s *stretch) overlap(from, to time.Duration) time.Duration {
	return max(0, min(to, s.to)-max(from, s.from))
}

// unknownBetween returns how much of the time between two moments is unknown. waits is oneWay, roundTrip or handshake.
func (m *Meter) unknownBetween(from, to time.Duration, waits int) time.Duration {
	unknown := m.recorder.stalls.delay(from, to, waits)
	for _, s := range m.unknown.after(from) {
		unknown += s.overlap(from, to)
	}
	return min(unknown, max(0, to-from))
}

// accountUnknown adds the unknown part of a gap to the run's total, and returns it. forRates is the same without stalls of under a
// period, which can delay a state but cannot lose one.
func (m *Meter) accountUnknown(from, to time.Duration) (unknown, forRates time.Duration) {
	rec := m.recorder
	if m.blind != nil {
		rec.stats.AddUnknown(*m.blind, measure.Unknown{Blind: to - from})
		return to - from, to - from
	}
	unknown = rec.stalls.delay(from, to, oneWay)
	rec.stalled.Time += unknown
	if unknown >= rec.period {
		forRates = unknown
	}
	for _, s := range m.unknown.after(from) {
		part := min(s.overlap(from, to), to-from-unknown)
		if part <= 0 {
			continue
		}
		unknown, forRates = unknown+part, forRates+part
		began := max(s.from, min(from, m.round.began))
		longest := measure.Maximum{Value: min(s.to, to) - began, At: began, Room: m.roomName(), Bot: m.bot.index}
		rec.stats.AddUnknown(s.why, measure.Unknown{Time: part, Longest: longest})
	}
	return unknown, forRates
}

// doubtState adds a period of unknown time to this second's rates, because arena cannot tell whether the current state should
// count.
func (m *Meter) doubtState(why measure.Reason) {
	m.second.unknown += m.recorder.period
	m.recorder.stats.AddUnknown(why, measure.Unknown{})
}

// blurRates notes that the timing of the rates starts anew, on states that may have waited for a client's frame.
func (m *Meter) blurRates(frame time.Duration) {
	if m.second.play.Blur += frame; frame >= m.recorder.period/2 {
		m.recorder.stats.AddUnknown(measure.Frames, measure.Unknown{})
	}
}

// accountHiddenWait is for a bot that leaves while it waits. If the last quarter of its session or more
// is unknown, that counts as it would in play, since the server may have begun a round that the bot never saw.
func (m *Meter) accountHiddenWait(now time.Duration) {
	if !m.secondHand || m.phase == Playing {
		return
	}
	for _, s := range m.unknown.stretches {
		if s.to >= now && 4*(now-s.from) >= now-m.entered {
			m.recorder.stats.AddUnknown(s.why, measure.Unknown{Longest: measure.Maximum{Value: now - s.from, At: s.from, Bot: m.bot.index}})
		}
	}
}

package offload

import (
	"math"
	"time"
)

// Pacer picks the states or the inputs of one round that go to the script.
type Pacer struct {
	last    time.Duration
	started bool
}

// Due reports whether the script's turn has come. It has at first, and then once a period, or never again if the period is 0.
// The second turn comes early by a share that depends on the bot, so that bots that joined together do not all run at once.
func (p *Pacer) Due(now, period time.Duration, bot int) bool {
	switch {
	case !p.started:
		_, share := math.Modf(float64(bot) * math.Phi)
		p.last, p.started = now-time.Duration(share*float64(period)), true
	case period == 0 || now < p.last+period:
		return false
	default:
		p.last = max(p.last+period, now-period/2) // turns that a silence has cost are not made up for
	}
	return true
}

// Misses follows a round's messages until the first one counts, to tell a wrong rule from a round in which little was sent.
type Misses struct {
	Count   int
	Closest Miss

	over                    bool // a message has counted
	began, last, longestGap time.Duration
}

// NewMisses starts to follow a round.
func NewMisses(began time.Duration) Misses { return Misses{began: began, last: began} }

// Add notes a message that did not match.
func (m *Misses) Add(miss Miss, at time.Duration) {
	m.Count++
	m.Closest, m.longestGap, m.last = m.Closest.closer(miss), max(m.longestGap, at-m.last), max(m.last, at)
}

// Hit notes a message that counted.
func (m *Misses) Hit() { m.over = true }

// AllThrough reports whether messages came all through a round of at least some length, and none of them counted.
func (m *Misses) AllThrough(end, shortest time.Duration) bool {
	const fewest = 3
	length := end - m.began
	return !m.over && m.Count >= fewest && length >= shortest && max(m.longestGap, end-m.last) < length/2
}

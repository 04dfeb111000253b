// Package delayedack decides how long an acknowledgement may wait to share a datagram with a bot's next input.
// A datagram of its own costs about a third of all else that a simple bot does in a tick.
package delayedack

import "time"

const (
	// MaxDelay is one frame at 30 frames a second. A real client's acknowledgements wait for its next frame too.
	MaxDelay = 33 * time.Millisecond
	// MaxCount is how many may wait. More mean a long message, which should not be held up.
	MaxCount = 8

	// slack is how late an input may be, and how close two sends must be to count as one input.
	slack = 2 * time.Millisecond
)

// Predictor expects the next input to follow the last by as much as that followed the one before.
type Predictor struct {
	last, next time.Duration
}

// Sent notes a send that could have carried an acknowledgement.
func (p *Predictor) Sent(now time.Duration) {
	if interval := now - p.last; interval > slack {
		p.last, p.next = now, now+interval
	}
}

// Deadline returns when to acknowledge what arrived at a moment. That is at once, unless an input is expected soon.
func (p *Predictor) Deadline(arrival time.Duration) time.Duration {
	if deadline := p.next + slack; p.last > 0 && deadline > arrival && deadline <= arrival+MaxDelay {
		return deadline
	}
	return arrival
}

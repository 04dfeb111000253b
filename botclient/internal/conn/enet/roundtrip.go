package enet

import "time"

const (
	firstTimeout = 500 * time.Millisecond
	// A game server reads its socket once a frame, so a steady round trip can still grow by a frame.
	minMargin  = 35 * time.Millisecond
	maxBackOff = time.Second
)

// roundTrip estimates when a command has been lost, as TCP does in RFC 6298.
type roundTrip struct {
	mean, deviation time.Duration
	known           bool
}

func (r *roundTrip) observe(sample time.Duration) {
	if !r.known {
		*r = roundTrip{mean: sample, deviation: sample / 2, known: true}
		return
	}
	r.deviation += ((sample - r.mean).Abs() - r.deviation) / 4
	r.mean += (sample - r.mean) / 8
}

func (r *roundTrip) timeout() time.Duration {
	if !r.known {
		return firstTimeout
	}
	return min(r.mean+max(4*r.deviation, minMargin), silenceTimeout/2)
}

// backOff returns the timeout that follows one which ran out.
func (r *roundTrip) backOff(last time.Duration) time.Duration {
	return max(min(2*last, maxBackOff), r.timeout())
}

package delayedack

import (
	"testing"
	"time"
)

func TestOnlyANearInputIsWaitedFor(t *testing.T) {
	const ms = time.Millisecond
	var p Predictor
	if got := p.Deadline(0); got != 0 {
		t.Errorf("before any input, the deadline is %v", got)
	}
	for _, sent := range []time.Duration{50 * ms, 100 * ms, 101 * ms} {
		p.Sent(sent)
	}
	deadlines := map[time.Duration]time.Duration{110 * ms: 110 * ms, 120 * ms: 152 * ms, 151 * ms: 152 * ms, 160 * ms: 160 * ms}
	for arrival, want := range deadlines {
		if got := p.Deadline(arrival); got != want {
			t.Errorf("at %v, the deadline is %v, want %v", arrival, got, want)
		}
	}
}

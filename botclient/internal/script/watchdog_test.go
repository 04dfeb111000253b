package script

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
)

func TestTheWatchdogCountsOnlyOneCallsOwnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var interrupts, abandons int
		w := watchdog{interrupt: func(any) { interrupts++ }, abandon: func(*swarm.Session, string) { abandons++ }}
		call := func(own, paused time.Duration) (overran bool) {
			w.begin(&swarm.Session{}, "")
			time.Sleep(own)
			w.pause(true)
			time.Sleep(paused)
			w.pause(false)
			return w.end() != nil
		}
		for range 10 {
			if call(400*time.Millisecond, 0) {
				t.Fatal("calls that follow each other were added up")
			}
		}
		if call(0, time.Hour) {
			t.Error("a paused wait counted")
		}
		if overran := call(time.Second, 0); !overran || interrupts != 1 || abandons != 0 {
			t.Errorf("a second's call: overran = %v, after %d interrupts and %d abandons", overran, interrupts, abandons)
		}
		w.stopped = nil // a stop is for good, so start afresh
		if overran := call(time.Hour, 0); !overran || interrupts != 2 || abandons != 1 {
			t.Errorf("a stuck call: overran = %v, after %d interrupts and %d abandons", overran, interrupts, abandons)
		}
	})
}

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
		w := watchdog{interrupt: func() { interrupts++ }, abandon: func(*swarm.Session, string) { abandons++ }}
		call := func(own, excused time.Duration) (overran bool) {
			w.begin(nil, "")
			time.Sleep(own)
			w.pause(true)
			time.Sleep(excused)
			w.pause(false)
			return w.end()
		}
		for range 10 {
			if call(400*time.Millisecond, 0) {
				t.Fatal("calls that follow each other were added up")
			}
		}
		if call(0, time.Hour) {
			t.Error("an excused wait counted")
		}
		if overran := call(time.Second, 0); !overran || interrupts != 1 || abandons != 0 {
			t.Errorf("a second's call: overran = %v, after %d interrupts and %d abandons", overran, interrupts, abandons)
		}
		if overran := call(time.Hour, 0); !overran || interrupts != 2 || abandons != 1 {
			t.Errorf("a stuck call: overran = %v, after %d interrupts and %d abandons", overran, interrupts, abandons)
		}
	})
}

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
		w := watchdog{interrupt: func() { interrupts++ }, abandon: func(*swarm.Bot, string) { abandons++ }}
		call := func(own, excused time.Duration) [2]bool {
			w.begin(nil, "")
			time.Sleep(own)
			w.excuse(true)
			time.Sleep(excused)
			w.excuse(false)
			overran, abandoned := w.end()
			return [2]bool{overran, abandoned}
		}
		for range 10 {
			if got := call(400*time.Millisecond, 0); got[0] {
				t.Fatal("calls that follow each other were added up")
			}
		}
		if got := call(0, time.Hour); got[0] {
			t.Error("an excused wait counted")
		}
		if got := call(time.Second, 0); got != [2]bool{true, false} {
			t.Errorf("a second's call: overran, abandoned = %v", got)
		}
		if got := call(time.Hour, 0); got != [2]bool{true, true} || interrupts != 2 || abandons != 1 {
			t.Errorf("a stuck call: overran, abandoned = %v, after %d interrupts and %d abandons", got, interrupts, abandons)
		}
	})
}

package swarm

import (
	"flag"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/track"
	"github.com/arena/arena/internal/net/poll"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func durations(most time.Duration) *rapid.Generator[time.Duration] {
	return rapid.Map(rapid.Int64Range(0, int64(most)), func(ns int64) time.Duration { return time.Duration(ns) })
}

// The model is a plain map of what is pending.
func TestTheWheelFiresEachTimerOnceAndOnTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var w wheel
		var now time.Duration
		timers, pending := make([]timer, 6), map[int]time.Duration{}
		for i := range timers {
			timers[i].action = actionFunc(func() {
				if at, isPending := pending[i]; !isPending || at > now {
					t.Fatalf("timer %d fired at %s, with %v pending", i, now, pending)
				}
				delete(pending, i)
			})
		}
		which := rapid.IntRange(0, len(timers)-1)
		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) {
				i, at := which.Draw(t, "timer"), now+durations(3*time.Second).Draw(t, "delay")-10*time.Millisecond
				w.set(&timers[i], at, nil)
				pending[i] = at
			},
			"cancel": func(t *rapid.T) {
				i := which.Draw(t, "timer")
				if _, isPending := pending[i]; timers[i].cancel() != isPending {
					t.Fatalf("timer %d, with %v pending", i, pending)
				}
				delete(pending, i)
			},
			"turn": func(t *rapid.T) {
				now += poll.Interval + durations(2*time.Second).Draw(t, "elapsed")
				w.fire(now)
				for i, at := range pending {
					if at <= now.Truncate(poll.Interval) {
						t.Fatalf("timer %d was due at %s, and it is %s", i, at, now)
					}
				}
			},
		})
	})
}

func TestATimerThatSetsItselfWaitsForTheNextTurn(t *testing.T) {
	var w wheel
	var again timer
	fired := 0
	again.action = actionFunc(func() {
		fired++
		w.set(&again, 0, nil)
	})
	w.set(&again, 0, nil)
	w.fire(9 * poll.Interval)
	if fired != 10 {
		t.Errorf("it fired %d times in 10 turns", fired)
	}
}

func TestATimerEndsWithItsSession(t *testing.T) {
	s := &Session{loop: &loop{}, Meter: track.NewRecorder(measure.Cohort{}, new(track.Stalls)).NewBot(0, 0).NewMeter(time.Second, 0)}
	fired := 0
	s.NewTimer(func() { fired++ }).Set(time.Second)
	s.NewTimer(func() { fired += 10 }).Set(3 * time.Second)
	s.loop.timers.fire(2 * time.Second)
	s.Observe(&track.Event{Kind: track.Left})
	s.loop.timers.fire(time.Minute)
	if fired != 1 {
		t.Errorf("got %d", fired)
	}
}

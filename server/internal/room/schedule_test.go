package room

import (
	"testing"
	"time"
)

func TestAScheduleIsExactAfterYears(t *testing.T) {
	const years = 20 * 365 * 24 * time.Hour
	for _, rate := range []int{1, 20, 60, 255} {
		s := newSchedule(rate, 2*time.Millisecond, years)
		first := s.due
		for range 7 * rate {
			if late, skipped := s.take(s.due + time.Millisecond); late || skipped > 0 {
				t.Fatalf("%d Hz: late=%v skipped=%d", rate, late, skipped)
			}
		}
		if first != years+2*time.Millisecond || s.due != first+7*time.Second {
			t.Errorf("%d Hz: from %v to %v", rate, first, s.due)
		}
		if _, skipped := s.take(s.due + 5*time.Second); skipped != 5*rate {
			t.Errorf("%d Hz: a pause of 5 s skipped %d", rate, skipped)
		}
	}
}

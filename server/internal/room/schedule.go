package room

import "time"

// maxCatchUp is how far behind a room may be and still run every tick, back to back.
const maxCatchUp = 250 * time.Millisecond

// schedule says when a room's ticks are due, in time since its loop began.
// Each deadline is counted from the origin, so that no error adds up.
type schedule struct {
	origin time.Duration
	rate   int64
	next   int64
	due    time.Duration // of the tick numbered next
}

// newSchedule returns ticks that fall offset into each period, starting after now.
func newSchedule(rate int, offset, now time.Duration) schedule {
	s := schedule{origin: offset - time.Second, rate: int64(rate)}
	s.moveTo(s.latest(now) + 1)
	return s
}

func (s *schedule) period() time.Duration { return time.Second / time.Duration(s.rate) }

// take uses up the tick that is due by now. If that is too old to catch up
// with, it skips to the latest one.
func (s *schedule) take(now time.Duration) (late bool, skipped int) {
	behind := now - s.due
	if behind > maxCatchUp {
		skipped = int(s.latest(now) - s.next)
	}
	s.moveTo(s.next + int64(skipped) + 1)
	return behind > s.period()/2, skipped
}

// latest and moveTo take whole seconds apart, so that years of uptime do not overflow.
func (s *schedule) latest(now time.Duration) int64 {
	age := now - s.origin
	return int64(age/time.Second)*s.rate + int64(age%time.Second)*s.rate/int64(time.Second)
}

func (s *schedule) moveTo(tick int64) {
	fraction := (tick%s.rate*int64(time.Second) + s.rate - 1) / s.rate
	s.next = tick
	s.due = s.origin + time.Duration(tick/s.rate)*time.Second + time.Duration(fraction)
}

package measure

import "time"

// minStall is the shortest time between two polls that counts as a stall.
const minStall = 5 * time.Millisecond

// longTurn is so long that a login of many round trips, each waiting for the loop, could time out.
const longTurn = 100 * time.Millisecond

// Stalls remembers when a loop was lately unable to read or send, so that
// its own delays are not held against the server.
type Stalls struct {
	polled  time.Duration // the latest poll
	recent  [64]stall     // a ring
	count   int
	crowded time.Duration // the sum of all turns of longTurn or more
	worst   Maximum       // since the last flush
}

type stall struct{ from, to time.Duration }

// Polling notes that the loop polls now.
func (s *Stalls) Polling(now time.Duration) {
	if now-s.polled >= minStall {
		s.recent[s.count%len(s.recent)] = stall{s.polled, now}
		s.count++
		if now-s.polled >= longTurn {
			s.crowded += now - s.polled
		}
		s.worst.merge(Maximum{Value: now - s.polled, At: s.polled})
	}
	s.polled = now
}

// How often something waits for the loop on its way.
const (
	oneWay    = 1 // to be read
	roundTrip = 2 // to be sent, too
	handshake = 3 // and before that, for the loop to take the connection
)

// TakeLongest returns the longest stall since it was last called.
func (s *Stalls) TakeLongest() Maximum {
	longest := s.worst
	s.worst = Maximum{}
	return longest
}

// delay returns how much the loop may have added to the time between two
// moments. Stalls do not all add up: a wait for the loop reaches from somewhere
// in one turn to somewhere in the next, and no further.
func (s *Stalls) delay(from, to time.Duration, waits int) time.Duration {
	var later, longestWait, total time.Duration
	if to-s.polled >= minStall { // a stall that has not reached its next poll
		later = max(0, to-max(from, s.polled))
		longestWait, total = later, later
	}
	laterFrom := s.polled
	for i := s.count - 1; i >= max(0, s.count-len(s.recent)); i-- {
		past := s.recent[i%len(s.recent)]
		if past.to <= from {
			break
		}
		if past.to != laterFrom {
			later = 0
		}
		overlap := max(0, min(to, past.to)-max(from, past.from))
		longestWait, total = max(longestWait, overlap+later), total+overlap
		later, laterFrom = overlap, past.from
	}
	return min(total, time.Duration(waits)*longestWait)
}

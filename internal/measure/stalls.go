package measure

import "time"

// minStall is the shortest time between two polls that counts as a stall.
const minStall = 5 * time.Millisecond

// Stalls remembers when a worker was lately unable to read or send, so that
// its own delays are not held against the server.
type Stalls struct {
	polled time.Duration // the latest poll
	recent [64]stall     // a ring
	count  int
	worst  Peak // since the last flush
}

type stall struct{ from, to time.Duration }

// Polling notes that the worker polls now.
func (s *Stalls) Polling(now time.Duration) {
	if now-s.polled >= minStall {
		s.recent[s.count%len(s.recent)] = stall{s.polled, now}
		s.count++
		s.worst.merge(Peak{Value: now - s.polled, At: s.polled})
	}
	s.polled = now
}

// longestTwo returns the two longest stalls between two moments. Stalls do not
// add up: each can delay only the send or the read that was waiting during it.
func (s *Stalls) longestTwo(from, to time.Duration) (first, second time.Duration) {
	if to-s.polled >= minStall { // a stall that has not reached its next poll
		first = max(0, to-max(from, s.polled))
	}
	for i := s.count - 1; i >= max(0, s.count-len(s.recent)); i-- {
		past := s.recent[i%len(s.recent)]
		if past.to <= from {
			break
		}
		overlap := min(to, past.to) - max(from, past.from)
		first, second = max(first, overlap), max(second, min(first, overlap))
	}
	return first, second
}

func (s *Stalls) longest(from, to time.Duration) time.Duration {
	first, _ := s.longestTwo(from, to)
	return first
}

package track

import (
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

// minStall is the shortest time between two polls that counts as a stall.
const minStall = 5 * time.Millisecond

const (
	// A turn of the loop that lasts longTurn or more could make a login of many round trips time out.
	longTurn = 100 * time.Millisecond
	// A stall of fatalStall within the last stallMemory may cost a bot its join or its seat, because servers have timeouts.
	fatalStall  = 5 * time.Second
	stallMemory = 15 * time.Second
)

// Stalls remembers the recent times in which a loop could not read or send, so that arena's own delays are not blamed on the
// server.
type Stalls struct {
	polled  time.Duration // the latest poll
	recent  [64]stall     // a ring
	count   int
	crowded time.Duration   // the sum of all turns of longTurn or more
	worst   measure.Maximum // since the last flush
}

type stall struct{ from, to time.Duration }

// Polling notes that the loop polls now. It returns the stall that this ends, if there was one.
func (s *Stalls) Polling(now time.Duration) (stalled measure.Maximum) {
	if now-s.polled >= minStall {
		s.recent[s.count%len(s.recent)] = stall{s.polled, now}
		s.count++
		if now-s.polled >= longTurn {
			s.crowded += now - s.polled
		}
		stalled = measure.Maximum{Value: now - s.polled, At: s.polled, Bot: cell.WholeRoom}
		s.worst.Merge(stalled)
	}
	s.polled = now
	return stalled
}

// How many times a stall of the loop can delay one sample.
const (
	oneWay    = 1 // a state waits to be read
	roundTrip = 2 // an input waits to be sent, and its ack to be read
	handshake = 3 // a round trip, after the loop has taken over the new connection
)

// TakeLongest returns the longest stall since it was last called.
func (s *Stalls) TakeLongest() measure.Maximum {
	longest := s.worst
	s.worst = measure.Maximum{}
	return longest
}

// delay returns the most that stalls can have added to the time between two moments, for a sample that waited for the loop waits
// times. That may be less than the sum of the stalls: each wait ends within two turns of the loop, since a poll finds all that has
// come.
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

// joinWasCrowded reports whether the loop spent half of a slow join in long turns.
func (m *Meter) joinWasCrowded(now time.Duration) bool {
	crowded := m.recorder.stalls.crowded - m.crowdedBefore
	return crowded >= time.Second && crowded >= (now-m.dialled)/2
}

// stalledFatally reports whether the loop has lately stalled for so long that a healthy server may have timed the bot out.
func (m *Meter) stalledFatally(now time.Duration, waits int) bool {
	return m.recorder.stalls.delay(max(m.dialled, now-stallMemory), now, waits) >= fatalStall
}

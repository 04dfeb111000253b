package track

import (
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

// minStall is the shortest time between two polls that counts as a stall.
const minStall = 5 * time.Millisecond

const (
	// longTurn is so long that a login of many round trips, each waiting for the loop, could time out.
	longTurn = 100 * time.Millisecond
	// A stall of fatalStall within the last stallMemory may cost a bot its join or its seat, because servers have timeouts.
	fatalStall  = 5 * time.Second
	stallMemory = 15 * time.Second
)

// Stalls remembers when a loop was lately unable to read or send, so that
// its own delays are not held against the server.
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

// How often something waits for the loop on its way.
const (
	oneWay    = 1 // to be read
	roundTrip = 2 // to be sent, too
	handshake = 3 // and before that, for the loop to take the connection
)

// TakeLongest returns the longest stall since it was last called.
func (s *Stalls) TakeLongest() measure.Maximum {
	longest := s.worst
	s.worst = measure.Maximum{}
	return longest
}

// delay returns how much the loop may have added to the time between two moments. Stalls do not all add up,
// because each poll that finds nothing proves that nothing had come. One wait for the loop lasts two turns at most.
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

func (m *Meter) stalledFatally(now time.Duration, waits int) bool {
	return m.recorder.stalls.delay(max(m.dialled, now-stallMemory), now, waits) >= fatalStall
}

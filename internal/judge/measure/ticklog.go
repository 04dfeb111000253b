package measure

import (
	"encoding/binary"
	"iter"
	"time"
)

// TickLog holds the tick times that one loop saw in one room. They are not yet samples, because other loops may have seen them too.
type TickLog struct {
	Steps []byte // varints: how each field of a sighting differs from the one before
	last  sighting
}

func (l *TickLog) add(seen sighting) {
	seen.at = seen.at.Truncate(time.Millisecond)
	l.Steps = binary.AppendVarint(l.Steps, seen.tick-l.last.tick)
	l.Steps = binary.AppendVarint(l.Steps, int64(seen.work-l.last.work))
	l.Steps = binary.AppendVarint(l.Steps, (seen.at - l.last.at).Milliseconds())
	l.last = seen
}

func (l *TickLog) all() iter.Seq[sighting] {
	return func(yield func(sighting) bool) {
		var seen sighting
		for rest := l.Steps; len(rest) > 0; {
			var steps [3]int64
			for i := range steps {
				step, size := binary.Varint(rest)
				if size <= 0 {
					return
				}
				steps[i], rest = step, rest[size:]
			}
			seen.tick += steps[0]
			seen.work += time.Duration(steps[1])
			seen.at += time.Duration(steps[2]) * time.Millisecond
			if !yield(seen) {
				return
			}
		}
	}
}

// countedTicks remembers a room's recent ticks, so that each counts once whichever loops saw it.
//
// A tick is told by its number, its work and its time together, since numbers wrap or restart and rooms
// share names. Whatever the ring has forgotten counts again, so a tick time is never lost.
type countedTicks []countedTick

type countedTick struct {
	mark   uint32
	at     uint16 // in tenths of a second
	worker uint16 // on whose clock
}

// longestSkew is how much later than another a worker may start, or hand a batch over, after an outage.
const longestSkew = 30 * time.Second

func newCountedTicks(cohort Cohort) countedTicks {
	memory := 3 * BatchPeriod
	if cohort.Remote {
		memory = longestSkew
	}
	const least, most = 8, 2048
	return make(countedTicks, min(most, max(least, int(memory.Seconds()*cohort.TickRate))))
}

// isNew notes a tick, and reports whether it has not been counted.
func (c countedTicks) isNew(seen sighting, worker int) bool {
	const oddMixer, tenth = 0x9e3779b1, 100 * time.Millisecond
	tick := countedTick{mark: uint32(seen.tick)*oddMixer + uint32(seen.work), at: uint16(seen.at / tenth), worker: uint16(worker)}
	slot := &c[uint64(seen.tick)%uint64(len(c))]
	apart := 1500 * time.Millisecond // how far apart two bots may see one tick
	if slot.worker != tick.worker {
		apart = longestSkew
	}
	if slot.mark == tick.mark && (time.Duration(int16(tick.at-slot.at))*tenth).Abs() < apart {
		return false
	}
	*slot = tick
	return true
}

package tally

import (
	"time"

	"github.com/arena/arena/internal/judge/measure"
)

// countedTicks remembers a room's recent ticks, so that each tick's work time counts once, however many loops saw it.
//
// A tick is identified by its number, its work time and its arrival together, because numbers wrap or restart and rooms may share
// a name. A tick that the ring has forgotten counts again, so the error is a duplicate and never a lost sample.
type countedTicks []countedTick

type countedTick struct {
	mark   uint32
	at     uint16 // in tenths of a second
	worker uint16 // whose clock at is on
}

// longestSkew is the most by which two workers' times for one tick can differ: one may start late, or deliver late after an
// outage.
const longestSkew = 30 * time.Second

func newCountedTicks(cohort measure.Cohort) countedTicks {
	memory := 3 * measure.BatchPeriod
	if cohort.Remote {
		memory = longestSkew
	}
	const least, most = 8, 2048
	return make(countedTicks, min(most, max(least, int(memory.Seconds()*cohort.TickRate))))
}

// isNew notes a tick, and reports whether it has not been counted.
func (c countedTicks) isNew(seen measure.TickTime, worker int) bool {
	const oddMixer, tenth = 0x9e3779b1, 100 * time.Millisecond
	tick := countedTick{mark: uint32(seen.Tick)*oddMixer + uint32(seen.Work), at: uint16(seen.At / tenth), worker: uint16(worker)}
	slot := &c[uint64(seen.Tick)%uint64(len(c))]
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

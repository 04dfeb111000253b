package measure

import (
	"encoding/binary"
	"iter"
	"time"

	"github.com/arena/arena/internal/judge/cell"
)

// BatchPeriod is how often a loop hands over what it has recorded.
const BatchPeriod = time.Second

// Batch is what one loop recorded between two moments.
type Batch struct {
	From, To     time.Duration
	Worker, Loop int     // the sender; all times in the batch are on that worker's clock
	Stats        []Stats // by cohort
	// Open is what Stats would gain if the run ended at To: the gaps, waits and rounds that are still open.
	// It replaces the Open of the loop's previous batch, and may be empty.
	Open    []Stats
	Rooms   []Room
	Stall   Maximum // the loop's longest
	Settled bool    // set once: the first ramp is over, and each of its bots is in or has failed
	Stuck   bool    // a script cannot be stopped, and keeps a processor busy for as long as the process lives
}

// FaultBatch returns a batch that reports a failed loop or worker, which can no longer send one itself.
func FaultBatch(cohorts int, cause, detail string, at time.Duration) Batch {
	batch := Batch{From: at, To: at, Loop: -1, Stats: make([]Stats, cohorts)}
	batch.Stats[0].AddCause(Cause{Kind: GeneratorFault, Name: cause, Count: 1, Doubtful: 1, Detail: detail, At: at})
	return batch
}

// Room is what one loop's bots saw of one room since the loop's last batch.
type Room struct {
	Cohort       int
	Name         string
	Play, Pauses cell.Cell // summed over bots; Pauses has the gaps that the user allows
	Bots         int       // the most that played at once
	Shared       bool      // its bots saw different ticks at one time, so several rooms have this name
	OpenGap      Maximum   // the longest that has not ended yet
	Samples      []Samples
	TickLog      TickLog
}

// TickTime is the work that a server reported for one tick, and when a bot heard of it.
type TickTime struct {
	Tick     int64
	Work, At time.Duration
}

// TickLog holds the tick times that one loop saw in one room. They are not yet samples, because other loops may have seen them too.
type TickLog struct {
	Steps []byte // varints: how each field of a TickTime differs from the one before
	last  TickTime
}

// Add appends a tick time.
func (l *TickLog) Add(t TickTime) {
	t.At = t.At.Truncate(time.Millisecond)
	l.Steps = binary.AppendVarint(l.Steps, t.Tick-l.last.Tick)
	l.Steps = binary.AppendVarint(l.Steps, int64(t.Work-l.last.Work))
	l.Steps = binary.AppendVarint(l.Steps, (t.At - l.last.At).Milliseconds())
	l.last = t
}

// All yields the tick times in order.
func (l *TickLog) All() iter.Seq[TickTime] {
	return func(yield func(TickTime) bool) {
		var t TickTime
		for rest := l.Steps; len(rest) > 0; {
			var steps [3]int64
			for i := range steps {
				step, size := binary.Varint(rest)
				if size <= 0 {
					return
				}
				steps[i], rest = step, rest[size:]
			}
			t = TickTime{t.Tick + steps[0], t.Work + time.Duration(steps[1]), t.At + time.Duration(steps[2])*time.Millisecond}
			if !yield(t) {
				return
			}
		}
	}
}

package measure

import (
	"encoding/binary"
	"iter"
	"maps"
	"time"
)

const (
	// remembered ticks cover a worker whose batches come late: 51 s at 20 Hz.
	rememberedTicks = 1024
	roomMemory      = time.Minute
)

// loggedTick is one tick of one room, as a worker on another machine first saw it.
type loggedTick struct {
	tick     int64
	work, at time.Duration
}

// TickLog holds the ticks of one room that a worker has not counted, because other machines may have seen them too.
type TickLog struct {
	Steps []byte // varints: how each field of a loggedTick differs from the one before
	last  loggedTick
}

func (l *TickLog) add(t loggedTick) {
	t.at = t.at.Truncate(time.Millisecond)
	l.Steps = binary.AppendVarint(l.Steps, t.tick-l.last.tick)
	l.Steps = binary.AppendVarint(l.Steps, int64(t.work-l.last.work))
	l.Steps = binary.AppendVarint(l.Steps, (t.at - l.last.at).Milliseconds())
	l.last = t
}

func (l *TickLog) all() iter.Seq[loggedTick] {
	return func(yield func(loggedTick) bool) {
		var t loggedTick
		for rest := l.Steps; len(rest) > 0; {
			var steps [3]int64
			for i := range steps {
				step, size := binary.Varint(rest)
				if size <= 0 {
					return
				}
				steps[i], rest = step, rest[size:]
			}
			t = loggedTick{t.tick + steps[0], t.work + time.Duration(steps[1]), t.at + time.Duration(steps[2])*time.Millisecond}
			if !yield(t) {
				return
			}
		}
	}
}

// tickCounter counts each logged tick of a cohort once, whichever machines saw it.
type tickCounter struct {
	series *series
	rooms  map[string]*countedRoom
	swept  time.Duration
}

type countedRoom struct {
	heard time.Duration
	// marks tell a tick by its work as well as its number, since a room that opens again starts its numbers again.
	marks [rememberedTicks]uint32
}

// count turns a tally's logs into the samples that a single machine would have recorded.
func (c *tickCounter) count(tally *Tally, now time.Duration) {
	if len(tally.TickLogs) == 0 {
		return
	}
	counted := Tally{Rooms: map[string]Room{}}
	for name, log := range tally.TickLogs {
		if c.rooms[name] == nil {
			c.rooms[name] = &countedRoom{}
		}
		c.rooms[name].heard = now
		if part := c.countRoom(name, log); part.States > 0 {
			counted.Rooms[name] = part
		}
	}
	if timed := c.series.take(); timed.All.Count > 0 {
		counted.Timed = map[string]Timed{Tick: timed}
	}
	tally.TickLogs = nil
	tally.Merge(&counted)
	if now-c.swept > roomMemory {
		c.swept = now
		maps.DeleteFunc(c.rooms, func(_ string, room *countedRoom) bool { return now-room.heard > roomMemory })
	}
}

func (c *tickCounter) countRoom(name string, log *TickLog) (part Room) {
	marks := &c.rooms[name].marks
	var share Share
	for t := range log.all() {
		const oddMixer = 0x9e3779b1
		slot, mark := &marks[uint64(t.tick)%rememberedTicks], (uint32(t.tick/rememberedTicks)+1)*oddMixer+uint32(t.work)
		if *slot == mark {
			continue
		}
		*slot = mark
		if part.States++; t.work > 0 {
			c.series.addShared(&share, Peak{Value: t.work, At: max(0, t.at-t.work), Room: name}, t.work, 1)
		}
	}
	if share.Count > 0 {
		part.Shares = map[string]Share{Tick: share}
	}
	return part
}

package tally

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

const (
	// A room that no batch has named for this long is idle. It keeps its figures, since bots may come back to it.
	idleAfter = 2 * measure.BatchPeriod
	// A long run may see any number of room names. Past this many idle rooms, the older half is judged and then given up
	// (deleted).
	maxIdleRooms = 1024
	// WorstRooms is how many of the rooms that were given up are kept for the report.
	WorstRooms = 10
)

// Rooms sums up the rooms of a run, in memory that does not grow with their number.
type Rooms struct {
	Count, Missed int
	Ranked        []*Room // the worst first; of those that were given up, only WorstRooms

	// These fields leave out the room without a name, which may stand for many rooms.
	Played   int  // rooms that had a state
	Smallest int  // the fewest bots with which one of them played
	Shared   bool // some name stands for several rooms
}

func (all *Rooms) add(room *Room, size int) {
	all.Count++
	if room.Badness > 1 {
		all.Missed++
	}
	all.Ranked = append(all.Ranked, room)
	if room.Name != "" && size > 0 {
		all.Played++
		all.Smallest = min(cmp.Or(all.Smallest, size), size)
		all.Shared = all.Shared || room.Shared
	}
}

// rank breaks a tie by name, so that a run always gives the same report.
func (all *Rooms) rank() {
	slices.SortFunc(all.Ranked, func(a, b *Room) int { return cmp.Or(cmp.Compare(b.Badness, a.Badness), cmp.Compare(a.Name, b.Name)) })
}

// roomKey keeps cohorts apart, since they have different limits.
type roomKey struct {
	cohort int
	name   string
}

func (t *Totals) room(key roomKey) *Room {
	if t.rooms[key] == nil {
		t.rooms[key] = &Room{Name: key.name, Cohort: key.cohort, inWindows: cell.Subject{Bot: cell.WholeRoom}}
	}
	return t.rooms[key]
}

func (t *Totals) sortedRooms() []*Room {
	return slices.SortedFunc(maps.Values(t.rooms), func(a, b *Room) int {
		return cmp.Or(cmp.Compare(a.heard, b.heard), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Cohort, b.Cohort))
	})
}

func (t *Totals) giveUpIdleRooms() {
	if len(t.rooms) <= maxIdleRooms {
		return
	}
	idle := slices.DeleteFunc(t.sortedRooms(), func(r *Room) bool { return t.Length-r.heard < idleAfter })
	if len(idle) <= maxIdleRooms {
		return
	}
	for _, room := range idle[:len(idle)-maxIdleRooms/2] {
		delete(t.rooms, roomKey{room.Cohort, room.Name})
		room.judge(&t.Cohorts[room.Cohort], t.Length, &t.Stats[room.Cohort])
		t.givenUp.add(room, room.Size)
	}
	t.givenUp.rank()
	t.givenUp.Ranked = slices.Clone(t.givenUp.Ranked[:WorstRooms])
}

// judgeRooms judges the rooms that have not been given up, and adds the findings to their cohorts' stats.
func (t *Totals) judgeRooms(length time.Duration, stats []measure.Stats) Rooms {
	all := t.givenUp
	all.Ranked = slices.Clone(all.Ranked)
	worstOfName, sizes := map[string]*Room{}, map[string]int{} // bots of several cohorts may share a room
	for _, room := range t.sortedRooms() {
		room.judge(&t.Cohorts[room.Cohort], length, &stats[room.Cohort])
		sizes[room.Name] += room.Size
		if other := worstOfName[room.Name]; other == nil || room.Badness > other.Badness {
			worstOfName[room.Name] = room
		}
	}
	for _, room := range worstOfName {
		all.add(room, sizes[room.Name])
	}
	all.rank()
	return all
}

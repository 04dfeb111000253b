package measure

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	// A room that no batch has named for this long has closed.
	roomMemory = 30 * time.Second
	// A long run may meet no end of room names. Past this many closed rooms, the better half is given up.
	maxClosedRooms = 1024
)

// Summary is all that has been measured of one cohort, or of several.
type Summary struct {
	Stats
	Rooms map[string]*RoomTotal
	// Forgotten stands for the closed rooms that were given up for space.
	Forgotten struct {
		Rooms, Bad int
		LeastSize  int
	}
}

func (s *Summary) room(name string) *RoomTotal {
	if s.Rooms == nil {
		s.Rooms = map[string]*RoomTotal{}
	}
	if s.Rooms[name] == nil {
		s.Rooms[name] = &RoomTotal{Name: name}
	}
	return s.Rooms[name]
}

func (s *Summary) merge(other *Summary) {
	s.Merge(&other.Stats)
	for name, room := range other.Rooms {
		s.room(name).merge(room)
	}
	s.Forgotten.Rooms += other.Forgotten.Rooms
	s.Forgotten.Bad += other.Forgotten.Bad
	s.Forgotten.LeastSize = leastSize(s.Forgotten.LeastSize, other.Forgotten.LeastSize)
}

// RoomCount counts the rooms that had bots.
func (s *Summary) RoomCount() int { return len(s.Rooms) + s.Forgotten.Rooms }

// SortedRooms returns the rooms in the order of their names, so that a tie always ends the same way.
func (s *Summary) SortedRooms() []*RoomTotal {
	return slices.SortedFunc(maps.Values(s.Rooms), func(a, b *RoomTotal) int { return cmp.Compare(a.Name, b.Name) })
}

// SmallestRoom returns the fewest bots with which a room has played, or 0. The room without a name may be many, so it does not count.
func (s *Summary) SmallestRoom() int {
	least := s.Forgotten.LeastSize
	for name, room := range s.Rooms {
		if name != "" {
			least = leastSize(least, room.Size)
		}
	}
	return least
}

// leastSize takes 0 for a room that never played.
func leastSize(a, b int) int {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

// ExtremeRooms returns the tick rates of the slowest room and of the fastest.
func (s *Summary) ExtremeRooms(target Target) (slowest, fastest Pace) {
	for _, room := range s.SortedRooms() {
		slowest.KeepSlowest(room.TickPace(target))
		fastest.KeepFastest(room.TickPace(target))
	}
	return slowest, fastest
}

// tidy frees what closed rooms no longer need, and keeps all those that a check could fail on.
func (s *Summary) tidy(cohort Cohort, now time.Duration) {
	var closed []*RoomTotal
	for _, room := range s.SortedRooms() {
		if room.recent != nil && now-room.recent.heard > roomMemory {
			room.recent = nil
		}
		if room.recent == nil {
			closed = append(closed, room)
		}
	}
	if len(closed) <= maxClosedRooms {
		return
	}
	slowest, fastest := s.ExtremeRooms(cohort.Target)
	slices.SortStableFunc(closed, func(a, b *RoomTotal) int { return cmp.Compare(b.Badness(cohort), a.Badness(cohort)) })
	for _, room := range closed[maxClosedRooms/2:] {
		if room.Name != slowest.Room && room.Name != fastest.Room {
			s.forget(room, cohort)
		}
	}
}

func (s *Summary) forget(room *RoomTotal, cohort Cohort) {
	delete(s.Rooms, room.Name)
	s.Forgotten.Rooms++
	if room.Badness(cohort) > 1 {
		s.Forgotten.Bad++
	}
	if room.Name != "" {
		s.Forgotten.LeastSize = leastSize(s.Forgotten.LeastSize, room.Size)
	}
}

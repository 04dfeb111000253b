package measure

import (
	"sync"
	"sync/atomic"
)

// OpenRooms knows which ticks of each room some bot has already seen, so that a
// tick counts once. The workers of a run share one for each cohort.
type OpenRooms struct {
	mu    sync.Mutex
	rooms map[string]*openRoom
}

type openRoom struct {
	bots int
	// seen is a ring of recent ticks, not just the newest, because bots do not
	// read in step and a server may send different ticks to each.
	seen [256]atomic.Uint32
}

func (o *OpenRooms) enter(name string) *openRoom {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.rooms == nil {
		o.rooms = map[string]*openRoom{}
	}
	if o.rooms[name] == nil {
		o.rooms[name] = &openRoom{}
	}
	o.rooms[name].bots++
	return o.rooms[name]
}

// leave forgets an empty room, since its name may come back with new ticks.
func (o *OpenRooms) leave(name string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.rooms[name].bots--; o.rooms[name].bots == 0 {
		delete(o.rooms, name)
	}
}

// claim reports whether the caller is the first to see a tick.
func (r *openRoom) claim(tick int64) bool {
	slot, mark := &r.seen[uint64(tick)%uint64(len(r.seen))], uint32(tick)|1<<31
	return slot.Load() != mark && slot.Swap(mark) != mark
}

package swarm

import (
	"time"

	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/internal/net/prefetch"
)

// timer is an action that a loop takes in its first turn at or after a moment.
type timer struct {
	action action
	at     time.Duration
	ticket uint64   // of its entry in the wheel; 0 while not pending
	owner  *Session // if set, the timer ends with it
}

type action interface{ run() }

type actionFunc func()

func (f actionFunc) run() { f() }

// wheel is a timer wheel, with a slot for each turn. The entry of a cancelled timer
// stays until its slot comes round, as does that of a timer for a later revolution.
type wheel struct {
	slots   [512][]entry
	spare   [][]entry // so that the steady state allocates nothing
	next    int64     // the first turn that has not been fired
	tickets uint64
}

type entry struct {
	timer  *timer
	ticket uint64
	needs  *prefetch.List
}

// set makes t due at a moment, and never in the turn that is being fired.
func (w *wheel) set(t *timer, at time.Duration, needs *prefetch.List) {
	w.tickets++
	t.at, t.ticket = at, w.tickets
	w.place(entry{t, t.ticket, needs})
}

func (w *wheel) place(e entry) {
	turn := max(w.next, int64((e.timer.at+poll.Interval-1)/poll.Interval))
	slot := &w.slots[turn%int64(len(w.slots))]
	if *slot == nil && len(w.spare) > 0 {
		last := len(w.spare) - 1
		*slot = w.spare[last]
		w.spare = w.spare[:last]
	}
	*slot = append(*slot, e)
}

// cancel reports whether t was pending.
func (t *timer) cancel() bool {
	pending := t.ticket != 0
	t.ticket = 0
	return pending
}

func (e entry) live() bool {
	return e.ticket == e.timer.ticket && (e.timer.owner == nil || !e.timer.owner.Ended())
}

func (w *wheel) fire(now time.Duration) {
	for w.next <= int64(now/poll.Interval) {
		w.fireTurn()
	}
}

func (w *wheel) fireTurn() {
	turn := w.next
	w.next++
	slot := &w.slots[turn%int64(len(w.slots))]
	entries := *slot
	*slot = nil
	for i, e := range entries {
		if i+2 < len(entries) {
			prefetch.Ahead(entries[i+1].needs, entries[i+2].needs)
		}
		switch {
		case !e.live():
		case e.timer.at > time.Duration(turn)*poll.Interval:
			w.place(e)
		default:
			e.timer.ticket = 0
			e.timer.action.run()
		}
	}
	if entries != nil {
		clear(entries)
		w.spare = append(w.spare, entries[:0])
	}
}

package swarm

import (
	"time"

	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/internal/prefetch"
)

// timer is an action that a worker takes in its first turn at or after a moment.
type timer struct {
	action func()
	at     time.Duration
	ticket uint64 // of its entry in the wheel; 0 while not pending
}

// wheel holds timers under the turn in which they are due. A cancelled timer's
// entry stays until its turn comes round, as does that of a timer for a later round.
type wheel struct {
	spokes  [512][]entry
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
	spoke := &w.spokes[turn%int64(len(w.spokes))]
	if last := len(w.spare) - 1; *spoke == nil && last >= 0 {
		*spoke, w.spare = w.spare[last], w.spare[:last]
	}
	*spoke = append(*spoke, e)
}

// cancel reports whether t was pending.
func (t *timer) cancel() (pending bool) {
	pending, t.ticket = t.ticket != 0, 0
	return pending
}

func (w *wheel) fire(now time.Duration) {
	for turn := w.next; turn <= int64(now/poll.Interval); turn++ {
		spoke := &w.spokes[turn%int64(len(w.spokes))]
		entries := *spoke
		*spoke, w.next = nil, turn+1
		for i, e := range entries {
			if i+2 < len(entries) {
				prefetch.Ahead(entries[i+1].needs, entries[i+2].needs)
			}
			switch {
			case e.ticket != e.timer.ticket:
			case e.timer.at > time.Duration(turn)*poll.Interval:
				w.place(e)
			default:
				e.timer.ticket = 0
				e.timer.action()
			}
		}
		if entries != nil {
			clear(entries)
			w.spare = append(w.spare, entries[:0])
		}
	}
}

package swarm

import (
	"slices"
	"time"
)

// A worker dials only so many bots at once, or a full listen backlog would look
// like a fault. One that takes long stops counting. The first ramp waits for its
// bots, but stages and churn do not, so there a slow login must not lower its own load.
const (
	joinWindow   = 32
	joinPatience = 250 * time.Millisecond
	maxQueueTime = time.Second // after the first ramp
)

// roster decides when each of a worker's bots comes and goes.
type roster struct {
	worker  *worker
	course  course
	slots   []*slot
	wanted  int        // the slots before this one are wanted
	queue   []*slot    // waiting for the join window
	dialled []*Session // in the join window

	stays     int // bots that are joining or in
	untested  int // wanted slots whose first join is still open
	away      int // slots that are due to rejoin
	dismissed bool
}

func (r *roster) follow(now, began time.Duration) {
	r.course.advance(now, began, r.want)
	r.dialled = slices.DeleteFunc(r.dialled, func(b *Session) bool { return b.phase != joining || now-b.began >= joinPatience })
	for len(r.queue) > 0 && (len(r.dialled) < joinWindow || (began > 0 && now-r.queue[0].queuedAt >= maxQueueTime)) {
		s := r.queue[0]
		r.queue, s.queued = r.queue[1:], false
		// A bot that was ever wanted tries once, since the verdict counts on every bot.
		if s.wanted || !s.tried {
			r.stays++
			s.stay = newSession(r.worker, s)
			r.dialled = append(r.dialled, s.stay)
			s.stay.start()
		}
	}
}

// want brings in the slots whose number is below bots, and sends the others home.
func (r *roster) want(bots int) {
	for ; r.wanted < len(r.slots) && r.slots[r.wanted].index < bots; r.wanted++ {
		s := r.slots[r.wanted]
		s.wanted = true
		r.enqueue(s)
	}
	for ; r.wanted > 0 && r.slots[r.wanted-1].index >= bots; r.wanted-- {
		s := r.slots[r.wanted-1]
		s.wanted, s.returning = false, false
		if s.rejoin.cancel() {
			r.away--
		}
		// One that is still joining leaves once it is in, so that a join that hangs is seen to fail.
		if s.stay != nil && s.stay.phase == playing {
			s.stay.leaveAt(r.worker.turn)
		}
	}
}

func (r *roster) enqueue(s *slot) {
	if s.stay != nil || s.queued {
		return
	}
	if !s.tried {
		r.untested++
	}
	s.queued, s.queuedAt = true, r.worker.turn
	r.queue = append(r.queue, s)
}

// tested notes that a slot's join has come out one way or the other.
func (r *roster) tested(s *slot) {
	if !s.tried {
		s.tried = true
		r.untested--
	}
}

// vacated notes the end of a stay.
func (r *roster) vacated(s *slot, comesBack bool, after time.Duration) {
	r.tested(s)
	s.stay, s.returning = nil, comesBack
	r.stays--
	if !comesBack {
		return
	}
	r.away++
	s.rejoin.action = func() {
		r.away--
		r.enqueue(s)
	}
	r.worker.timers.set(&s.rejoin, r.worker.turn+after, nil)
}

// dismiss ends every stay now. A join that was still open counts neither way.
func (r *roster) dismiss() {
	r.dismissed = true
	for _, s := range r.slots {
		if s.stay != nil {
			s.stay.leaveAt(r.worker.turn)
		}
	}
}

// settled reports whether the first ramp is over, and each of its bots is in or has failed.
func (r *roster) settled() bool { return r.course.ramped() && r.untested == 0 }

// finished reports whether no bot is left and none will come, which may be before the plan's end.
func (r *roster) finished() bool {
	return r.dismissed || (r.stays == 0 && len(r.queue) == 0 && r.away == 0 && !r.course.mayGrow())
}

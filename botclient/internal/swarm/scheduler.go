package swarm

import (
	"slices"
	"time"
)

// A loop dials only so many bots at once, or a full listen backlog would look
// like a fault. One that takes long stops counting. The first ramp waits for its
// bots, but stages and churn do not, so there a slow login must not lower its own load.
const (
	joinWindow   = 32
	slowJoin     = 250 * time.Millisecond
	maxQueueTime = time.Second // after the first ramp
)

// scheduler decides when each of a loop's bots comes and goes.
type scheduler struct {
	loop    *loop
	profile profile
	parties []*Party
	bots    []*bot     // those in no party
	wanted  int        // the bots before this one are wanted
	queue   []*bot     // waiting for the join window
	dialled []*Session // in the join window

	sessions  int
	untried   int // wanted bots whose first join is still open
	away      int // bots that are due to rejoin
	dismissed bool
}

// follow starts and ends sessions as the load profile asks.
func (s *scheduler) follow(now, began time.Duration) {
	s.profile.advance(now, began, s.want)
	for _, p := range s.parties {
		p.follow(now)
	}
	s.dialled = slices.DeleteFunc(s.dialled, func(session *Session) bool {
		return !session.joining() || now-session.began >= slowJoin
	})
	for len(s.queue) > 0 {
		b := s.queue[0]
		overdue := began > 0 && now-b.queuedAt >= maxQueueTime
		if len(s.dialled) >= joinWindow && !overdue {
			return
		}
		s.queue = s.queue[1:]
		b.queued = false
		// A bot that was ever wanted tries once, since the verdict counts on every bot.
		if b.wanted || !b.tried {
			s.sessions++
			b.session = newSession(s.loop, b, s.loop.factories[b.group], s.loop.swarm.now())
			s.dialled = append(s.dialled, b.session)
			b.session.start()
		}
	}
}

// want brings in the bots whose number is below count, and makes the others leave.
func (s *scheduler) want(count int) {
	for _, p := range s.parties {
		p.want(p.First < count)
	}
	for ; s.wanted < len(s.bots) && s.bots[s.wanted].index < count; s.wanted++ {
		b := s.bots[s.wanted]
		b.wanted = true
		s.enqueue(b)
	}
	for ; s.wanted > 0 && s.bots[s.wanted-1].index >= count; s.wanted-- {
		b := s.bots[s.wanted-1]
		if b.rejoin.cancel() {
			s.away--
		}
		b.leave(s.loop.turn)
	}
}

func (s *scheduler) enqueue(b *bot) {
	if b.session != nil || b.queued {
		return
	}
	if !b.tried {
		s.untried++
	}
	b.queued, b.queuedAt = true, s.loop.turn
	s.queue = append(s.queue, b)
}

// joinEnded notes that a bot's join has come out one way or the other.
func (s *scheduler) joinEnded(b *bot) {
	if !b.tried {
		b.tried = true
		s.untried--
		if b.party != nil {
			b.party.untried--
		}
	}
}

// sessionEnded frees a bot, and plans its return.
func (s *scheduler) sessionEnded(b *bot, comesBack bool, after time.Duration) {
	s.joinEnded(b)
	b.session, b.returning = nil, comesBack
	if b.party != nil {
		b.party.sessions--
		return
	}
	s.sessions--
	if !comesBack {
		return
	}
	s.away++
	b.rejoin.action = actionFunc(func() {
		s.away--
		s.enqueue(b)
	})
	s.loop.timers.set(&b.rejoin, s.loop.turn+after, nil)
}

// dismiss ends every session now. A join or a reconnect that was still open counts neither way.
func (s *scheduler) dismiss() {
	s.dismissed = true
	for _, p := range s.parties {
		p.stop()
	}
	for _, b := range s.bots {
		if b.session != nil {
			b.session.Leave()
		}
	}
}

// settled reports whether the first ramp is over, and each of its bots is in or has failed.
func (s *scheduler) settled() bool { return s.profile.ramped() && s.untried == 0 }

// finished reports whether no bot is left and none will come, which may be before the plan's end.
func (s *scheduler) finished() bool {
	return s.dismissed || (s.sessions == 0 && len(s.queue) == 0 && s.away == 0 && !s.profile.mayGrow() &&
		!slices.ContainsFunc(s.parties, (*Party).busy))
}

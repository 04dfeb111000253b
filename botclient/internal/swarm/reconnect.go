package swarm

import (
	"slices"
	"strings"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/poll"
)

// Path is one of a session's connections, as the rule on drops sees it.
type Path struct {
	Lossy         bool // a real network can lose its messages
	CarriedStates bool // it has brought a state before the one in hand

	opened   time.Duration
	replaces bool // it has stood in for one that the server closed
}

// disconnect is a connection that the server has closed, and that the bot may still replace.
type disconnect struct {
	path     *Path
	at       time.Duration
	err      error
	deadline *Timer
}

// Disconnected notes that the server has closed a connection. That is a drop, unless within the join
// timeout the session is Finished or one other connection replaces this one.
func (s *Session) Disconnected(path *Path, err error) {
	if s.Ended() || s.Replaced(path) {
		return
	}
	lost := &disconnect{path: path, at: s.Now(), err: err}
	var doubt *measure.Reason
	if s.Link != nil {
		doubt = s.Link.TooBadToPlay()
	}
	s.Meter.Disconnected(lost.at, doubt)
	lost.deadline = s.NewTimer(func() {
		cause, detail := describe(err)
		s.Lost(cause, strings.TrimPrefix(detail+"; the bot did not connect again "+s.withinJoinTimeout(), "; "))
	})
	lost.deadline.Set(lost.at + s.JoinTimeout())
	s.disconnects = append(s.disconnects, lost)
}

// Replaced reports whether a connection that the server has just closed is no loss,
// because it carried the bot's states and they have moved to another.
func (s *Session) Replaced(path *Path) bool {
	heir := s.statesOn
	if !path.CarriedStates || heir == path || heir.replaces {
		return false
	}
	heir.replaces = true
	s.Meter.Reconnected(s.Now())
	return true
}

// Opened notes that a connection has opened. It replaces the one that was closed last, if any.
func (s *Session) Opened(path *Path) {
	path.opened = s.Now()
	if !s.Ended() && len(s.disconnects) > 0 {
		s.replace(len(s.disconnects)-1, path)
	}
}

// statesMoved lets a connection that was already open replace the one that carried the states.
func (s *Session) statesMoved(to *Path) {
	s.statesOn = to
	i := slices.IndexFunc(s.disconnects, func(d *disconnect) bool { return d.path.CarriedStates && to.opened <= d.at })
	if i >= 0 && !to.replaces {
		s.replace(i, to)
	}
}

func (s *Session) replace(i int, by *Path) {
	s.disconnects[i].deadline.Stop()
	s.disconnects = slices.Delete(s.disconnects, i, i+1)
	by.replaces = true
	s.Meter.Reconnected(s.Now())
	if s.leaveDue {
		s.After(0, s.leaveOnceConnected)
	}
}

// leaveOnceConnected is Leave, but it first sees each disconnect through, so that the plan cannot hide a drop.
// Those that come meanwhile keep the bot for no longer than that.
func (s *Session) leaveOnceConnected() {
	switch {
	case len(s.disconnects) == 0:
		s.Leave()
	case !s.leaveDue:
		s.leaveDue = true
		s.After(s.JoinTimeout()+poll.Interval, s.Leave)
	}
}

package swarm

import "strings"

// disconnect is a connection that the server has closed, and that the bot may still replace.
type disconnect struct {
	err      error
	deadline *Timer
	leaveDue bool // the plan has the bot leave
}

// Disconnected notes that the server has closed a connection.
// That is a drop, unless Finished or Reconnected follows within the join timeout.
func (s *Session) Disconnected(err error) {
	if s.phase == ended || s.disconnect != nil {
		return
	}
	s.disconnect = &disconnect{err: err, deadline: s.NewTimer(s.reconnectTimedOut)}
	s.disconnect.deadline.Set(s.Now() + s.JoinTimeout())
}

func (s *Session) reconnectTimedOut() {
	cause, detail := describe(s.disconnect.err)
	s.Lost(cause, strings.TrimPrefix(detail+"; the bot did not connect again "+s.withinJoinTimeout(), "; "))
}

// Reconnected notes that a connection has opened. It does nothing unless one was lost.
func (s *Session) Reconnected() {
	lost := s.disconnect
	if s.phase == ended || lost == nil {
		return
	}
	s.disconnect = nil
	lost.deadline.Stop()
	s.Meter.Reconnected()
	if lost.leaveDue {
		s.After(0, s.leaveOnceConnected)
	}
}

// leaveOnceConnected is Leave, but it first sees a disconnect through, so that the plan cannot hide a drop.
func (s *Session) leaveOnceConnected() {
	if s.disconnect != nil {
		s.disconnect.leaveDue = true
		return
	}
	s.Leave()
}

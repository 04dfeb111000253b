package swarm

import "time"

// Timer calls an action on a session's loop. Setting it allocates nothing.
type Timer struct {
	loop  *loop
	timer timer
}

// NewTimer returns a timer that is not set. It never fires after the session has ended.
func (s *Session) NewTimer(action func()) *Timer {
	t := &Timer{loop: s.loop}
	t.timer.action, t.timer.owner = actionFunc(action), s
	return t
}

// NewGoodbyeTimer returns a timer that outlives the session, for as long as any socket is open.
func (s *Session) NewGoodbyeTimer(action func()) *Timer {
	t := &Timer{loop: s.loop}
	t.timer.action = actionFunc(action)
	return t
}

// Set makes the timer due at a moment, in place of any earlier setting.
func (t *Timer) Set(at time.Duration) { t.loop.timers.set(&t.timer, at, nil) }

// Stop unsets the timer.
func (t *Timer) Stop() { t.timer.cancel() }

// After calls action once the delay has passed, and never in the current turn.
func (s *Session) After(delay time.Duration, action func()) {
	s.NewTimer(action).Set(max(s.Now()+delay, s.loop.turn+1))
}

package swarm

import "time"

// Timer calls an action on a session's loop, and never after the session has ended. Setting it allocates nothing.
type Timer struct {
	session *Session
	timer   timer
}

// NewTimer returns a timer that is not set.
func (b *Session) NewTimer(action func()) *Timer {
	t := &Timer{session: b}
	t.timer.action = func() {
		if !b.Ended() {
			action()
		}
	}
	return t
}

// Set makes the timer due at a moment, in place of any earlier setting.
func (t *Timer) Set(at time.Duration) { t.session.worker.timers.set(&t.timer, at, nil) }

// Stop unsets the timer.
func (t *Timer) Stop() { t.timer.cancel() }

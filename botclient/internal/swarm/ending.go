package swarm

import (
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/track"
	"github.com/arena/arena/internal/text/display"
)

// These keep a bot from hammering a server that refuses it, or that ends each session at once.
const (
	minRetry   = time.Second
	minSession = 100 * time.Millisecond
)

// Leave ends the session as planned. It is no drop.
func (s *Session) Leave() {
	if !s.Ended() {
		s.Observe(&track.Event{Kind: track.Left, Felt: s.loop.turn})
		s.end(s.group.Churn.Stay > 0, s.bot.around(s.group.Churn.Away))
	}
}

// Rejoin ends the session as planned, and starts another after a pause.
func (s *Session) Rejoin(pause time.Duration) {
	if !s.Ended() {
		s.Observe(&track.Event{Kind: track.Left, Felt: s.loop.turn})
		s.end(true, pause)
	}
}

// Finished ends the session because the game is over, and starts another, so that the load holds.
func (s *Session) Finished() {
	switch {
	case s.Ended():
	case s.joining():
		s.lostWhileJoining("finished before it got in")
	case !s.bot.wanted || s.leaveDue:
		s.Leave()
	default:
		s.Observe(&track.Event{Kind: track.Finished, Felt: s.loop.turn})
		s.end(true, max(0, s.began+minSession-s.loop.turn))
	}
}

// Lost ends the session against the plan: as a drop or, before the bot got in, as a failure
// to join. cause is the same for all such cases, and detail is about this one.
func (s *Session) Lost(cause, detail string) {
	if !s.Ended() {
		s.Observe(&track.Event{Kind: track.Lost, Felt: s.Now(), Cause: cause, Detail: detail})
		s.end(s.group.Churn.Stay > 0, max(minRetry, s.bot.around(s.group.Churn.Away)))
	}
}

func (s *Session) joinTimedOut() {
	s.lostWhileJoining("the join did not finish " + s.withinJoinTimeout())
}

// lostWhileJoining prefers the server's own reason, if it has closed a connection.
func (s *Session) lostWhileJoining(cause string) {
	if len(s.disconnects) > 0 {
		s.Fail(s.disconnects[0].err)
	}
	s.Lost(cause, "")
}

func (s *Session) withinJoinTimeout() string {
	return "within " + display.Number(s.JoinTimeout().Seconds()) + " s"
}

// Abort ends the session for a fault of the generator's own, which makes the run INVALID.
func (s *Session) Abort(cause, detail string) {
	s.Meter.GeneratorFault(cause, detail, s.Now())
	if !s.Ended() {
		s.Observe(&track.Event{Kind: track.Aborted, Felt: s.loop.turn})
		s.end(false, 0)
	}
}

// Abandon makes the run INVALID, and lets it end without this bot's loop, whose driver is stuck in a call.
// It is for another goroutine, which must keep that call from returning meanwhile.
func (s *Session) Abandon(cause, detail string) {
	l := s.loop
	l.abandoned = true
	batch := measure.FaultBatch(len(l.recorders), cause, detail, s.Now())
	batch.Stuck = true
	l.swarm.batches <- batch
	l.release()
}

// CameBack reports whether this session is one for which ComesBack held.
func (s *Session) CameBack() bool { return s.bot.returning }

// ComesBack tells a driver's Stop whether another session is planned.
func (s *Session) ComesBack() bool { return s.comesBack }

func (s *Session) end(comesBack bool, after time.Duration) {
	s.comesBack = comesBack && s.bot.wanted && !s.loop.scheduler.dismissed
	s.cancelTasks()
	s.input.cancel()
	s.deadline.cancel()
	s.driver.Stop()
	s.loop.scheduler.sessionEnded(s.bot, s.comesBack, after)
}

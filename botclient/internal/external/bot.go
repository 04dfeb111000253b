package external

import (
	"cmp"
	"fmt"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/track"
)

// bot is one of a process's players, and the driver of each of its sessions.
type bot struct {
	process *process
	offset  int            // among the process's bots
	session *swarm.Session // nil once the bot has left, or has failed to join
	inputs  inputs
	reads   reads

	since      time.Duration // when it dialled, or began to wait or to play
	busyBefore time.Duration // its process's busy time until then
	heard      time.Duration // its latest line, not counting the one in hand
	refusing   bool          // the line in hand is a refusal
	endedWith  verb          // finished or refused, from that line until the bot is in again
}

// unfinished reports whether the process still owes this bot's session an end.
func (b bot) unfinished() bool { return b.session != nil && b.endedWith == 0 }

func (b *bot) dial(at time.Duration) {
	b.inputs, b.heard = inputs{open: b.inputs.open[:0]}, at
	b.beginPhase(at)
	b.process.party.Dial(b.offset, at, func(session *swarm.Session) swarm.Driver {
		b.session = session
		session.ReportedBy(b)
		return b
	})
}

// Start counts as a connection, since only the client knows how to reach the server.
func (b *bot) Start()    { b.session.Meter.Connected() }
func (*bot) Input(int64) {}

func (b *bot) Stop() {
	if b.endedWith != 0 && !b.refusing && b.session.Now()-b.since >= b.session.JoinTimeout() {
		b.session.Meter.Hint(`After "finished" or "refused", a client must join again, or exit, within the join timeout.`)
	}
	b.session = nil
}

func (b *bot) handle(l *line, at time.Duration) (err error) {
	s := b.session
	if s == nil {
		return nil // the process cannot know that arena is done with this bot
	}
	switch l.verb {
	case ticked:
		b.tick(l.state, at)
	case input:
		s.SentInput(b.inputs.add(l.number), at)
	case joined:
		wasPlaying := s.Playing()
		s.Joined(string(l.text), at)
		b.entered(!wasPlaying, at)
	case waiting:
		wasWaiting := s.Admitted() && !s.Playing()
		s.Waiting(at)
		b.entered(!wasWaiting, at)
	case finished:
		if b.endedWith == 0 { // a repeat does nothing
			s.Finished()
			b.dialAgain(finished, at)
		}
	case refused:
		b.refusing = true
		s.Lost(cmp.Or(s.Secrets.Hide(string(l.text)), "the server refused the bot"), "")
		b.refusing = false
		b.dialAgain(refused, at)
	case fail:
		s.Meter.Violation(cmp.Or(s.Secrets.Hide(string(l.text)), "the client reported a broken rule"), "", at)
	case record:
		err = s.Meter.Record(s.Secrets.Hide(string(l.text)), l.time, at)
	case count:
		err = s.Meter.Count(s.Secrets.Hide(string(l.text)), l.number)
	}
	b.heard = at
	return err
}

func (b *bot) entered(isNew bool, at time.Duration) {
	if b.endedWith = 0; isNew {
		b.beginPhase(at)
	}
}

func (b *bot) beginPhase(at time.Duration) {
	b.since, b.busyBefore = at, b.process.frames.busyUntil(at)
}

func (b *bot) tick(state track.State, at time.Duration) {
	switch ack := state.Ack; {
	case !state.HasAck:
	case b.inputs.sent == 0: // the server owes no ack to a client that has reported no input
		state.Ack, state.OwesNoAck = 0, true
	default:
		var wasSent bool
		if state.Ack, wasSent = b.inputs.acknowledge(ack); !wasSent && b.session.Playing() {
			b.session.Meter.Violation(measure.AckOfUnsent, fmt.Sprintf("ack %d after seq %d", ack, b.inputs.highest), at)
		}
	}
	b.session.Ticked(state, at)
}

func (b *bot) dialAgain(after verb, at time.Duration) {
	b.endedWith = after
	if !b.process.party.Leaving() {
		b.dial(at)
	}
}

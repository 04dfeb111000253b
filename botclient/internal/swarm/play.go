package swarm

import (
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/track"
)

// The methods here turn what a driver says about a bot's play into the judge's events.

// Link is a simulated network between one session and the server.
type Link interface {
	// Explain adds to an event what the link really did.
	Explain(track.Event) track.Event
	// BeginInput and EndInput enclose the sending of one input. The link reports when it gets through.
	BeginInput(seq int64)
	EndInput()
	// TooBadToPlay returns why a healthy server might now give up on the bot, or nil.
	TooBadToPlay() *measure.Reason
	// RoundTrip returns the longest that the link has lately taken there and back, and why that leaves a doubt.
	RoundTrip() (time.Duration, *measure.Reason)
}

// Reporter is a program outside arena that plays a bot, and reports each event some time after it happened.
type Reporter interface {
	// Explain adds to an event how late it may be.
	Explain(track.Event) track.Event
}

// ReportedBy notes that arena neither times this session's inputs nor carries its traffic. It is for a Factory to call.
func (s *Session) ReportedBy(r Reporter) {
	s.reporter, s.NoInputs = r, true
	s.Meter.SecondHand()
}

// SentInput notes that a Reporter has sent the session's next input, whose number is seq.
func (s *Session) SentInput(seq int64, at time.Duration) {
	s.Meter.Observe(&track.Event{Kind: track.SentInput, Seq: seq, Felt: at, Wire: at})
}

// Observe tells the judge of an event that the bot saw at e.Felt.
func (s *Session) Observe(e *track.Event) {
	s.explain(e)
	s.Meter.Observe(e)
}

func (s *Session) explain(e *track.Event) {
	e.Wire = e.Felt
	if s.Link != nil {
		*e = s.Link.Explain(*e)
	} else if s.reporter != nil {
		*e = s.reporter.Explain(*e)
	}
}

// Admitted reports whether the bot has got in, to wait or to play, and not yet left.
func (s *Session) Admitted() bool { return !s.joining() && !s.Ended() }

// Playing reports whether the bot is in a room.
func (s *Session) Playing() bool {
	return s.Meter.Phase() == track.Playing || s.Meter.Phase() == track.InRoom
}

// Ended reports whether the session is over.
func (s *Session) Ended() bool { return s.Meter.Phase() == track.Gone }

func (s *Session) joining() bool { return s.Meter.Phase() == track.Dialling }

// Joined notes that the bot plays in a room: inputs go out, and states are due.
// After Waiting, or with another room, that is a new round.
func (s *Session) Joined(room string, at time.Duration) { s.enter(track.Joined, room, at) }

// JoinedWithoutStates is Joined for a room that owes the bot no steady states.
func (s *Session) JoinedWithoutStates(room string, at time.Duration) { s.enter(track.Seated, room, at) }

// Waiting notes that the bot is in, but in a queue or on a results screen. Its inputs pause.
func (s *Session) Waiting(at time.Duration) { s.enter(track.Queued, "", at) }

// InLobby notes that the bot waits inside the room that it has joined. Its inputs go on.
func (s *Session) InLobby(at time.Duration) { s.enter(track.InLobby, "", at) }

func (s *Session) enter(kind track.Kind, room string, at time.Duration) {
	if s.Ended() {
		return
	}
	wasJoining, wasPlaying := s.joining(), s.Playing()
	// Only the secrets that every bot knows are hidden, since all the bots of a room must agree on its name.
	s.Observe(&track.Event{Kind: kind, Felt: at, Room: s.Secrets.Given().Hide(room)})
	if wasJoining {
		s.loop.scheduler.joinEnded(s.bot)
		s.planLeaving(at)
	}
	switch {
	case !s.Playing():
		s.input.cancel()
	case !wasPlaying && !s.NoInputs:
		s.input.action = (*inputSender)(s)
		s.loop.timers.set(&s.input, firstInput(s.Index, s.period, s.Now()), &s.Hot)
	}
}

// Ticked notes that the message in hand, which arrived at a moment, is a state.
func (s *Session) Ticked(state track.State, at time.Duration) {
	e, path := track.Event{Kind: track.GotState, Felt: at, State: state}, s.InHand
	if path != nil {
		e.State.Lossy = path.Lossy
	}
	if path == nil || path == s.statesOn {
		s.Observe(&e)
		return
	}
	s.statesMoved(path)
	s.Observe(&e)
	path.CarriedStates = true
}

// RecordRoundTrip adds a sample to one of arena's own measures of a request and its answer.
// The sample is as felt, but the server is not blamed for what a simulated network may have added.
func (s *Session) RecordRoundTrip(name string, value, now time.Duration) error {
	if s.Link == nil {
		return s.Meter.Record(name, value, now)
	}
	added, why := s.Link.RoundTrip()
	return s.Meter.RecordInDoubt(name, value, now, added, why)
}

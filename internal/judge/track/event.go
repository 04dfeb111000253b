// Package track follows each bot's events, for any protocol, and turns them into samples and cells.
//
// A driver reports each [Event] to its session's [Meter]. The meter measures gaps and ack times, and each
// second hands a cell of counts to its [Bot] and its room. One [Recorder] collects the results of a loop.
//
// The package has no clock and knows no transport. Every moment is a time.Duration since the run began.
package track

import (
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/measure"
)

// Kind is what happened to a bot.
type Kind uint8

// The kinds of event. In each comment, "it" is the bot, and capitalised names are fields of Event.
const (
	Joined     Kind = iota + 1 // it plays in Room, so states are due. In another room, or after a wait, a new round begins.
	Seated                     // it is in Room, whose game sends no steady states, such as a MUD
	Queued                     // it has logged in, and waits in a queue with no room yet
	InLobby                    // it waits inside the room that it has joined
	SentInput                  // it sent the input Seq, which was due at Felt
	InputsLeft                 // its inputs up to Seq got through a simulated link at Wire
	GotState                   // it got State
	Left                       // its session ended as planned
	Finished                   // like Left, but the bot will rejoin, so an open wait goes on
	Lost                       // its session ended for Cause: a drop or, before it got in, a failure to join
	Aborted                    // its session ended by arena's own fault, so the open gap is not judged
)

// OnItsWay is the Wire time of an input that a simulated link still holds. InputsLeft follows.
const OnItsWay time.Duration = -1

// Event is all that a driver tells the judge about a bot's play.
type Event struct {
	Kind Kind
	// Felt is when the bot saw the event. Wire leaves out a simulated link: it is when the message reached this machine or, for an
	// input, left it. Without a link the two are equal. The server is judged on Wire.
	Felt, Wire time.Duration
	// Slack is how much earlier than Wire the state may really have arrived. For example, a client that reads the network once a
	// frame at 60 Hz has a slack of about 17 ms.
	Slack time.Duration
	// Blind is set if the event may have been reported late by any amount, as by a client that sends no frame lines. The gap and
	// the acks that it ends can then pass a check, but a miss is only doubtful.
	Blind *measure.Reason

	Room          string
	Seq           int64
	State         State
	Cause, Detail string // for Lost: Cause groups like errors in the report, and Detail describes this one

	// The remaining fields say what a simulated link did.

	// Unseen lists the messages that reached this machine but not the bot, oldest first. It covers only the connection that
	// carries the states.
	Unseen []Unseen
	// FirstCopy is when the very same bytes first reached this machine. It is before Wire if the link lost that copy.
	FirstCopy time.Duration
	// Hold is set on the first state of a round or a connection, or on the event that ends play before that state.
	Hold Hold
	// Moved is set on the first state from another connection. The server may never have read the last inputs on the old one.
	Moved bool
	// Doubt is set if the link may have caused this drop, failed join or wait.
	Doubt *measure.Reason
}

// followsUnseen reports whether an unseen message came within some time before the event.
func (e *Event) followsUnseen(within time.Duration) bool {
	return slices.ContainsFunc(e.Unseen, func(u Unseen) bool { return e.Wire-within < u.Wire && u.Wire <= e.Wire })
}

// State is what a message that holds a state says about the server's pace.
type State struct {
	Tick, Ack           int64
	HasTick, HasAck     bool
	EmptyTick, EmptyAck bool          // the driver looked for that field, and it had no value
	OwesNoAck           bool          // Ack is ignored, because the driver has reported no input
	Work                time.Duration // how long the server worked on a recent tick; 0 if not reported
	Strict              bool          // the protocol's counters never restart, and wrap only at 32 bits
	Lossy               bool          // the state came unreliably, so a real network could have lost it
}

func (s *State) isOnlyAck() bool {
	return (s.HasAck || s.EmptyAck) && !s.HasTick && !s.EmptyTick && s.Work == 0
}

// Unseen is a message that a simulated link has discarded or still holds. No driver has decoded it, so only its time and size are
// known.
type Unseen struct {
	Wire      time.Duration
	LikeState bool // nearly all messages of its size on this connection were states
}

// Hold is a delay by a simulated link that may have kept the server from sending the first state of a round or a connection. For
// example, the server may wait for the bot's "ready". The delay lasted for Length and ended at Until.
type Hold struct {
	Length, Until time.Duration
	Of            Held
}

// Held is what a link held up.
type Held uint8

// What a link can hold up.
const (
	Start      Held = iota + 1 // the message that began the round, which later ones overtook
	FirstInput                 // that message, and the bot's first input. The bot sent nothing else.
	Answer                     // that message, and one that the bot sent in answer, such as "ready"
	Handshake                  // the opening of a connection, up to the bot's first input on it
	Handover                   // such an opening, while the server could still send states on the old connection
)

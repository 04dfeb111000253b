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

// The kinds of event.
const (
	Joined     Kind = iota + 1 // it plays in Room, so states are due. In another room, or after a wait, a new round begins.
	Seated                     // it is in Room, which owes it no states
	Queued                     // it is in, but waits in no room
	InLobby                    // it waits inside the room that it has joined
	SentInput                  // it sent the input Seq, which was due at Felt
	InputsLeft                 // its inputs up to Seq got through a simulated link at Wire
	GotState                   // it got State
	Left                       // its session ended as planned
	Finished                   // likewise, but a wait runs on into its next session
	Lost                       // its session ended for Cause: a drop or, before it got in, a failure to join
	Aborted                    // its session ended for a fault of the generator, which may be why no state has come lately
)

// OnItsWay is the Wire time of an input that a simulated link still holds. InputsLeft follows.
const OnItsWay time.Duration = -1

// Event is all that a driver tells the judge about a bot's play.
type Event struct {
	Kind Kind
	// Felt is when the bot saw the event. Wire is the same without a simulated link: when
	// the message reached this machine or, for an input, left it. The server is judged on Wire.
	Felt, Wire time.Duration
	// Slack is how much earlier than Wire a state may really have come. A client that reads the network once a frame cannot know.
	Slack time.Duration
	// Blind is set if the event may be late by any amount. The gap and the acks that it ends can then pass a check, but not fail one.
	Blind *measure.Reason

	Room          string
	Seq           int64
	State         State
	Cause, Detail string // Cause is the same for all such cases, and Detail is about this one

	// The rest is what a simulated link did.

	// Unseen lists, oldest first, the messages that reached this machine on the connection of the states and have not reached the bot.
	Unseen []Unseen
	// Hold is for a first state, or for play that ends before one.
	Hold Hold
	// Moved is set for the first state on another connection. What the bot last sent on the old one may have been in vain.
	Moved bool
	// Doubt is set if the link may be why the bot was lost, or had to wait.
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
	OwesNoAck           bool          // Ack means nothing, as the judge was told of no input
	Work                time.Duration // of a recent tick; 0 if not reported
	Strict              bool          // the protocol's counters never restart, and wrap only at 32 bits
	Lossy               bool          // a real network can lose such states
}

// Unseen is a message that a simulated link has discarded, or still holds. Nobody has read it.
type Unseen struct {
	Wire      time.Duration
	LikeState bool // the connection has carried hardly anything else of its size
}

// Hold is how a simulated link may have kept the server from sending the first state of a round or of a connection.
type Hold struct {
	Length, Until time.Duration
	Of            Held
}

// Held is what a link held up.
type Held uint8

// What a link can hold up.
const (
	Start     Held = iota + 1 // only the message that began the round: the first state came before the server could hear from the bot
	Answer                    // the bot's answer to that message, too
	Handshake                 // the opening of a connection
)

package servergen

import (
	"fmt"
	"time"
)

// Fault is what is wrong with a server, for whom and when.
type Fault struct {
	Kind     Kind
	Room     int           // or All
	Bot      int           // or All
	From, To time.Duration // since the run began
	Size     float64       // from 0 to 1
}

// All stands for every room, or every bot.
const All = -1

// Forever is the end of a fault that lasts.
const Forever = time.Hour

// Kind is a kind of fault.
type Kind string

// The kinds of fault. Where a freeze hits one bot, its room ticks on.
const (
	None       Kind = ""
	Freeze     Kind = "freeze"                  // states are lost, though rounds still begin and end
	Stall      Kind = "freeze, then catch up"   // states are made up for
	Blocked    Kind = "blocked process"         // a Stall in which nothing is read, acknowledged or resent either
	Repeat     Kind = "freeze, but keep saying" // the last state goes out again
	Slow       Kind = "slow ticks"
	Fast       Kind = "fast ticks"
	LongTicks  Kind = "long ticks"
	Skipped    Kind = "skipped states"
	Bursts     Kind = "states in bursts"
	LateAcks   Kind = "inputs not acked"
	Deaf       Kind = "no ack at all" // the script's ack stays undefined
	NeverStart Kind = "a room that never starts"
	Kick       Kind = "game connection closed"
	ChatClosed Kind = "chat connection closed"
)

func (f Fault) hits(kind Kind, room, bot int, at time.Duration) bool {
	return f.Kind == kind && (f.Room == All || f.Room == room) && (f.Bot == All || f.Bot == bot) && f.From <= at && at < f.To
}

func (f Fault) String() string {
	who := "all"
	if f.Bot != All {
		who = fmt.Sprint("bot ", f.Bot)
	} else if f.Room != All {
		who = fmt.Sprint("room ", f.Room)
	}
	return fmt.Sprintf("(%s, for %s, from %v to %v, size %.2f)", f.Kind, who, f.From, f.To, f.Size)
}

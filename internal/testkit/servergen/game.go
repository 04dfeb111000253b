// Package servergen makes game servers that nobody chose, to test the judge on.
//
// [Generate] draws a [Game] from a seed: a mix of healthy traits, and at most one fault. A [Server]
// plays it, and keeps every sample. The oracle reads from those what the players
// suffered. It shares no code with the judge, and needs no tricks to save memory.
package servergen

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// Game describes a server and the run against it.
type Game struct {
	Duration            time.Duration
	Bots, RoomSize      int
	TickRate, StateRate float64       // one is a multiple of the other
	Stay                time.Duration // of a bot with churn; 0 for none
	Workers             int

	Names       Names
	Queue       time.Duration // before the first round
	Ending      Ending
	Round       time.Duration // how long each one lasts, if they end
	Results     time.Duration // between two rounds, where the players wait
	FirstTick   int64
	TickBits    int // at which the tick wraps; 0 for never
	AckBits     int
	Signed      bool
	Copies      int     // of each state, as when it is split or sent twice
	Echo        int     // a copy of each state comes again after this many newer ones
	Chatter     int     // other messages before each state
	Jitter      float64 // of a tick's start, as a share of its period
	VariedTicks bool    // each tick reports another time

	Fault Fault
}

// Names is how rooms are called.
type Names string

// The ways to call rooms.
const (
	FreshNames Names = "a new one for each round"
	FixedNames Names = "one for each room"
	OneName    Names = "the same for all"
	NoNames    Names = "none"
)

// Ending is how a round ends.
type Ending string

// The ways to end a round.
const (
	Endless    Ending = ""
	ToResults  Ending = "the players wait, and play again"
	ToFinish   Ending = "the server closes, and the session is finished"
	ToNextRoom Ending = "the players go straight to another room"
	ToNextMap  Ending = "the tick restarts unannounced"
	ToRedial   Ending = "the server closes, and the players connect again"
)

// Fault is what is wrong with a server, for whom and when.
type Fault struct {
	Kind     Kind
	Room     int // or All
	Bot      int // or All
	From, To time.Duration
	Size     float64 // from 0 to 1
}

// All stands for every room, or every bot.
const All = -1

// Kind is a kind of fault.
type Kind string

// The kinds of fault.
const (
	None       Kind = ""
	Freeze     Kind = "freeze"                  // ticks are lost
	Stall      Kind = "freeze, then catch up"   // ticks are made up for
	Repeat     Kind = "freeze, but keep saying" // the last state goes out again
	Slow       Kind = "slow ticks"
	LongTicks  Kind = "long ticks"
	Skipped    Kind = "skipped states"
	Bursts     Kind = "states in bursts"
	LateAcks   Kind = "inputs not acked"
	NeverStart Kind = "a room that never starts"
)

func (f Fault) hits(kind Kind, room, bot int, at time.Duration) bool {
	return f.Kind == kind && (f.Room == All || f.Room == room) && (f.Bot == All || f.Bot == bot) && f.From <= at && at < f.To
}

func (g Game) rooms() int { return (g.Bots + g.RoomSize - 1) / g.RoomSize }

// RoomName returns the name of a room's round.
func (g Game) RoomName(room, round int) string {
	switch g.Names {
	case FreshNames:
		return fmt.Sprintf("r%d.%d", room, round)
	case FixedNames:
		return fmt.Sprintf("r%d.", room)
	case OneName:
		return "game"
	default:
		return ""
	}
}

type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }
func (d dice) oneIn(n int) bool          { return d.IntN(n) == 0 }

func (d dice) seconds(least, most float64) time.Duration {
	return time.Duration((least + d.Float64()*(most-least)) * float64(time.Second))
}

// Generate draws a game. Three in five have a fault.
func Generate(seed uint64) Game {
	d := dice{rand.New(rand.NewPCG(seed, 0))}
	g := Game{Duration: d.seconds(8, 16), Bots: 1 + d.IntN(10), RoomSize: 1 + d.IntN(4)}
	rates := pick(d, [][2]float64{{20, 20}, {20, 20}, {10, 10}, {5, 5}, {30, 30}, {60, 20}, {20, 10}, {128, 16}, {10, 20}}...)
	g.TickRate, g.StateRate = rates[0], rates[1]
	switch d.IntN(20) {
	case 0: // long enough to hide a few seconds
		g.Duration, g.Bots = d.seconds(100, 200), 1+d.IntN(2)
	case 1: // large enough to hide a player
		g.Duration, g.Bots, g.RoomSize = d.seconds(6, 8), 40+d.IntN(80), 25
	}
	if d.oneIn(5) {
		g.Stay = d.seconds(1.5, 6)
	}
	if d.oneIn(12) {
		g.Workers = 2 + d.IntN(2)
	}
	g.drawRounds(d)
	g.drawWire(d)
	if d.IntN(5) < 3 {
		g.drawFault(d)
	}
	return g
}

func (g *Game) drawRounds(d dice) {
	g.Names = pick(d, FreshNames, FreshNames, FixedNames, FixedNames, OneName, NoNames)
	g.Ending = pick(d, Endless, Endless, Endless, ToResults, ToResults, ToFinish, ToNextRoom, ToNextMap, ToRedial)
	g.Round = d.seconds(1.5, 8)
	if d.oneIn(3) {
		g.Queue = d.seconds(0.1, 2)
	}
	switch g.Ending {
	case ToResults, ToFinish:
		g.Results = d.seconds(0.3, 2)
	case ToNextRoom:
		g.Names = FreshNames
	case ToNextMap:
		g.Round = d.seconds(5.5, 15)
	}
}

func (g *Game) drawWire(d dice) {
	g.TickBits, g.AckBits, g.Signed = pick(d, 0, 0, 8, 16, 32), pick(d, 0, 0, 8), d.oneIn(4)
	g.FirstTick = pick(d, 0, 1, d.Int64N(1e6))
	if g.TickBits > 0 && g.Ending != ToNextMap {
		g.FirstTick = 1<<g.TickBits - d.Int64N(int64(g.TickRate*5))
		if g.Signed {
			g.FirstTick -= 1 << (g.TickBits - 1)
		}
	}
	g.Copies, g.Echo, g.Chatter = pick(d, 1, 1, 1, 2, 3), pick(d, 0, 0, 0, 1, 3), pick(d, 0, 0, 0, 0, 2)
	g.Jitter, g.VariedTicks = pick(d, 0, 0.05, 0.25), d.oneIn(2)
}

func (g *Game) drawFault(d dice) {
	f := Fault{Kind: pick(d, Freeze, Stall, Repeat, Slow, Slow, LongTicks, Skipped, Bursts, LateAcks, NeverStart), Room: All, Bot: All}
	f.Size = d.Float64()
	f.From = d.seconds(0, g.Duration.Seconds()-1)
	f.To = f.From + d.seconds(0.1, 8)
	const forever = time.Hour
	switch {
	case f.Kind == NeverStart, d.oneIn(3) && f.Kind != Freeze && f.Kind != Stall && f.Kind != Repeat:
		f.From, f.To = 0, forever
	case d.oneIn(8):
		f.To = forever
	}
	bot := d.IntN(g.Bots)
	if d.oneIn(2) || f.Kind == NeverStart {
		f.Room = bot / g.RoomSize
	}
	if !d.oneIn(3) && (f.Kind == Skipped || f.Kind == Bursts || f.Kind == LateAcks) {
		f.Room, f.Bot = bot/g.RoomSize, bot
	}
	g.Fault = f
}

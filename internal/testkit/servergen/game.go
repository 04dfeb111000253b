// Package servergen makes random game servers, to test the judge on.
//
// [Generate] draws a [Game] from a seed: a transport, a link, a mix of healthy traits, and at most one [Fault]. A [Server]
// plays it against the bots of [Game.Script], and keeps every sample. The oracle then grades those samples by the rules
// in docs/verdict.md. It shares no code with the judge.
package servergen

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// Game describes a server and the run against it. The zero value of each trait is the plain case.
type Game struct {
	Transport           Transport
	Link                Link
	Duration            time.Duration
	Bots, RoomSize      int
	TickRate, StateRate float64       // one is a multiple of the other
	Stay                time.Duration // of a bot with churn
	Workers             int
	// The generator stalls for Pause, from PauseAt. A game with workers has no pause: see [Server.Log].
	PauseAt, Pause time.Duration

	Client Client // plays the bots, if it is set

	Side    Side
	Names   Names
	Queue   time.Duration // before the first round
	Ending  Ending
	Round   time.Duration // how long each one lasts, if they end
	Results time.Duration // between two rounds, where the players wait

	WholeMs     bool    // the period is cut to whole milliseconds
	Jitter      float64 // of a tick's start, as a share of its period
	VariedTicks bool    // each tick reports another time
	NoTicks     bool    // states have no tick number
	Acks        Acks
	FirstTick   int64
	TickBits    int // at which the tick wraps
	AckBits     int
	Signed      bool
	History     int // past states that a player gets at once, before a round's first
	Copies      int // of each state, as when it is split or sent twice
	Echo        int // a copy of each state comes again after this many newer ones
	Chatter     int // other messages before each state

	JSON    bool // a state's numbers are a JSON array, which bot.offload can read
	Offload bool // the bots use bot.offload; it needs JSON

	Fault Fault
}

// Transport carries a game's states and inputs.
type Transport struct {
	Scheme   string // tcp, udp, enet or kcp2k; tcp if empty
	Reliable bool   // for enet and kcp2k. Their other messages are always reliable.
}

// The transports.
var (
	TCP           = Transport{}
	UDP           = Transport{Scheme: "udp"}
	ENet          = Transport{Scheme: "enet"}
	ReliableENet  = Transport{Scheme: "enet", Reliable: true}
	KCP2K         = Transport{Scheme: "kcp2k"}
	ReliableKCP2K = Transport{Scheme: "kcp2k", Reliable: true}
)

// URL returns the address for a run.
func (t Transport) URL(hostAndPort string) string {
	return cmp.Or(t.Scheme, "tcp") + "://" + hostAndPort
}

func (t Transport) String() string {
	if t.Reliable {
		return t.Scheme + " reliable"
	}
	return cmp.Or(t.Scheme, "tcp")
}

// Link is the network that arena simulates. The oracle knows only these settings, and not what the link did.
type Link struct {
	Preset        string // wifi, 4g or 3g, if it is one
	Delay, Jitter time.Duration
	Loss, Kbit    int // in tenths of a percent, and a second
}

// String gives the link as --network takes it.
func (l Link) String() string {
	if l == (Link{}) {
		return "none"
	}
	return cmp.Or(l.Preset, fmt.Sprintf("delay=%v,jitter=%v,loss=%v%%,rate=%dkbit", l.Delay, l.Jitter, float64(l.Loss)/10, l.Kbit))
}

// Side is a second socket that each bot holds.
type Side string

// The second sockets.
const (
	Voice Side = "voice" // plain UDP, with twice as many datagrams as the game has states
	Chat  Side = "chat"  // a stream
	Lobby Side = "lobby" // a stream on which the bot waits before it connects to the game, and which stays open
)

// Acks is where a server puts its acks.
type Acks string

// The places for acks.
const (
	AcksInStates Acks = ""
	AcksAlone    Acks = "alone" // in a message of their own, after each state
	NoAcks       Acks = "none"
)

// Names is how rooms are called.
type Names string

// The ways to call rooms.
const (
	FreshNames Names = "fresh" // a new one for each round
	FixedNames Names = "fixed" // one for each room
	OneName    Names = "shared"
	NoNames    Names = "none"
)

// Ending is what happens after each Round.
type Ending string

// The endings. After the last three, the same round goes on for the judge.
const (
	Endless    Ending = ""
	ToResults  Ending = "results"   // the players wait, and play again
	ToFinish   Ending = "finish"    // the session is finished
	ToNextRoom Ending = "next-room" // the players go straight to another room
	ToNextMap  Ending = "next-map"  // the tick restarts unannounced
	ToRedial   Ending = "redial"    // the server closes, and the players connect again
	ToNextZone Ending = "next-zone" // the players open a second connection, the states move to it, and the first is closed
)

func (g Game) rooms() int { return (g.Bots + g.RoomSize - 1) / g.RoomSize }

// Undisturbed reports whether arena can know all that the server does: there is no link, and no stall of the generator or a client.
func (g Game) Undisturbed() bool {
	return g.Link == Link{} && g.Pause == 0 && g.Client.sound(time.Duration(float64(time.Second)/g.StateRate))
}

// period is the time between two steps of a room, which steps at the greater of its two rates.
func (g Game) period() time.Duration {
	period := time.Duration(float64(time.Second) / max(g.TickRate, g.StateRate))
	if g.WholeMs {
		return period.Truncate(ms)
	}
	return period
}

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

// String lists the traits that are set, on one line.
func (g Game) String() string {
	words := []string{g.Transport.String()}
	for field, value := range reflect.ValueOf(g).Fields() {
		if !value.IsZero() && field.Name != "Transport" {
			words = append(words, fmt.Sprint(field.Name, "=", value))
		}
	}
	return strings.Join(words, " ")
}

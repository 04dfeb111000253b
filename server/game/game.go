// Package game is what a game implements to be hosted by arena's server.
//
// A game is pure. It has no socket, clock or goroutine, and its only source of
// chance is [Setup.Seed], so the same events always give the same output. That
// is what lets a stored match be replayed and a room run on another machine.
package game

import "github.com/arena/arena/proto"

// Game is the state of one room. Only one goroutine calls it at a time. If it
// panics, its room is closed and other rooms go on.
type Game interface {
	// Step advances the game by one tick. events are what has happened since the
	// previous step, in order. out arrives empty. Step must not keep either.
	Step(events []Event, out *Output)
}

// Definition tells the server how to host one kind of game.
type Definition struct {
	// Name is the GAME in a Join's GAME/NAME.
	Name string
	// New makes the game of one room, or of one match.
	New func(Setup) Game
	// TickRate and RoomSize are the server's when they are 0.
	TickRate, RoomSize int
	// Width and Height are passed on in Welcome.
	Width, Height uint16
	// Takes lists the messages, such as proto.TypeCommand, that the game gets
	// as Sent events. The server refuses the others.
	Takes []proto.Type
	// Match gives each room a lobby and a host, holds the seats of players who
	// lose their connection, and ends with results when the game sets [Output.Over].
	Match bool
	// EventDriven means that the game speaks in messages alone, with no Input
	// and no State. A client that falls behind is not dropped: see [Lagged].
	// In a match it is, and needs its snapshot when it has [Resumed].
	EventDriven bool
}

// Setup is all that a new game is told.
type Setup struct {
	Seed     uint64
	TickRate int
	Settings proto.Settings // zero unless the game is a match
}

// Kind says what an Event is. The numbers are part of stored matches.
type Kind uint8

// The kinds of event. A player's first is Joined, and the last is Left.
const (
	Joined     Kind = iota + 1 // with Name
	Left                       // with Reason; the server sends PlayerLeft
	Pressed                    // with the Keys held from now on
	Sent                       // with a Message that the game takes, well formed
	Unattended                 // the connection is lost, and the seat is held
	Resumed                    // the player is back, holding no keys
	Lagged                     // the player has missed messages, and needs a snapshot
)

// Event is one thing that a player did, or that happened to one.
type Event struct {
	Kind    Kind
	Player  uint16
	Keys    proto.Keys
	Reason  proto.Reason
	Name    string
	Message proto.Frame
}

// The most that an Output may show. A game that shows more fails its room.
const (
	MaxPlayers = 4096
	MaxCoins   = 1024
)

// Output is what one step tells the players.
type Output struct {
	// Players and Coins become the tick's State. Ids must differ.
	Players []proto.Player
	Coins   []proto.Coin
	// Messages are delivered in order, before the State.
	Messages []Message
	// Over ends a match, with the scores in Players as its result.
	Over bool
}

// Everyone stands for all players where a message needs an address. No player has this id.
const Everyone = 0

// Message is an encoded frame with its address.
type Message struct {
	To    uint16
	Frame []byte
}

// Send adds a message for one player, or for [Everyone].
func (o *Output) Send(to uint16, m proto.Message) {
	o.Messages = append(o.Messages, Message{To: to, Frame: m.Append(nil)})
}

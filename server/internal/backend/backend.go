// Package backend is the interface between a room and wherever its game runs: package sim, or package node.
// A room posts a batch for each tick, and gets a result back. Only plain data crosses, so the game may be in another process.
package backend

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/arena/arena/server/game"
)

// ErrCapacity means that the backend has no space for another room.
var ErrCapacity = errors.New("no space for another room")

// Backend runs the games of rooms. It is safe for concurrent use.
type Backend interface {
	// Open starts a room, and may block until ctx ends. ctx governs the opening only.
	//
	// receive gets one Result for each Batch, or a failed Result at any time,
	// which is the room's last. It never blocks, may be called from any
	// goroutine, and ignores what comes after Close. A Result must stay
	// unchanged until the next Post.
	Open(ctx context.Context, gameName string, receive func(*Result)) (Room, error)
}

// Room is one open room. Its methods never block, and are not called concurrently.
type Room interface {
	// Post asks for one step. The caller leaves the batch alone, and posts no
	// other, until it has the result. A match's lobby posts nothing.
	Post(*Batch)
	// Close ends the room. It is called once, also after a failure.
	Close()
}

// Batch is the input of one step.
type Batch struct {
	// Begin, if set, starts a new game before the step. A room's first batch
	// has it, as has the first of each match.
	Begin  *game.Setup
	Events []game.Event
}

// Result is the outcome of one step.
type Result struct {
	// Output is within game's limits, with its players in ascending order of id.
	Output game.Output
	// Step is how long the game took.
	Step time.Duration
	// Err, if set, says why the room is dead.
	Err error
}

// CheckOutput returns an error if out may not stand in a Result.
func CheckOutput(out *game.Output) error {
	if len(out.Players) > game.MaxPlayers || len(out.Coins) > game.MaxCoins {
		return fmt.Errorf("the game showed %d players and %d coins; the limits are %d and %d",
			len(out.Players), len(out.Coins), game.MaxPlayers, game.MaxCoins)
	}
	for i := 1; i < len(out.Players); i++ {
		id, previous := out.Players[i].ID, out.Players[i-1].ID
		if id == previous {
			return fmt.Errorf("the game showed player %d twice", id)
		}
		if id < previous {
			return fmt.Errorf("player %d comes after player %d", id, previous)
		}
	}
	return nil
}

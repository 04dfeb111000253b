package server

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/node"
)

// The values that a zero in NodeConfig stands for.
const (
	DefaultNodeRooms = 500
	DefaultDrain     = time.Minute
)

// NodeConfig sets a node up. The zero value is a working one.
type NodeConfig struct {
	// Name stands for the node in its servers' logs.
	Name string
	// Games defaults to [BuiltinGames]. A server must list a game too, for its players to reach it.
	Games []game.Definition
	// MaxRooms bounds the rooms of all servers together.
	MaxRooms int
	// Drain is how long rooms other than matches play on once the node is stopping.
	Drain time.Duration
	// Logger defaults to slog.Default.
	Logger *slog.Logger
}

// RunNode runs rooms for every server whose [Config.NATS] leads to the same NATS
// as conn. When ctx ends it takes no new rooms, and returns once its matches have
// ended and its other rooms have emptied or had their drain time.
func RunNode(ctx context.Context, conn *nats.Conn, config NodeConfig) error {
	shared, err := Config{Games: config.Games, MaxRooms: cmp.Or(config.MaxRooms, DefaultNodeRooms), Logger: config.Logger}.resolve()
	drain := cmp.Or(config.Drain, DefaultDrain)
	if err := cmp.Or(err, within("the drain time", drain, time.Millisecond, 24*time.Hour)); err != nil {
		return err
	}
	n := node.Node{
		Conn: conn, Name: cmp.Or(config.Name, "unnamed"),
		Games: shared.Games, MaxRooms: shared.MaxRooms, Drain: drain, Log: shared.Logger,
	}
	return n.Serve(ctx)
}

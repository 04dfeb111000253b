package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/game/coins"
	"github.com/arena/arena/server/game/mud"
	"github.com/arena/arena/server/internal/record"
)

// The values that a zero in Config stands for.
const (
	DefaultTickRate   = 20
	DefaultRoomSize   = 20
	DefaultMaxPlayers = 10_000
	DefaultGrace      = time.Minute
)

const (
	maxTickRate = math.MaxUint8 // Welcome has one byte for it
	maxPlayers  = 1_000_000
)

// Config sets a server up. The zero value is a working one.
type Config struct {
	// TickRate, in ticks a second, and RoomSize hold for games that set none of their own.
	TickRate, RoomSize int
	// MaxPlayers and MaxRooms bound the whole server. MaxRooms defaults to MaxPlayers.
	MaxPlayers, MaxRooms int
	// Games defaults to [BuiltinGames]. The first is for a Join that names no game.
	Games []game.Definition
	// ViewRadius limits a State to what is this near the player. 0 shows the whole room.
	ViewRadius int
	// Grace is how long a match holds the seat of a player whose connection is lost.
	Grace time.Duration
	// Seed is where each room's seed comes from. 0 picks one at random.
	Seed uint64
	// Authenticate, if set, is asked about each Join, off the tick and concurrently.
	// It has five seconds. An error denies the Join, and its text goes to the client.
	Authenticate func(context.Context, proto.Join) error
	// Origins lists the web pages, such as "https://play.example.com", that may
	// open a WebSocket besides the server's own. "*" allows any.
	Origins []string
	// DB names the SQLite file that keeps finished matches. Without it none is kept.
	DB string
	// NATS, if set, leaves the rooms to the nodes on that NATS: see [RunNode].
	// The connection must stay open until Shutdown has returned.
	NATS *nats.Conn
	// Logger defaults to slog.Default.
	Logger *slog.Logger
}

// BuiltinGames returns coins, match and mud.
func BuiltinGames() []game.Definition {
	return []game.Definition{coins.DropIn(), coins.Match(), mud.Definition()}
}

// firstSettings are those of a new lobby, in any game.
var firstSettings = proto.Settings{Seconds: 60, Coins: 10}

// gameMessages are the messages that a game may take, each with the check that its body is well formed.
var gameMessages = map[proto.Type]func([]byte) error{
	proto.TypeCommand: func([]byte) error { return nil },
	proto.TypeMove:    func(body []byte) error { return new(proto.Move).Decode(body) },
}

// resolve checks c and fills in its defaults, down to each game's.
func (c Config) resolve() (Config, error) {
	c.TickRate = cmp.Or(c.TickRate, DefaultTickRate)
	c.RoomSize = cmp.Or(c.RoomSize, DefaultRoomSize)
	c.MaxPlayers = cmp.Or(c.MaxPlayers, DefaultMaxPlayers)
	c.MaxRooms = cmp.Or(c.MaxRooms, c.MaxPlayers)
	c.Grace = cmp.Or(c.Grace, DefaultGrace)
	c.Seed = cmp.Or(c.Seed, rand.Uint64())
	c.Logger = cmp.Or(c.Logger, slog.Default())
	err := cmp.Or(
		within("the tick rate", c.TickRate, 1, maxTickRate),
		within("the room size", c.RoomSize, 1, game.MaxPlayers),
		within("the limit of players", c.MaxPlayers, 1, maxPlayers),
		within("the limit of rooms", c.MaxRooms, 1, maxPlayers),
		within("the view radius", c.ViewRadius, 0, math.MaxUint16),
		within("the grace", c.Grace, time.Millisecond, 24*time.Hour),
		checkOrigins(c.Origins),
	)
	c.Games = slices.Clone(c.Games)
	if len(c.Games) == 0 {
		c.Games = BuiltinGames()
	}
	for i := range c.Games {
		d := &c.Games[i]
		d.TickRate, d.RoomSize = cmp.Or(d.TickRate, c.TickRate), cmp.Or(d.RoomSize, c.RoomSize)
		if problem := checkGame(d, c.Games[:i]); problem != nil {
			err = cmp.Or(err, fmt.Errorf("game %q: %w", d.Name, problem))
		}
		if d.Match {
			d.RoomSize = min(d.RoomSize, record.MaxPlayers)
		}
	}
	return c, err
}

func checkGame(d *game.Definition, earlier []game.Definition) error {
	switch {
	case strings.Contains(d.Name, "/") || proto.Join{Name: d.Name}.Validate() != nil:
		return errors.New("a game's name needs 1 to 32 characters, and no slash")
	case slices.ContainsFunc(earlier, func(other game.Definition) bool { return other.Name == d.Name }):
		return errors.New("two games have this name")
	case d.New == nil:
		return errors.New("its New is nil")
	case slices.ContainsFunc(d.Takes, func(t proto.Type) bool { return gameMessages[t] == nil }):
		return errors.New("its Takes may list only proto.TypeCommand and proto.TypeMove")
	}
	return cmp.Or(within("the tick rate", d.TickRate, 1, maxTickRate), within("the room size", d.RoomSize, 1, game.MaxPlayers))
}

func within[N int | time.Duration](what string, value, least, most N) error {
	if value < least || value > most {
		return fmt.Errorf("%s must be from %v to %v, not %v", what, least, most, value)
	}
	return nil
}

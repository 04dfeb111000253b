package botclient

import (
	"math/rand/v2"

	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/proto"
)

// Behavior sets one bot up, each time that it joins. index is the bot's number
// in the run, and random is its own seeded source.
type Behavior func(index int, random *rand.Rand) Steer

// Steer chooses the keys of a bot's next input from the newest state, which is
// empty until one has come. It must not block, nor keep state.
type Steer func(me proto.Player, state *proto.State) proto.Keys

var behaviors = map[string]Behavior{"random": randomKeys, "idle": idle, "chaser": chaser}

// randomKeys holds any keys, and changes them on one input in ten.
func randomKeys(_ int, random *rand.Rand) Steer {
	const combinations = 16
	keys := proto.Keys(random.IntN(combinations))
	return func(proto.Player, *proto.State) proto.Keys {
		if random.IntN(10) == 0 {
			keys = proto.Keys(random.IntN(combinations))
		}
		return keys
	}
}

// idle sends inputs with no keys.
func idle(int, *rand.Rand) Steer {
	return func(proto.Player, *proto.State) proto.Keys { return 0 }
}

// chaser heads for the nearest coin.
func chaser(int, *rand.Rand) Steer {
	return func(me proto.Player, state *proto.State) proto.Keys { return client.Chase(me, state.Coins) }
}

// steered is the controller of a bot with a Behavior.
type steered struct {
	steer Steer
	me    proto.Player
	state *proto.State
}

func (s *steered) See(me proto.Player, state *proto.State) { s.me, s.state = me, state }
func (s *steered) Keys(int64) proto.Keys                   { return s.steer(s.me, s.state) }

package servergen

import (
	"fmt"
	"math/rand/v2"
)

// Link is a network to simulate between a Game and its bots. It is wide enough for every game.
type Link struct {
	Network string // as --network takes it
	UDP     bool
}

// GenerateBehindLink draws a game and a link. Over UDP nobody waits or leaves, since the bot would not know if such a message were lost.
func GenerateBehindLink(seed uint64) (Game, Link) {
	g, d := Generate(seed), dice{rand.New(rand.NewPCG(seed, 1))}
	link := Link{UDP: d.oneIn(3), Network: pick(d, "wifi", "4g", "3g", "", "", "")}
	if link.Network == "" {
		link.Network = fmt.Sprintf("delay=%dms,jitter=%dms,loss=%d%%,rate=%dkbit",
			pick(d, 0, 20, 75, 150), pick(d, 0, 10, 60), pick(d, 0, 1, 2, 4), pick(d, 128, 1000))
	}
	if link.UDP {
		g.Stay, g.Queue = 0, 0
		if g.Ending != ToNextMap {
			g.Ending, g.Results = Endless, 0
		}
	}
	return g, link
}

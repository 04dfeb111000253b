package servergen

import (
	"fmt"
	"math/rand/v2"
)

// Link is a network to simulate between a Game and its bots. It is wide enough for every game.
type Link struct {
	Network string // as --network takes it
	Scheme  string // tcp, udp or kcp2k
}

// GenerateBehindLink draws a game and a link.
// Over plain UDP nobody waits or leaves, since the bot would not know if such a message were lost.
func GenerateBehindLink(seed uint64) (Game, Link) {
	g, d := Generate(seed), dice{rand.New(rand.NewPCG(seed, 1))}
	link := Link{Scheme: pick(d, "tcp", "udp", "kcp2k"), Network: pick(d, "wifi", "4g", "3g", "", "", "")}
	if link.Network == "" {
		link.Network = fmt.Sprintf("delay=%dms,jitter=%dms,loss=%d%%,rate=%dkbit",
			pick(d, 0, 20, 75, 150), pick(d, 0, 10, 60), pick(d, 0, 1, 2, 4), pick(d, 128, 1000))
	}
	switch link.Scheme {
	case "kcp2k":
		// KCP sends every 10 ms and has a window, neither of which the oracle sees. A kick drops what is unsent.
		g.Jitter, g.Copies, g.Echo, g.Chatter = min(g.Jitter, 0.05), 1, 0, 0
		// To one bot, a lost datagram at the start of a fault can make it look like a resend.
		g.Bots, g.Fault.Room, g.Fault.Bot = max(g.Bots, 4), All, All
		if g.Ending == ToFinish || g.Ending == ToRedial {
			g.Ending = ToResults
			g.Results = d.seconds(0.1, 2)
		}
	case "udp":
		g.Stay, g.Queue = 0, 0
		if g.Ending != ToNextMap {
			g.Ending, g.Results = Endless, 0
		}
	}
	return g, link
}

//go:build linux

package main

import (
	"fmt"
	"time"
)

// statesGame is the game in states/ in one format, with the scripts that are held against its bot on Node.
type statesGame struct {
	format  string
	count   int
	scripts []statesScript
}

type statesScript struct {
	what, file string
	limit      float64 // of its CPU ÷ Node's; 0 for a figure that is published without a target
}

// offload measures scripts that use bot.offload, and one that does not, on a game whose states have an ordinary size.
func offload(h *harness) ([]target, error) {
	return h.againstNode(
		statesGame{"json", 300, []statesScript{{"JSON, offloaded", "offload-json.js", 0.5}, {"JSON", "json.js", 1}}},
		statesGame{"msgpack", 300, []statesScript{{"MessagePack, offloaded", "offload-msgpack.js", 0.5}}},
		statesGame{"protobuf", 300, []statesScript{{"protobuf, offloaded", "offload-protobuf.js", 0.65}}},
		statesGame{"socket.io", 150, []statesScript{{"the socket.io SDK, offloaded at rate 1", "offload-socket.io.js", 0.9}}},
	)
}

// states measures the other scripts that handle every state. The last two have fewer bots, so that a slower core holds them too.
func states(h *harness) ([]target, error) {
	return h.againstNode(
		statesGame{"msgpack", 300, []statesScript{{"MessagePack", "msgpack.js", 0}}},
		statesGame{"protobuf", 300, []statesScript{{"protobuf", "protobuf.js", 0}}},
		statesGame{"json", 100, []statesScript{{"JSON with every field read", "reads-all.js", 0}}},
		statesGame{"socket.io", 50, []statesScript{{"the socket.io SDK", "socket.io.js", 0}}},
	)
}

func (h *harness) againstNode(games ...statesGame) (targets []target, err error) {
	if _, err := h.tool("npm", "ci", "--prefix", "bench/states", "--prefer-offline", "--ignore-scripts", "--no-audit"); err != nil {
		return nil, err
	}
	for _, game := range games {
		r, err := h.alternate(game.pairings()...)
		if err != nil {
			return targets, err
		}
		for i, script := range game.scripts {
			what := fmt.Sprintf("a script's CPU ÷ Node's, %d bots, %s", game.count, script.what)
			t := atMost(what, r[i+1].botsMicros/r[0].botsMicros, script.limit, "×")
			if script.limit == 0 {
				t.goal, t.met = "none", true
			}
			targets = append(targets, t)
		}
	}
	return targets, nil
}

// pairings returns Node's, and then each script's. Only Node's bots need long to warm up, since the server's cost is not compared.
func (g statesGame) pairings() []pairing {
	server := program{"Node " + g.format, "node bench/states/server.js " + g.format + " {port}", 2 * time.Second}
	node := program{"Node", "node bench/states/node-bots.js " + g.format + " {port} {count}", 5 * time.Second}
	pairings := []pairing{{server, node, g.count}}
	for _, script := range g.scripts {
		command := "{bin}/arena bots --script bench/states/" + script.file + " --addr 127.0.0.1:{port} --count {count} --duration 1h"
		pairings = append(pairings, pairing{server, program{"arena " + script.file, command, 2 * time.Second}, g.count})
	}
	return pairings
}

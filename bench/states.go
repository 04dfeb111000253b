//go:build linux

package main

import (
	"fmt"
	"time"
)

// statesBot is one of the scripts in states/, and what it may cost beside a bot on Node that speaks the same format.
type statesBot struct {
	what, script, format string
	count                int
	limit                float64 // 0 for a figure that is published without a target
}

// The last two are fewer, so that one core holds them on a slower machine too.
var statesBots = []statesBot{
	{"JSON", "json", "json", 300, 0.6},
	{"MessagePack", "msgpack", "msgpack", 300, 0.6},
	{"protobuf", "protobuf", "protobuf", 300, 0.8},
	{"JSON with every field read", "reads-all", "json", 100, 0},
	{"the socket.io SDK", "socket.io", "socket.io", 50, 0},
}

// states measures scripted bots on a game whose states have an ordinary size.
func states(h *harness) (targets []target, err error) {
	if _, err := h.tool("npm", "ci", "--prefix", "bench/states", "--prefer-offline", "--ignore-scripts", "--no-audit"); err != nil {
		return nil, err
	}
	for _, bot := range statesBots {
		r, err := h.alternate(bot.pairings())
		if err != nil {
			return nil, err
		}
		what := fmt.Sprintf("a script's CPU ÷ Node's, %d bots, %s", bot.count, bot.what)
		t := atMost(what, r[0].botsMicros/r[1].botsMicros, bot.limit, "×")
		if bot.limit == 0 {
			t.goal, t.met = "none", true
		}
		targets = append(targets, t)
	}
	return targets, nil
}

func (b statesBot) pairings() (onArena, onNode pairing) {
	const nodeWarmUp = 5 * time.Second
	server := program{"Node " + b.format, "node bench/states/server.js " + b.format + " {port}", nodeWarmUp}
	node := program{"Node", "node bench/states/node-bots.js " + b.format + " {port} {count}", nodeWarmUp}
	command := "{bin}/arena bots --script bench/states/" + b.script + ".js --addr 127.0.0.1:{port} --count {count} --duration 1h"
	script := program{"arena " + b.script + ".js", command, 2 * time.Second}
	return pairing{server, script, b.count}, pairing{server, node, b.count}
}

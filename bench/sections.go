//go:build linux

package main

import (
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/arena/arena/internal/text/display"
)

// section measures a few related figures. To add one, write its function and list it here.
type section struct {
	name    string
	measure func(*harness) ([]target, error)
}

var sections = []section{
	{"offload", offload},
	{"states", states},
	{"cost", cost},
	{"scaling", scaling},
	{"baseline", baseline},
	{"colyseus", colyseus},
	{"udp", reliableUDP},
	{"exec", ownClients},
	{"wide", wide},
	{"memory", memory},
	{"allocations", allocations},
	{"jitter", jitter},
	{"capacity", capacity},
	{"traffic", traffic},
	{"large-room", largeRoom},
	{"healthy", healthy},
	{"faulty", faulty},
}

// The generators run for longer than any pairing, which stops them.
var (
	floorServer = program{"floor", "{bin}/floor serve {port}", time.Second}
	timedServer = program{"floor", "{bin}/floor timed {port}", time.Second}
	floorBots   = program{"floor", "{bin}/floor bots {port} {count}", time.Second}
	arenaServer = serverOf("arena")
	arenaBots   = botsOf("arena")
	scriptBots  = program{"arena script", "{bin}/arena run colyseus --addr 127.0.0.1:{port} --count {count} --duration 1h", 2 * time.Second}
	// Node compiles its hot code during the first seconds.
	colyseusServer = program{"Colyseus", "node bench/colyseus/server.js {port}", 5 * time.Second}
	colyseusBots   = program{"Colyseus SDK", "node bench/colyseus/bots.js 127.0.0.1:{port} {count} 3600", 5 * time.Second}
)

// serverOf and botsOf return the halves of a build: "arena", or "baseline".
func serverOf(build string) program {
	return program{build, "{bin}/" + build + " serve --listen 127.0.0.1:{port}", 2 * time.Second}
}

func botsOf(build string) program {
	return program{build, "{bin}/" + build + " bots --addr 127.0.0.1:{port} --count {count} --duration 1h", 2 * time.Second}
}

const usualCount = 1500

var (
	bothFloor     = pairing{floorServer, floorBots, usualCount}
	bothArena     = pairing{arenaServer, arenaBots, usualCount}
	generatorOnly = pairing{floorServer, arenaBots, usualCount}
)

// target is one figure beside its goal.
type target struct {
	what, goal, measured string // measured is empty if it could not be
	met                  bool
}

func atMost(what string, measured, limit float64, unit string) target {
	return target{what, "≤ " + display.Number(limit) + unit, display.Number(measured) + unit, measured <= limit}
}

func atLeast(what string, measured, limit float64, unit string) target {
	return target{what, "≥ " + display.Number(limit) + unit, display.Number(measured) + unit, measured >= limit}
}

// botsPerCore is how many bots fill a core, at a cost for each bot-tick.
func botsPerCore(micros float64) float64 { return 1e6 / tickRate / micros }

// cost puts each half of arena opposite the floor, so that only that half differs.
func cost(h *harness) ([]target, error) {
	r, err := h.alternate(bothFloor, pairing{arenaServer, floorBots, usualCount}, generatorOnly, bothArena)
	if err != nil {
		return nil, err
	}
	floor, server, generator := r[0], r[1], r[2]
	return []target{
		atMost("server CPU ÷ the floor's", server.serverMicros/floor.serverMicros, 0.95, "×"),
		atMost("generator CPU ÷ the floor's", generator.botsMicros/floor.botsMicros, 1.15, "×"),
	}, nil
}

// scaling checks that a bot does not get dearer as there are more of them.
func scaling(h *harness) ([]target, error) {
	r, err := h.alternate(bothArena.with(200), bothArena.with(2000))
	if err != nil {
		return nil, err
	}
	few, many := r[0], r[1]
	return []target{
		atMost("server CPU a bot-tick, 2,000 ÷ 200", many.serverMicros/few.serverMicros, 1, "×"),
		atMost("generator CPU a bot-tick, 2,000 ÷ 200", many.botsMicros/few.botsMicros, 1, "×"),
	}, nil
}

// baseline shows whether a change made either half dearer or cheaper.
func baseline(h *harness) ([]target, error) {
	if h.baseline == "" {
		return nil, errors.New("name another build of arena with -baseline")
	}
	r, err := h.alternate(bothArena, pairing{serverOf("baseline"), botsOf("baseline"), usualCount})
	if err != nil {
		return nil, err
	}
	ours, theirs := r[0], r[1]
	return []target{
		atMost("server CPU ÷ the baseline's", ours.serverMicros/theirs.serverMicros, 1, "×"),
		atMost("generator CPU ÷ the baseline's", ours.botsMicros/theirs.botsMicros, 1, "×"),
	}, nil
}

// colyseus takes a scripted bot's memory from two counts, which leaves out what the process needs anyway.
func colyseus(h *harness) ([]target, error) {
	if err := h.installColyseus(); err != nil {
		return nil, err
	}
	scripted := pairing{colyseusServer, scriptBots, 500}
	r, err := h.alternate(bothArena.with(500), pairing{colyseusServer, colyseusBots, 500}, scripted, scripted.with(100))
	if err != nil {
		return nil, err
	}
	ours, theirs, many, few := r[0], r[1], r[2], r[3]
	return []target{
		atLeast("Colyseus's CPU ÷ the server's, 500 players", theirs.serverMicros/ours.serverMicros, 2, "×"),
		atLeast("the SDK's CPU ÷ the generator's, 500 bots", theirs.botsMicros/ours.botsMicros, 3, "×"),
		atMost("a scripted bot's CPU ÷ an SDK bot's, 500 bots", many.botsMicros/theirs.botsMicros, 0.5, "×"),
		atMost("memory for each further scripted bot", 1000*(many.botsMB-few.botsMB)/float64(many.count-few.count), 50, " KB"),
	}, nil
}

// memory calls a side flat if it grows by 1 MB at most in the second half of a longer run.
func memory(h *harness) ([]target, error) {
	const windows = 8
	log.Printf("%s, for %s", bothArena, windows*h.window)
	r, err := h.observe(bothArena, windows)
	if err != nil {
		return nil, err
	}
	middle, end, span := r[windows/2-1], r[windows-1], windows/2*h.window
	return []target{
		atMost(fmt.Sprintf("server memory, 1,500 players (its binary: %.0f MB)", end.serverMappedMB), end.serverMB, 38, " MB"),
		atMost(fmt.Sprintf("generator memory, 1,500 bots (its binary: %.0f MB)", end.botsMappedMB), end.botsMB, 45, " MB"),
		atMost(fmt.Sprint("server growth in the last ", span), end.serverMB-middle.serverMB, 1, " MB"),
		atMost(fmt.Sprint("generator growth in the last ", span), end.botsMB-middle.botsMB, 1, " MB"),
	}, medianResult(r).keptUp()
}

// allocations cannot be seen from outside a process, so it runs the tests that count them.
func allocations(h *harness) (targets []target, err error) {
	for _, half := range []string{"server", "botclient"} {
		log.Printf("the allocation tests of %s", half)
		out, err := h.tool("go", "test", "-v", "-run", "Allocat", "./"+half+"/...")
		t := target{what: "allocations in a steady tick, by the tests of " + half, goal: "0"}
		switch {
		case strings.Contains(out, "\n--- FAIL"):
			t.measured = "some"
		case err != nil:
			return nil, err
		case strings.Contains(out, "\n--- PASS"):
			t.measured, t.met = "0", true
		}
		targets = append(targets, t)
	}
	return targets, nil
}

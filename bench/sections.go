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
	{"cost", cost},
	{"colyseus", colyseus},
	{"scripted", scripted},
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
	arenaServer = program{"arena", "{bin}/arena serve --listen 127.0.0.1:{port}", 2 * time.Second}
	arenaBots   = program{"arena", "{bin}/arena bots --addr 127.0.0.1:{port} --count {count} --duration 1h", 2 * time.Second}
	scriptBots  = program{"arena script", "{bin}/arena run colyseus --addr 127.0.0.1:{port} --count {count} --duration 1h", 2 * time.Second}
	// Node compiles its hot code during the first seconds.
	colyseusServer = program{"Colyseus", "node bench/colyseus/server.js {port}", 5 * time.Second}
	colyseusBots   = program{"Colyseus SDK", "node bench/colyseus/bots.js 127.0.0.1:{port} {count} 3600", 5 * time.Second}
)

var (
	bothFloor     = pairing{floorServer, floorBots, 2000}
	bothArena     = pairing{arenaServer, arenaBots, 2000}
	generatorOnly = pairing{floorServer, arenaBots, 2000}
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
	r, err := h.alternate(bothFloor, pairing{arenaServer, floorBots, 2000}, generatorOnly, bothArena, pairing{arenaServer, arenaBots, 200})
	if err != nil {
		return nil, err
	}
	floor, server, generator, many, few := r[0], r[1], r[2], r[3], r[4]
	return []target{
		atMost("server CPU ÷ the floor's, 2,000 players", server.serverMicros/floor.serverMicros, 1.25, "×"),
		atMost("generator CPU ÷ the floor's, 2,000 bots", generator.botsMicros/floor.botsMicros, 1.25, "×"),
		atMost("server CPU a bot-tick, 2,000 ÷ 200", many.serverMicros/few.serverMicros, 1, "×"),
		atMost("generator CPU a bot-tick, 2,000 ÷ 200", many.botsMicros/few.botsMicros, 1, "×"),
	}, nil
}

func colyseus(h *harness) ([]target, error) {
	if err := h.installColyseus(); err != nil {
		return nil, err
	}
	r, err := h.alternate(pairing{arenaServer, arenaBots, 500}, pairing{colyseusServer, colyseusBots, 500})
	if err != nil {
		return nil, err
	}
	ours, theirs := r[0], r[1]
	return []target{
		atLeast("Colyseus's CPU ÷ the server's, 500 players", theirs.serverMicros/ours.serverMicros, 2, "×"),
		atLeast("the SDK's CPU ÷ the generator's, 500 bots", theirs.botsMicros/ours.botsMicros, 3, "×"),
	}, nil
}

// scripted takes a bot's memory from two counts, which leaves out what the process needs anyway.
func scripted(h *harness) ([]target, error) {
	if err := h.installColyseus(); err != nil {
		return nil, err
	}
	r, err := h.alternate(pairing{colyseusServer, colyseusBots, 500}, pairing{colyseusServer, scriptBots, 500}, pairing{colyseusServer, scriptBots, 100})
	if err != nil {
		return nil, err
	}
	sdk, many, few := r[0], r[1], r[2]
	return []target{
		atMost("a scripted bot's CPU ÷ an SDK bot's, 500 bots", many.botsMicros/sdk.botsMicros, 0.5, "×"),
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
		atMost("server memory, 2,000 players", end.serverMB, 40, " MB"),
		atMost("generator memory, 2,000 bots", end.botsMB, 40, " MB"),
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

func capacity(h *harness) ([]target, error) {
	floor, err := h.cached(bothFloor)
	if err != nil {
		return nil, err
	}
	ceiling := botsPerCore(max(floor.serverMicros, floor.botsMicros))
	report, err := h.report(arenaServer, fmt.Sprintf("capacity --max %.0f --step-duration %s", ceiling, h.window))
	if err != nil {
		return nil, err
	}
	if report.Capacity == nil {
		return nil, errors.New("the search did not end")
	}
	what := fmt.Sprintf("most bots that PASS, against 70%% of the floor's %.0f", ceiling)
	return []target{atLeast(what, float64(report.Capacity.Bots), 0.7*ceiling, "")}, nil
}

//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

const (
	udpBots   = 500
	udpWarmUp = 2 * time.Second
)

// udpPairing is one script on one transport. Its inputs and the server's states travel in the same way.
type udpPairing struct{ scheme, delivery string }

func (t udpPairing) String() string { return strings.TrimSpace(t.delivery + " " + t.scheme) }

// reliableUDP compares a bot on ENet and on kcp2k with the same bot on plain UDP.
func reliableUDP(h *harness) ([]target, error) {
	if _, err := h.tool("go", "build", "-o", h.bin, "./bench/udp"); err != nil {
		return nil, err
	}
	if _, err := h.tool("cc", "-O2", "-o", h.bin+"/enet", "internal/testkit/enetserver/testdata/server.c", "-lenet"); err != nil {
		return nil, fmt.Errorf("this needs a C compiler and libenet-dev: %w", err)
	}
	pairings := []udpPairing{{"udp", ""}, {"enet", "unreliable"}, {"enet", "reliable"}, {"kcp2k", "unreliable"}, {"kcp2k", "reliable"}}
	costs := make([][]float64, len(pairings))
	for run := range h.runs {
		for i, t := range pairings {
			log.Printf("run %d of %d: %d bots on %s", run+1, h.runs, udpBots, t)
			micros, err := h.udpCost(t)
			if err != nil {
				return nil, err
			}
			costs[i] = append(costs[i], micros)
		}
	}
	plain := median(costs[0])
	var targets []target
	for i := 1; i < len(pairings); i++ {
		what := fmt.Sprintf("generator CPU on %s ÷ plain UDP's %s µs, %d bots", pairings[i], display.Number(plain), udpBots)
		targets = append(targets, atMost(what, median(costs[i])/plain, 1.5, "×"))
	}
	return targets, nil
}

// udpCost returns the generator's CPU time for one bot-tick, in microseconds.
func (h *harness) udpCost(t udpPairing) (float64, error) {
	server, port, err := h.serveUDP(t.scheme)
	if err != nil {
		return 0, err
	}
	defer server.stop()
	command := fmt.Sprintf("{bin}/arena bots --script bench/udp/bot.js --env SCHEME=%s --env DELIVERY=%s", t.scheme, t.delivery) +
		fmt.Sprintf(" --addr 127.0.0.1:{port} --count {count} --duration %s --json -", udpWarmUp+h.window)
	bots, err := h.start(program{name: "arena", command: command}, h.botsCore, port, udpBots)
	if err != nil {
		return 0, err
	}
	defer bots.stop()

	var spent [2]time.Duration
	var at [2]time.Time
	for i, wait := range []time.Duration{udpWarmUp - 500*time.Millisecond, h.window} {
		if err := bots.runFor(wait); err != nil {
			return 0, err
		}
		at[i] = time.Now()
		if spent[i], _, err = bots.usage(); err != nil {
			return 0, err
		}
	}
	<-bots.exited
	var report reports.Report
	if json.Unmarshal(bots.stdout.Bytes(), &report) != nil {
		return 0, bots.failure()
	}
	// A side that sheds work looks cheap.
	if rate := report.Rates["state_rate"].Mean; report.Bots.Joined != udpBots || report.Bots.Dropped > 0 || rate < 0.97*tickRate {
		return 0, fmt.Errorf("on %s, %d bots joined and got %.1f states a second; is the machine idle?", t, report.Bots.Joined, rate)
	}
	botTicks := udpBots * tickRate * at[1].Sub(at[0]).Seconds()
	return (spent[1] - spent[0]).Seconds() * 1e6 / botTicks, nil
}

// serveUDP starts a scheme's server on a free port, and waits until it has bound that.
func (h *harness) serveUDP(scheme string) (server *process, port int, err error) {
	probe, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return nil, 0, err
	}
	port = probe.LocalAddr().(*net.UDPAddr).Port
	probe.Close()
	command := "{bin}/udp {port} " + scheme
	if scheme == "enet" {
		command = "{bin}/enet {port} game"
	}
	if server, err = h.start(program{name: scheme + " server", command: command}, h.serverCore, port, 0); err != nil {
		return nil, 0, err
	}
	err = server.await("it to listen", func() bool { return isBound(port) })
	if err != nil {
		server.stop()
	}
	return server, port, err
}

func isBound(port int) bool {
	fs, _ := procfs.NewDefaultFS()
	sockets, _ := fs.NetUDP()
	for _, socket := range sockets {
		if int(socket.LocalPort) == port {
			return true
		}
	}
	return false
}

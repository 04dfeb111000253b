//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"sync/atomic"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// traffic counts what a client of a full room reads, its join included.
func traffic(h *harness) ([]target, error) {
	if err := h.installColyseus(); err != nil {
		return nil, err
	}
	scripted, err := scenarios.Load("colyseus")
	if err != nil {
		return nil, err
	}
	ours, err := h.bytesPerSecond(arenaServer, scenarios.Scenario{Groups: []scenarios.Group{{Count: 20, Deltas: true}}})
	if err != nil {
		return nil, err
	}
	theirs, err := h.bytesPerSecond(colyseusServer, scripted.WithPeak(20))
	if err != nil {
		return nil, err
	}
	return []target{atMost(fmt.Sprintf("deltas for a client in a room of 20 (Colyseus: %.0f)", theirs), ours, 1000, " B/s")}, nil
}

func (h *harness) bytesPerSecond(against program, s scenarios.Scenario) (float64, error) {
	log.Printf("the traffic from the %s server", against.name)
	server, port, err := h.serve(against)
	if err != nil {
		return 0, err
	}
	defer server.stop()
	var read atomic.Int64
	// Bytes a second mean little if states are missing. Their timing is not the question here.
	s.Require = []string{"tick_rate >= 19.5", "state_rate >= 19.5", "arrival off", "tick off", "input_ack off"}
	s.Addr, s.Duration = fmt.Sprint("127.0.0.1:", port), 4*h.window
	report, err := botclient.Run(h.ctx, s, botclient.Options{Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return countingConn{conn, &read}, err
	}})
	if err != nil {
		return 0, err
	}
	if report.Verdict != reports.Pass {
		return 0, fmt.Errorf("%s: %s", report.Verdict, report.Findings)
	}
	return float64(read.Load()) / float64(s.Peak()) / s.Duration.Seconds(), nil
}

type countingConn struct {
	net.Conn
	read *atomic.Int64
}

func (c countingConn) Read(into []byte) (int, error) {
	n, err := c.Conn.Read(into)
	c.read.Add(int64(n))
	return n, err
}

// largeRoom puts 500 players in one room, where each has about 20 in view.
func largeRoom(h *harness) ([]target, error) {
	server := arenaServer
	server.command += " --room-size 500 --view-radius 115"
	report, err := h.report(server, fmt.Sprint("bots --count 500 --duration ", 4*h.window))
	if err != nil {
		return nil, err
	}
	measured := fmt.Sprintf("%s, tick.p99 %.1f ms", report.Verdict, report.Metrics["tick"].P99Ms)
	met := report.Verdict == reports.Pass && report.Rooms.Count == 1
	return []target{{"one room of 500 with a view radius", string(reports.Pass), measured, met}}, nil
}

//go:build linux

package main

import (
	"fmt"
	"log"
	"strconv"
	"strings"
	"time"
)

// jitter holds the arrival.p99 of a generator at half its capacity against the p99 of the gaps
// with which the server sent those same states. No server's timing is perfect, least of all in a virtual machine.
func jitter(h *harness) ([]target, error) {
	generator, err := h.cached(generatorOnly)
	if err != nil {
		return nil, err
	}
	count := int(botsPerCore(generator.botsMicros) / 2)
	var added []float64
	for range h.runs {
		sentMs, seenMs, err := h.gapsAtBothEnds(count, 2*h.window)
		if err != nil {
			return nil, err
		}
		log.Printf("%d bots: the p99 gap was %.2f ms as sent, and %.2f ms as measured", count, sentMs, seenMs)
		added = append(added, seenMs-sentMs)
	}
	return []target{atMost(fmt.Sprintf("added to arrival.p99 by %d bots, half a core", count), median(added), 1, " ms")}, nil
}

func (h *harness) gapsAtBothEnds(count int, duration time.Duration) (sentMs, seenMs float64, err error) {
	server, port, err := h.serve(timedServer)
	if err != nil {
		return 0, 0, err
	}
	report, err := h.reportOn(port, fmt.Sprintf("bots --count %d --duration %s", count, duration))
	if server.stop(); err != nil {
		return 0, 0, err
	}
	arrival, printed := report.Metrics["arrival"], strings.Fields(server.stdout.String())
	if report.Bots.Joined < count || report.Bots.Dropped > 0 || arrival.Count == 0 || len(printed) == 0 {
		return 0, 0, fmt.Errorf("not all of %d bots played: %s", count, strings.Join(report.Findings, " "))
	}
	micros, err := strconv.ParseFloat(printed[len(printed)-1], 64)
	return micros / 1000, arrival.P99Ms, err
}

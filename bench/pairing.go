//go:build linux

package main

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"time"
)

const (
	tickRate = 20
	// A bot-tick is two segments. With fewer, a side has shed work, and its cost looks too low.
	minSegments = 1.9
	// With more, other programs were at work too.
	maxSegments = 2.1
)

// pairing is a server, a generator and a number of bots.
type pairing struct {
	server, bots program
	count        int
}

func (t pairing) with(count int) pairing { return pairing{t.server, t.bots, count} }

func (t pairing) String() string {
	return fmt.Sprintf("%s server, %d %s bots", t.server.name, t.count, t.bots.name)
}

// result is what a pairing cost over one window. CPU time and segments are for one bot-tick.
type result struct {
	pairing
	serverMicros, botsMicros     float64
	serverMB, botsMB             float64
	serverMappedMB, botsMappedMB float64
	segments                     float64
}

// alternate runs the pairings in turn, so that a change in the machine's speed
// reaches all of them alike, and returns the medians of each.
func (h *harness) alternate(pairings ...pairing) ([]result, error) {
	runs := make([][]result, len(pairings))
	for run := range h.runs {
		for i, t := range pairings {
			log.Printf("run %d of %d: %s", run+1, h.runs, t)
			windows, err := h.observe(t, 1)
			if err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], windows...)
		}
	}
	medians := make([]result, len(pairings))
	for i := range pairings {
		medians[i] = medianResult(runs[i])
		if err := medians[i].keptUp(); err != nil {
			return nil, err
		}
	}
	h.results = append(h.results, medians...)
	return medians, nil
}

// cached returns a pairing's medians from an earlier section, or else measures them.
func (h *harness) cached(t pairing) (result, error) {
	if i := slices.IndexFunc(h.results, func(r result) bool { return r.pairing == t }); i >= 0 {
		return h.results[i], nil
	}
	medians, err := h.alternate(t)
	if err != nil {
		return result{}, err
	}
	return medians[0], nil
}

// observe starts a pairing, lets it settle, and measures windows one after another.
func (h *harness) observe(t pairing, windows int) (results []result, err error) {
	server, port, err := h.serve(t.server)
	if err != nil {
		return nil, err
	}
	defer server.stop()
	bots, err := h.start(t.bots, h.botsCore, port, t.count)
	if err != nil {
		return nil, err
	}
	defer bots.stop()
	err = bots.await("the bots to connect", func() bool {
		sockets, _ := server.FileDescriptorsLen()
		return sockets >= t.count
	})
	if err != nil {
		return nil, err
	}
	var before reading
	for i, wait := 0, max(t.server.warmUp, t.bots.warmUp); i <= windows; i, wait = i+1, h.window {
		if err := bots.runFor(wait); err != nil {
			return nil, err
		}
		now, err := read(server, bots)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			results = append(results, t.between(before, now))
		}
		before = now
	}
	return results, nil
}

// reading is the meters at one moment.
type reading struct {
	at                           time.Time
	serverCPU, botsCPU           time.Duration
	serverMB, botsMB             float64
	serverMappedMB, botsMappedMB float64
	segments                     float64 // of the whole machine, which is one reason for it to be idle
}

func read(server, bots *process) (r reading, err error) {
	var serverErr, botsErr error
	r.at = time.Now()
	r.serverCPU, r.serverMB, serverErr = server.usage()
	r.botsCPU, r.botsMB, botsErr = bots.usage()
	r.serverMappedMB, r.botsMappedMB = server.mappedMB(), bots.mappedMB()
	counters, err := server.Netstat()
	if err := errors.Join(serverErr, botsErr, err); err != nil {
		return r, err
	}
	if counters.TCPOrigDataSent == nil {
		return r, errors.New("this kernel does not count TCP segments")
	}
	r.segments = *counters.TCPOrigDataSent
	return r, nil
}

func (t pairing) between(from, to reading) result {
	botTicks := float64(t.count) * tickRate * to.at.Sub(from.at).Seconds()
	return result{
		pairing:        t,
		serverMicros:   (to.serverCPU - from.serverCPU).Seconds() * 1e6 / botTicks,
		botsMicros:     (to.botsCPU - from.botsCPU).Seconds() * 1e6 / botTicks,
		serverMB:       to.serverMB,
		botsMB:         to.botsMB,
		serverMappedMB: to.serverMappedMB,
		botsMappedMB:   to.botsMappedMB,
		segments:       (to.segments - from.segments) / botTicks,
	}
}

func (r result) keptUp() error {
	if r.segments < minSegments {
		return fmt.Errorf("%s: only %.2f of a bot-tick's 2 segments were sent, so a side fell behind; is the machine idle?",
			r.pairing, r.segments)
	}
	return nil
}

func medianResult(runs []result) result {
	of := func(figure func(result) float64) float64 {
		var values []float64
		for _, r := range runs {
			values = append(values, figure(r))
		}
		return median(values)
	}
	return result{
		pairing:      runs[0].pairing,
		serverMicros: of(func(r result) float64 { return r.serverMicros }),
		botsMicros:   of(func(r result) float64 { return r.botsMicros }),
		serverMB:     of(func(r result) float64 { return r.serverMB }),
		botsMB:       of(func(r result) float64 { return r.botsMB }),
		segments:     of(func(r result) float64 { return r.segments }),
	}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

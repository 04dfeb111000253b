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

// trial is one pairing of a server and a generator.
type trial struct {
	server, bots program
	count        int
}

func (t trial) String() string {
	return fmt.Sprintf("%s server, %d %s bots", t.server.name, t.count, t.bots.name)
}

// result is what a trial cost over one window. CPU time and segments are for one bot-tick.
type result struct {
	trial
	serverMicros, botsMicros float64
	serverMB, botsMB         float64
	segments                 float64
}

// alternate runs the trials in turn, so that a change in the machine's speed
// reaches all of them alike, and returns the medians of each.
func (l *lab) alternate(trials ...trial) ([]result, error) {
	runs := make([][]result, len(trials))
	for run := range l.runs {
		for i, t := range trials {
			log.Printf("run %d of %d: %s", run+1, l.runs, t)
			windows, err := l.observe(t, 1)
			if err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], windows...)
		}
	}
	medians := make([]result, len(trials))
	for i := range trials {
		medians[i] = medianResult(runs[i])
		if err := medians[i].keptUp(); err != nil {
			return nil, err
		}
	}
	l.results = append(l.results, medians...)
	return medians, nil
}

// known returns a trial's medians from an earlier section, or else measures them.
func (l *lab) known(t trial) (result, error) {
	if i := slices.IndexFunc(l.results, func(r result) bool { return r.trial == t }); i >= 0 {
		return l.results[i], nil
	}
	medians, err := l.alternate(t)
	if err != nil {
		return result{}, err
	}
	return medians[0], nil
}

// observe starts a trial, lets it settle, and measures windows one after another.
func (l *lab) observe(t trial, windows int) (results []result, err error) {
	server, port, err := l.serve(t.server)
	if err != nil {
		return nil, err
	}
	defer server.stop()
	bots, err := l.start(t.bots, l.botsCore, port, t.count)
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
	for i, wait := 0, max(t.server.warmUp, t.bots.warmUp); i <= windows; i, wait = i+1, l.window {
		if err := bots.outlive(wait); err != nil {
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
	at                 time.Time
	serverCPU, botsCPU time.Duration
	serverMB, botsMB   float64
	segments           float64 // of the whole machine, which is one reason for it to be idle
}

func read(server, bots *process) (r reading, err error) {
	var serverErr, botsErr error
	r.at = time.Now()
	r.serverCPU, r.serverMB, serverErr = server.usage()
	r.botsCPU, r.botsMB, botsErr = bots.usage()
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

func (t trial) between(from, to reading) result {
	botTicks := float64(t.count) * tickRate * to.at.Sub(from.at).Seconds()
	return result{
		trial:        t,
		serverMicros: (to.serverCPU - from.serverCPU).Seconds() * 1e6 / botTicks,
		botsMicros:   (to.botsCPU - from.botsCPU).Seconds() * 1e6 / botTicks,
		serverMB:     to.serverMB,
		botsMB:       to.botsMB,
		segments:     (to.segments - from.segments) / botTicks,
	}
}

func (r result) keptUp() error {
	if r.segments < minSegments {
		return fmt.Errorf("%s: only %.2f of a bot-tick's 2 segments were sent, so a side fell behind; is the machine idle?", r.trial, r.segments)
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
		trial:        runs[0].trial,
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

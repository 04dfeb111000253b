//go:build linux

package main

import (
	"fmt"
	"log"
	"net"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/arena/arena/internal/testkit/faultserver"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/reports"
)

const defaultRun = "bots --count 20"

// counts shows how often each verdict came.
type counts map[reports.Verdict]int

func (c counts) String() string {
	var parts []string
	for _, verdict := range []reports.Verdict{reports.Pass, reports.Fail, reports.Invalid} {
		if c[verdict] > 0 {
			parts = append(parts, fmt.Sprint(c[verdict], " ", verdict))
		}
	}
	return strings.Join(parts, ", ")
}

// healthy counts false alarms, first on a quiet machine, then beside a program that takes all the CPU time that it can.
func healthy(h *harness) ([]target, error) {
	const runs = 25
	quiet, busy := counts{}, counts{}
	for range runs {
		if err := h.countHealthy(quiet); err != nil {
			return nil, err
		}
	}
	for run := range runs {
		busyLoop, err := h.start(program{name: "the busy loop", command: "sha256sum /dev/zero"}, []int{h.serverCore, h.botsCore}[run%2], 0, 0)
		if err != nil {
			return nil, err
		}
		err = h.countHealthy(busy)
		if busyLoop.stop(); err != nil {
			return nil, err
		}
	}
	return []target{
		{"a healthy server on a quiet machine", "no FAIL", quiet.String(), quiet[reports.Fail] == 0},
		{"a healthy server, with one side's core busy", "none set", busy.String(), true},
	}, nil
}

func (h *harness) countHealthy(verdicts counts) error {
	report, err := h.report(arenaServer, defaultRun)
	if err != nil {
		return err
	}
	if verdicts[report.Verdict]++; report.Verdict != reports.Pass {
		log.Print(report.Verdict, report.Findings)
	}
	return nil
}

type tick = faultserver.Tick

// when alters the ticks that match.
func when(matches func(*tick) bool, alter func(*tick)) faultserver.Config {
	return faultserver.Config{RoomSize: 2, Fault: func(t *tick) {
		if matches(t) {
			alter(t)
		}
	}}
}

func always(*tick) bool { return true }
func once(t *tick) bool { return t.Number == 100 }

// Each fault is only a little past what the default checks allow.
var faults = []struct {
	name   string
	config faultserver.Config
}{
	{"19.6 ticks a second", faultserver.Config{TickRate: 19.6}},
	{"20.4 ticks a second", faultserver.Config{TickRate: 20.4}},
	{"ticks of 27 ms", when(always, func(t *tick) { t.Work = 27 * time.Millisecond })},
	{"one freeze of 250 ms", when(once, func(t *tick) { t.Lag = 250 * time.Millisecond })},
	{"one room of ten 30 ms late in every 12th tick", when(
		func(t *tick) bool { return t.Room == 3 && t.Number%12 == 0 }, func(t *tick) { t.Late = 30 * time.Millisecond })},
	{"every 40th state withheld", when(func(t *tick) bool { return t.Number%40 == 0 }, func(t *tick) { t.Withhold = true })},
	{"no states", when(always, func(t *tick) { t.Withhold = true })},
	{"states 120 ms on their way", when(always, func(t *tick) { t.Lag = 120 * time.Millisecond })},
	{"19 seats for 20 bots", faultserver.Config{Seats: 19}},
	{"one connection cut", when(once, sendToFirst(func(proto.State) []byte { return nil }))},
	{"one move of 12 units where 10 are allowed", when(once, sendToFirst(func(s proto.State) []byte {
		s.Players[0].X += 12
		return s.Append(nil)
	}))},
}

// sendToFirst replaces what the first player is sent.
func sendToFirst(data func(proto.State) []byte) func(*tick) {
	return func(t *tick) {
		t.Send = func(id uint16, state proto.State) []byte {
			if id == 1 {
				return data(state)
			}
			return state.Append(nil)
		}
	}
}

// faulty counts faults that slip through. A fault's runs go side by side, each against a server of its own.
func faulty(h *harness) (targets []target, err error) {
	for _, fault := range faults {
		log.Print("a server with this fault: ", fault.name)
		var runs errgroup.Group
		var results [10]*reports.Report
		for i := range results {
			runs.Go(func() error {
				listener, err := net.Listen("tcp", "127.0.0.1:0")
				if err != nil {
					return err
				}
				defer faultserver.Start(listener, fault.config).Close()
				results[i], err = h.reportOn(listener.Addr().(*net.TCPAddr).Port, defaultRun)
				return err
			})
		}
		if err := runs.Wait(); err != nil {
			return nil, err
		}
		verdicts := counts{}
		for _, report := range results {
			verdicts[report.Verdict]++
		}
		targets = append(targets, target{"a server with " + fault.name, "no PASS", verdicts.String(), verdicts[reports.Pass] == 0})
	}
	return targets, nil
}

//go:build linux

package main

import (
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestCostIsForOneBotTick(t *testing.T) {
	from := reading{at: time.Unix(0, 0), serverCPU: time.Second, segments: 7}
	to := reading{at: time.Unix(5, 0), serverCPU: 3 * time.Second, botsCPU: time.Second, segments: 400_007}
	r := bothFloor.with(2000).between(from, to)
	if r.serverMicros != 10 || r.botsMicros != 5 || r.segments != 2 || r.keptUp() != nil {
		t.Errorf("got %v and %v µs, %v segments, %v", r.serverMicros, r.botsMicros, r.segments, r.keptUp())
	}
	if to.segments = 300_000; r.between(from, to).keptUp() == nil {
		t.Error("a run that shed a quarter of its work counts")
	}
}

func TestMedian(t *testing.T) {
	if odd, even := median([]float64{9, 1, 2}), median([]float64{9, 1, 2, 4}); odd != 2 || even != 3 {
		t.Errorf("got %v and %v, want 2 and 3", odd, even)
	}
}

func testHarness(t *testing.T) *harness {
	t.Helper()
	if runtime.NumCPU() < 2 {
		t.Skip("the benchmark needs two cores")
	}
	h, err := newHarness(t.Context(), t.TempDir(), options{runs: 1, window: time.Second})
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// The floor is only a fair opposite if arena's own bots find nothing wrong with what it sends.
func TestArenaBotsCanPlayOnTheFloor(t *testing.T) {
	report, err := testHarness(t).report(floorServer, "bots --count 30 --duration 1s")
	if err != nil {
		t.Fatal(err)
	}
	if report.Bots.Joined != 30 || len(report.Errors) > 0 || report.Metrics["input_ack"].Count == 0 {
		t.Errorf("%+v, errors %+v: %s", report.Bots, report.Errors, strings.Join(report.Findings, " "))
	}
}

func TestTheTimedFloorReportsItsGaps(t *testing.T) {
	sentMs, seenMs, err := testHarness(t).gapsAtBothEnds(30, time.Second)
	if err != nil {
		t.Fatal(err)
	}
	if sentMs <= 0 || seenMs <= 0 {
		t.Errorf("the p99 gap was %v ms as sent, and %v ms as measured", sentMs, seenMs)
	}
}

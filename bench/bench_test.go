//go:build linux

package main

import (
	"testing"
	"time"
)

func TestCostIsForOneBotTick(t *testing.T) {
	from := reading{at: time.Unix(0, 0), serverCPU: time.Second, segments: 7}
	to := reading{at: time.Unix(5, 0), serverCPU: 3 * time.Second, botsCPU: time.Second, segments: 400_007}
	r := bothFloor.between(from, to)
	if r.serverMicros != 10 || r.botsMicros != 5 || r.segments != 2 || r.keptUp() != nil {
		t.Errorf("got %v and %v µs, %v segments, %v", r.serverMicros, r.botsMicros, r.segments, r.keptUp())
	}
	if to.segments = 300_000; bothFloor.between(from, to).keptUp() == nil {
		t.Error("a run that shed a quarter of its work counts")
	}
}

func TestMedian(t *testing.T) {
	if odd, even := median([]float64{9, 1, 2}), median([]float64{9, 1, 2, 4}); odd != 2 || even != 3 {
		t.Errorf("got %v and %v, want 2 and 3", odd, even)
	}
}

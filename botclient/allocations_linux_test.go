package botclient_test

import (
	"context"
	"maps"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/scenarios"
)

// allocationsInTurns counts the allocations so far that were made within a loop's turn, by the function that made them.
func allocationsInTurns() map[string]int64 {
	runtime.GC() // the profile is as of the last collection
	n, _ := runtime.MemProfile(nil, true)
	records := make([]runtime.MemProfileRecord, n+1000)
	n, _ = runtime.MemProfile(records, true)
	counts := map[string]int64{}
	for _, record := range records[:n] {
		innermost := ""
		frames := runtime.CallersFrames(record.Stack())
		for frame, more := frames.Next(); more; frame, more = frames.Next() {
			if innermost == "" && strings.Contains(frame.Function, "/arena/") {
				innermost = frame.Function
			}
			if strings.HasSuffix(frame.Function, "(*loop).takeTurn") {
				counts[innermost] += record.AllocObjects
			}
		}
	}
	return counts
}

// Buffers grow at first, and again in a stall, so this waits for them. Then forty ticks in a row must not allocate once.
func TestSteadyTicksAllocateNothing(t *testing.T) {
	addr, stopServer := startServer()
	defer stopServer()
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	var before, after map[string]int64
	clean := false
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		defer stop()
		for ctx.Err() == nil && !clean {
			time.Sleep(2 * time.Second)
			before, after = after, allocationsInTurns()
			clean = len(before) > 0 && maps.Equal(before, after) && ctx.Err() == nil
		}
	}()
	groups := []scenarios.Group{
		{Count: 16}, {Count: 5, Network: scenarios.Network{Delay: 60 * time.Millisecond}}, {Count: 19, Behavior: "chaser", Deltas: true},
	}
	report, err := botclient.Run(ctx, scenarios.Scenario{Addr: addr, Duration: time.Minute, Groups: groups}, botclient.Options{})
	stop()
	<-watched
	if err != nil || report.Bots.Joined != 40 || report.Bots.Dropped > 0 {
		t.Fatalf("the bots did not play throughout: %v, %+v", err, report)
	}
	if !clean {
		t.Errorf("allocations in turns went from\n%v to\n%v", before, after)
	}
}

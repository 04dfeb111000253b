package botclient_test

import (
	"context"
	"regexp"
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

// onlyInAStall has the functions that note unknown time, and the two lists that grow with a stall's length. A busy machine stalls again and again.
var onlyInAStall = regexp.MustCompile(`\.(Hide|AddUnknown|\(\*histogram\)\.add|\(\*wheel\)\.place)$`)

// Buffers grow at first, and again in a stall. So once the bots are in, a function may allocate in two of eight seconds, and in no more.
func TestSteadyTicksAllocateNothing(t *testing.T) {
	addr, stopServer := startServer()
	defer stopServer()
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	seconds := map[string]int{} // in which each function allocated
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		defer stop()
		time.Sleep(2 * time.Second)
		before := allocationsInTurns()
		for range 8 {
			time.Sleep(time.Second)
			after := allocationsInTurns()
			for function, count := range after {
				if count > before[function] && !onlyInAStall.MatchString(function) {
					seconds[function]++
				}
			}
			before = after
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
	for function, n := range seconds {
		if n > 2 {
			t.Errorf("%s allocated in %d of 8 seconds", function, n)
		}
	}
}

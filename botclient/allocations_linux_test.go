package botclient_test

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/scenarios"
)

// The count is the whole process's, from one state of one bot to its next. Some ticks
// also hand over a batch or grow a buffer, but an allocation for a sample would be in all.
func TestASteadyTickAllocatesNothing(t *testing.T) {
	addr, stopServer := startServer()
	defer stopServer()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	allocations := make([]uint64, 0, 40)
	counter := func(int, *rand.Rand) botclient.Steer {
		var stats runtime.MemStats
		var tick uint32
		return func(_ proto.Player, state *proto.State) proto.Keys {
			if before := stats.Mallocs; len(allocations) == cap(allocations) {
				stop()
			} else if state.Tick > tick {
				runtime.ReadMemStats(&stats)
				tick, allocations = state.Tick, append(allocations, stats.Mallocs-before)
			}
			return 0
		}
	}
	groups := []scenarios.Group{{Count: 1, Behavior: "counter"}, {Count: 20}, {Count: 19, Behavior: "chaser", Deltas: true}}
	if _, err := botclient.Run(ctx, scenarios.Scenario{Addr: addr, Duration: time.Minute, Groups: groups},
		botclient.Options{Behaviors: map[string]botclient.Behavior{"counter": counter}}); err != nil {
		t.Fatal(err)
	}
	if len(allocations) < cap(allocations) || slices.Sorted(slices.Values(allocations))[len(allocations)/4] > 0 {
		t.Errorf("allocations in each tick: %v", allocations)
	}
}

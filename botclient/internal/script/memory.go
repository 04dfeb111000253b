package script

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// memoryBudget is the size of the heap at which scripts are stopped. The interpreter has no limit
// of its own, and a Go program that runs out of memory crashes without a report.
type memoryBudget uint64

// machineMemory is the least of the machine's memory, the container's, and what ulimit leaves.
var machineMemory = sync.OnceValue(func() uint64 {
	least := addressSpaceLeft()
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := provider(); err == nil {
			least = min(least, limit)
		}
	}
	return least
})

// ballast makes the garbage collector run less often. It begins a cycle when the heap has doubled, and a heap of
// a few megabytes of bots doubles many times a second. A higher GOGC would instead multiply a large heap too.
// Unlike make, Grow does not clear these pages, so only the garbage that they allow takes memory.
var ballast = sync.OnceValue(func() *strings.Builder {
	room := new(strings.Builder)
	room.Grow(24 << 20)
	return room
})

// newMemoryBudget lets the heap grow by a third of what is free. The rest is for the
// allocations between two checks, and for writing the report.
func newMemoryBudget() memoryBudget {
	ballast()
	used := heapBytes()
	free := machineMemory() - min(used, machineMemory())
	goMemLimit := uint64(debug.SetMemoryLimit(-1)) // a negative limit only reads it
	return memoryBudget(used + min(free/3, goMemLimit))
}

func heapBytes() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

// check returns an error if the heap is over the budget, or would be with so many more bytes.
func (b memoryBudget) check(more float64) error {
	if b == 0 || float64(heapBytes())+more <= float64(b) {
		return nil
	}
	return fmt.Errorf("the script needs more than its limit of %d MB of memory: "+
		"look for an array, map or string that is huge or only grows, or use fewer bots", b/1e6)
}

// refusal is check for web/memory.js.
func (b memoryBudget) refusal(more float64) string {
	if err := b.check(more); err != nil {
		return err.Error()
	}
	return ""
}

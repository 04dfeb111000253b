package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

var errEnded = errors.New("the process has ended")

// localProcess reads from the operating system what a Prometheus client would export of itself.
type localProcess struct {
	*process.Process
	runtime runtime
}

func openProcess(ctx context.Context, pid int32) (source, error) {
	p, err := process.NewProcessWithContext(ctx, pid)
	if err != nil {
		return nil, errors.New("this machine has no process with that id")
	}
	local := localProcess{Process: p}
	name, _ := p.NameWithContext(ctx) // without it, the process is judged like any other
	if slices.Contains([]string{"java", "javaw"}, strings.TrimSuffix(name, ".exe")) {
		local.runtime = jvm
	}
	return local, nil
}

func (p localProcess) read(ctx context.Context, metrics []metric) (sample, error) {
	// IsRunning compares start times, so another process that gets the same id is not taken for the server.
	running, _ := p.IsRunningWithContext(ctx)
	if !running {
		return sample{}, errEnded
	}
	memory, memoryErr := p.MemoryInfoWithContext(ctx)
	times, timesErr := p.TimesWithContext(ctx)
	if err := errors.Join(memoryErr, timesErr); err != nil {
		return sample{}, fmt.Errorf("it cannot be read: %w", err)
	}
	if memory.RSS == 0 { // its parent has yet to wait for it
		return sample{}, errEnded
	}
	byName := map[string]float64{"process_resident_memory_bytes": float64(memory.RSS), "process_cpu_seconds_total": times.User + times.System}
	// Another user's process shows less.
	if fds, err := p.NumFDsWithContext(ctx); err == nil {
		byName["process_open_fds"] = float64(fds)
	}
	if threads, err := p.NumThreadsWithContext(ctx); err == nil {
		byName["process_num_threads"] = float64(threads)
	}
	s := sample{values: map[int]float64{}, runtime: p.runtime}
	for i, m := range metrics {
		if value, offered := byName[m.name]; offered {
			s.values[i] = value
		}
	}
	return s, nil
}

package watch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// gopsutil tells a process from a later one with the same id by its start time, which it counts from the boot time.
// Read afresh, the boot time moves when the clock is set, and in Docker by rounding alone.
func init() { process.EnableBootTimeCache(true) }

var errEnded = errors.New("the process has ended")

// tree is a local process and its descendants. It reads from the operating system what a Prometheus client would export of itself.
type tree struct {
	root    int32
	members map[int32]*member
	parents map[int32]int32 // of every process of the machine, so that each is looked up once
	cpuS    float64         // what the members have used, those that have ended too
	wasRead bool
	hadHeap bool // a JVM has shown its heap, which counts as empty while none runs
}

// member is one process of a tree.
type member struct {
	*process.Process
	name     string
	runtime  runtime
	original bool // it ran when the watch began, so it is no helper that comes and goes
	cpuS     float64
	memory   resident
}

// resident is a process's resident memory, in bytes.
type resident struct {
	all    float64
	mapped float64 // the part that lies in files or shared memory, which other processes may hold too
}

// memory counts mapped memory once, as that of the member with the most. Each worker of a forked server
// is charged for a shared page when it first touches it, so a plain sum would grow while the server does not.
func (t *tree) memory() float64 {
	var own, mapped float64
	for _, m := range t.members {
		own, mapped = own+m.memory.all-m.memory.mapped, max(mapped, m.memory.mapped)
	}
	return own + mapped
}

func openTree(ctx context.Context, pid int32) (source, error) {
	t := &tree{root: pid, members: map[int32]*member{}}
	if !t.adopt(ctx, pid) {
		return nil, errors.New("this machine has no process with that id")
	}
	return t, nil
}

func (t *tree) adopt(ctx context.Context, pid int32) bool {
	p, err := process.NewProcessWithContext(ctx, pid)
	if err == nil {
		t.members[pid] = &member{Process: p, original: !t.wasRead}
	}
	return err == nil
}

// adoptDescendants finds new members. It leaves out arena itself, which may run in the shell or the container that is watched.
// gopsutil's Children would read every process of the machine, for each member, every second.
func (t *tree) adoptDescendants(ctx context.Context) {
	pids, _ := process.PidsWithContext(ctx) // without the list, the members so far are still read
	parents, children := map[int32]int32{}, map[int32][]int32{}
	for _, pid := range pids {
		parent, known := t.parents[pid]
		if !known {
			parent, _ = (&process.Process{Pid: pid}).PpidWithContext(ctx) // 0 if it has just ended
			children[parent] = append(children[parent], pid)
		}
		parents[pid] = parent
	}
	t.parents = parents
	for queue := slices.Collect(maps.Keys(t.members)); len(queue) > 0; queue = queue[1:] {
		for _, child := range children[queue[0]] {
			if int(child) != os.Getpid() && t.members[child] == nil && t.adopt(ctx, child) {
				queue = append(queue, child)
			}
		}
	}
}

func (t *tree) read(ctx context.Context, metrics []metric) (sample, error) {
	t.adoptDescendants(ctx)
	t.wasRead = true
	s, sums := sample{}, map[string]float64{}
	var last *member
	var failure error
	for _, pid := range slices.Sorted(maps.Keys(t.members)) {
		m := t.members[pid]
		before := m.cpuS
		switch err := m.addTo(ctx, sums); {
		case errors.Is(err, errEnded):
			delete(t.members, pid)
			last = m
			if pid == t.root {
				s.endings = append(s.endings, m.ending(launcher))
			} else if m.original {
				s.endings = append(s.endings, m.ending(part))
			}
		case err != nil:
			failure = err
		}
		t.cpuS += m.cpuS - before
		if m.runtime == jvm {
			s.runtime = jvm
		}
	}
	if len(t.members) == 0 {
		if last != nil {
			s.endings = []ending{last.ending(whole)}
		}
		return s, errEnded
	}
	sums[processCPU], sums[processMemory] = t.cpuS, t.memory()
	if _, offered := sums[processOldGeneration]; offered {
		t.hadHeap = true
	} else if t.hadHeap {
		sums[processOldGeneration] = 0
	}
	if failure == nil { // a sum without one member would look like a fall
		s.values = valuesOf(sums, metrics)
	}
	return s, failure
}

func valuesOf(byName map[string]float64, metrics []metric) map[int]float64 {
	values := map[int]float64{}
	for i, m := range metrics {
		if value, offered := byName[m.name]; offered {
			values[i] = value
		}
	}
	return values
}

func (m *member) ending(of scope) ending {
	return ending{what: fmt.Sprintf("process %d (%s) is gone", m.Pid, m.name), scope: of}
}

// addTo reads a member, and adds the figures that are plain sums to those of its tree, by the names of their metrics.
func (m *member) addTo(ctx context.Context, sums map[string]float64) error {
	memory, memoryErr := residentOf(ctx, m.Process)
	times, timesErr := m.TimesWithContext(ctx)
	m.identify(ctx)
	// IsRunning compares start times, so another process that gets the same id is not taken for this one.
	if running, _ := m.IsRunningWithContext(ctx); !running {
		return errEnded
	}
	if err := errors.Join(memoryErr, timesErr); err != nil {
		return fmt.Errorf("process %d cannot be read: %w", m.Pid, err)
	}
	m.cpuS, m.memory = times.User+times.System, memory
	if memory.all == 0 { // its parent has yet to wait for it
		return errEnded
	}
	sums[processHeadroom] += m.runtime.headroom(memory.all)
	// Another user's process shows less.
	if m.runtime == jvm {
		if used, found := oldGeneration(m.Pid); found {
			sums[processOldGeneration] += used
		}
	}
	if fds, err := m.NumFDsWithContext(ctx); err == nil {
		sums[processFDs] += float64(fds)
	}
	if threads, err := m.NumThreadsWithContext(ctx); err == nil {
		sums[processThreads] += float64(threads)
	}
	return nil
}

// identify names the program that a member runs now: a shell may have replaced itself with the server.
func (m *member) identify(ctx context.Context) {
	program, err := m.ExeWithContext(ctx) // a Node program may have changed its process's name
	if err != nil {
		program, _ = m.NameWithContext(ctx)
	}
	program = strings.TrimSuffix(program, ".exe")
	if program == "" || (err != nil && m.name != "") {
		return
	}
	m.name = filepath.Base(program)
	m.runtime = map[string]runtime{"java": jvm, "javaw": jvm, "node": node, "nodejs": node, "dotnet": dotnet}[m.name]
	if _, err := os.Stat(program + ".runtimeconfig.json"); err == nil { // a .NET program with a launcher of its own name
		m.runtime = dotnet
	}
}

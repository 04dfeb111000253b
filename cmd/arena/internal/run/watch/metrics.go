package watch

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// What a metric stands for. Any other role is something that can leak, and names its check.
const (
	memory = "memory"
	heap   = "heap"

	cpu = "cpu" // seconds of CPU time so far
	gc  = "gc"  // seconds paused for garbage collection so far

	// These only help to read the others.
	cpuShare    = "cpu share" // of all the cores, just now
	cores       = "cores"
	collections = "collections"
	committed   = "committed" // the heap that a JVM has taken, used or not
	headroom    = "headroom"  // how far a process's memory may grow before its runtime must have collected
)

// The metrics that a local process offers.
const (
	processMemory        = "process_resident_memory_bytes"
	processCPU           = "process_cpu_seconds_total"
	processFDs           = "process_open_fds"
	processThreads       = "process_num_threads"
	processOldGeneration = "jvm_memory_pool_used_bytes"
	processHeadroom      = "memory headroom" // no endpoint's metric has a space in its name
)

func canLeak(role string) bool {
	return !slices.Contains([]string{cpu, gc, cpuShare, cores, collections, committed, headroom}, role)
}

// metric is a Prometheus metric that arena knows. Its value is the sum of the series whose labels match.
type metric struct {
	role, name string
	with       []string       // labels that a series must have, as name="value"
	without    *regexp.Regexp // matches the labels of a series to leave out
	divisor    float64        // turns the value into seconds; 0 is 1

	least   float64 // the smallest growth that counts
	bytes   bool
	garbage bool // it also rises between two garbage collections
	afterGC bool // it changes only when a JVM collects its old generation, which may take hours
	isNamed bool // by the user, so the endpoint must offer it
}

var (
	young       = regexp.MustCompile(`(?i)eden|survivor|young|nursery`)
	youngDotnet = regexp.MustCompile(`generation="(gen)?[01]"`) // only a collection of generation 2 frees old objects
)

// known lists the metrics of each role, the best first: those of Prometheus's
// own clients, Micrometer, prom-client, prometheus-net and OpenTelemetry.
var known = []metric{
	{role: memory, name: processMemory, least: 8e6, bytes: true, garbage: true},
	{role: memory, name: "process_working_set_bytes", least: 8e6, bytes: true, garbage: true},
	{role: memory, name: "dotnet_process_memory_working_set_bytes", least: 8e6, bytes: true, garbage: true},
	{role: memory, name: "process_memory_usage_bytes", least: 8e6, bytes: true, garbage: true},

	{role: heap, name: "go_gc_heap_live_bytes", least: 1e6, bytes: true},
	{role: heap, name: "go_memstats_heap_alloc_bytes", least: 4e6, bytes: true, garbage: true},
	{role: heap, name: "go_memstats_heap_inuse_bytes", least: 4e6, bytes: true, garbage: true},
	{role: heap, name: "nodejs_heap_size_used_bytes", least: 4e6, bytes: true, garbage: true},
	{role: heap, name: "jvm_gc_live_data_size_bytes", least: 4e6, bytes: true, afterGC: true},
	{role: heap, name: "jvm_memory_pool_collection_used_bytes", without: young, least: 4e6, bytes: true, afterGC: true},
	{role: heap, name: "jvm_memory_used_after_last_gc_bytes", without: young, least: 4e6, bytes: true, afterGC: true},
	{role: heap, name: processOldGeneration, without: youngOrNoHeap, least: 4e6, bytes: true, garbage: true},
	{role: heap, name: "jvm_memory_pool_bytes_used", without: youngOrNoHeap, least: 4e6, bytes: true, garbage: true},
	{role: heap, name: "jvm_memory_used_bytes", without: youngOrNoHeap, least: 4e6, bytes: true, garbage: true},
	{role: heap, name: "dotnet_gc_last_collection_heap_size_bytes", least: 4e6, bytes: true, garbage: true},
	{role: heap, name: "process_runtime_dotnet_gc_heap_size_bytes", least: 4e6, bytes: true, garbage: true},
	{role: heap, name: "dotnet_total_memory_bytes", least: 4e6, bytes: true, garbage: true},

	{role: "goroutines", name: "go_goroutines", least: 5},
	{role: "threads", name: "jvm_threads_live_threads", least: 5},
	{role: "threads", name: "jvm_threads_current", least: 5},
	{role: "threads", name: processThreads, least: 5},
	{role: "descriptors", name: processFDs, least: 5},
	{role: "descriptors", name: "process_files_open_files", least: 5},
	{role: "descriptors", name: "process_open_handles", least: 5},

	{role: cpu, name: processCPU},
	{role: cpu, name: "process_cpu_time_ns_total", divisor: 1e9},
	{role: cpu, name: "jvm_cpu_time_seconds_total"},
	{role: cpu, name: "dotnet_process_cpu_time_seconds_total"},
	{role: cpu, name: "process_cpu_time_seconds_total"},
	{role: cpuShare, name: "process_cpu_usage"},
	{role: cores, name: "system_cpu_count"},

	{role: gc, name: "go_gc_duration_seconds_sum"},
	{role: gc, name: "nodejs_gc_duration_seconds_sum"},
	{role: gc, name: "jvm_gc_pause_seconds_sum"},
	{role: gc, name: "jvm_gc_collection_seconds_sum", without: concurrent},
	{role: gc, name: "jvm_gc_duration_seconds_sum", without: concurrent},
	{role: gc, name: "dotnet_gc_pause_time_seconds_total"},
	{role: gc, name: "process_runtime_dotnet_gc_duration_nanoseconds_total", divisor: 1e9},

	{role: collections, name: "nodejs_gc_duration_seconds_count", with: []string{`kind="major"`}},
	{role: collections, name: "dotnet_collection_count_total", without: youngDotnet},
	{role: collections, name: "dotnet_gc_collections_total", without: youngDotnet},
	{role: collections, name: "process_runtime_dotnet_gc_collections_count_total", without: youngDotnet},
	{role: committed, name: "jvm_memory_committed_bytes", without: noHeap},
	{role: committed, name: "jvm_memory_bytes_committed", without: noHeap},
	{role: headroom, name: processHeadroom},
}

const noHeapLabels = `non_?heap|metaspace|code ?(heap|cache)|class space`

var (
	noHeap        = regexp.MustCompile(`(?i)` + noHeapLabels)
	youngOrNoHeap = regexp.MustCompile(young.String() + `|` + noHeapLabels)
	concurrent    = regexp.MustCompile(` Cycles"`) // of ZGC and Shenandoah, which run beside the program
)

func (m metric) matches(labels []string) bool {
	lacks := func(label string) bool { return !slices.Contains(labels, label) }
	return !slices.ContainsFunc(m.with, lacks) && (m.without == nil || !slices.ContainsFunc(labels, m.without.MatchString))
}

var (
	userMetric = regexp.MustCompile(`^(\w{1,40})=([a-zA-Z_:][\w:]*)(?:\{((?:\s*\w+="[^"]*"\s*,?)*)\})?$`)
	userLabel  = regexp.MustCompile(`\w+="[^"]*"`)
)

// withNamed puts the metrics that the user names, as ROLE=METRIC{LABELS}, in place of the known ones of those roles.
func withNamed(named []string) ([]metric, error) {
	const most = 16
	if len(named) > most {
		return nil, fmt.Errorf("--watch-metric may be given up to %d times", most)
	}
	metrics := slices.Clone(known)
	for _, text := range named {
		match := userMetric.FindStringSubmatch(strings.TrimSpace(text))
		if match == nil || slices.Contains([]string{cores, collections, committed, headroom, "scrapes"}, match[1]) {
			return nil, fmt.Errorf(`--watch-metric %.80q: give NAME=METRIC, as in memory=my_rss_bytes or 'rooms=game_rooms{state="open"}'`, text)
		}
		m := metric{role: match[1], name: match[2], with: userLabel.FindAllString(match[3], -1), least: 5, isNamed: true}
		if m.role == memory || m.role == heap || strings.HasSuffix(m.name, "_bytes") {
			m.bytes, m.least, m.garbage = true, 4e6, m.role == memory || m.role == heap
		}
		if m.role == memory {
			m.least = 8e6
		}
		metrics = append(slices.DeleteFunc(metrics, func(other metric) bool { return other.role == m.role }), m)
	}
	return metrics, nil
}

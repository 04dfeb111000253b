package watch

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/reports"
)

// results words each check of a report, as in "leak.heap held".
func results(report *reports.Report) string {
	var all []string
	for _, c := range report.Checks {
		result := "open"
		switch {
		case c.OK:
			result = "held"
		case c.Doubtful:
			result = "doubtful"
		case c.Failed():
			result = "failed"
		}
		all = append(all, strings.TrimPrefix(c.Name, "leak.")+" "+result)
	}
	return strings.Join(all, ", ")
}

func TestRuntimes(t *testing.T) {
	rising := func(s float64) float64 { return 100e6 + s*949e6/3600 }
	collected := func(c curve) curve { return func(s float64) float64 { return c(30 * math.Floor(s/30)) } }
	count := func(s float64) float64 { return math.Floor(s / 30) }
	const eden, old = `jvm_memory_used_bytes{area="heap",id="G1 Eden Space",}`, `jvm_memory_used_bytes{area="heap",id="G1 Old Gen",}`
	const rss, live, committed = "process_resident_memory_bytes", "jvm_gc_live_data_size_bytes", `jvm_memory_committed_bytes{area="heap"}`
	const nodeHeap, majors = "nodejs_heap_size_used_bytes", `nodejs_gc_duration_seconds_count{kind="major"}`
	const workingSet, dotnetGCs = "process_working_set_bytes", `dotnet_collection_count_total{generation="2"}`
	const gen0, otelGen1 = `dotnet_collection_count_total{generation="0"}`, `dotnet_gc_collections_total{gc_heap_generation="gen1"}`
	type metrics = map[string]curve
	for name, c := range map[string]struct {
		metrics metrics
		named   []string
		want    string
	}{
		"a young generation fills": {
			metrics{rss: rising, eden: rising, old: level(9e6), live: level(0), committed: level(2e9)}, nil, "memory doubtful, heap held",
		},
		"a JVM with no other figures": {metrics{rss: rising, "jvm_info": level(1)}, nil, "memory doubtful, heap open"},
		"an old generation fills":     {metrics{old: rising, live: level(0)}, nil, "heap doubtful"},
		"a JVM's live data grows":     {metrics{old: level(900e6), live: collected(rising)}, nil, "heap failed"},
		"a JVM leaks off its heap":    {metrics{rss: rising, old: level(9e6), committed: level(32e6)}, nil, "memory failed, heap held"},
		"no collection to go by":      {metrics{live: level(0)}, nil, "heap open"},
		"Node before a collection":    {metrics{rss: rising, nodeHeap: rising}, nil, "memory doubtful, heap doubtful"},
		"Node leaks":                  {metrics{rss: rising, nodeHeap: rising, majors: count}, nil, "memory failed, heap failed"},
		".NET before a collection":    {metrics{workingSet: rising, gen0: count, dotnetGCs: level(0)}, nil, "memory doubtful"},
		".NET with OpenTelemetry":     {metrics{workingSet: rising, otelGen1: count}, nil, "memory doubtful"},
		".NET leaks":                  {metrics{workingSet: rising, dotnetGCs: count}, nil, "memory failed"},
		"a name of the user's": {
			metrics{`rooms{state="open"}`: level(3), `rooms{state="closed"}`: count, "my_rss": rising, rss: level(1)},
			[]string{`open=rooms{state="open"}`, "all=rooms", "memory=my_rss"}, "open held, all failed, memory failed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := watched(t, 6*time.Minute, level(20), func(w http.ResponseWriter, s float64) {
				for series, value := range c.metrics {
					fmt.Fprintf(w, "%s %g\n", series, value(s))
				}
			}, c.named...)
			if got := results(report); !strings.Contains(got, c.want) || strings.Contains(got, "failed") != strings.Contains(c.want, "failed") {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if strings.Contains(c.want, "doubtful") && (report.Verdict != reports.Invalid || len(report.Diagnosis) != 1) {
				t.Errorf("got %s: %q", report.Verdict, report.Diagnosis)
			}
		})
	}
}

func TestAPassNeverReadsAsNoLeakUnlessItIsOne(t *testing.T) {
	const warning = "does not rule out a leak"
	for name, c := range map[string]struct {
		length  time.Duration
		require []string
		want    string
	}{
		"too short":          {30 * time.Second, nil, warning},
		"too short for a GC": {2 * time.Minute, nil, warning},
		"all checks off":     {6 * time.Minute, []string{"leak off"}, "leak │ off │ not checked"},
		"one check off":      {6 * time.Minute, []string{"leak.memory off"}, "leak.memory │ off │ not checked"},
	} {
		options := limiting(c.require...)
		options.LoadOnly = false
		report := watchedWith(t, options, passedRun(time.Time{}, c.length, level(20)), func(w http.ResponseWriter, s float64) {
			fmt.Fprintf(w, "process_resident_memory_bytes %g\nnodejs_heap_size_used_bytes 1\nprocess_open_fds 9\n", 100e6+s*3e5)
		})
		var text strings.Builder
		_ = report.WriteText(&text, false)
		got := strings.Join(strings.Fields(text.String()), " ")
		if report.Verdict != reports.Pass || !strings.Contains(got, c.want) || strings.Contains(got, "leak.heap") != (c.length > time.Minute && name != "all checks off") {
			t.Errorf("%s:\n%s", name, &text)
		}
	}
	if _, err := Start(t.Context(), limiting("leak.memroy off")); err == nil || !strings.Contains(err.Error(), "such as leak.memory") {
		t.Errorf("got %v", err)
	}
}

// fakeProcess is a process of some runtime, whose memory follows a curve.
type fakeProcess struct {
	runtime runtime
	rss     curve
	oldGen  curve // which a JVM shows once it has started
	started time.Time
}

func (p fakeProcess) read(_ context.Context, metrics []metric) (sample, error) {
	s := time.Since(p.started).Seconds()
	sums := map[string]float64{processMemory: p.rss(s), processHeadroom: p.runtime.headroom(p.rss(s))}
	if p.oldGen != nil && s >= 3 {
		sums[processOldGeneration] = p.oldGen(s)
	}
	return sample{values: valuesOf(sums, metrics), runtime: p.runtime}, nil
}

func TestAProcessWhoseHeapMayBeFilling(t *testing.T) {
	growing := func(from, perS float64) curve { return func(s float64) float64 { return from + perS*s } }
	for name, c := range map[string]struct {
		fakeProcess
		length time.Duration
		want   string
	}{
		"a small Node heap fills":  {fakeProcess{runtime: node, rss: growing(45e6, 80e3)}, 10 * time.Minute, "memory doubtful"},
		"a large Node heap fills":  {fakeProcess{runtime: node, rss: growing(200e6, 500e3)}, 10 * time.Minute, "memory doubtful"},
		"Node leaks fast":          {fakeProcess{runtime: node, rss: growing(48e6, 2e6)}, 65 * time.Second, "memory failed"},
		"Node leaks for an hour":   {fakeProcess{runtime: node, rss: growing(45e6, 80e3)}, time.Hour, "memory failed"},
		".NET":                     {fakeProcess{runtime: dotnet, rss: growing(80e6, 500e3)}, 10 * time.Minute, "memory doubtful"},
		"a touched JVM heap leaks": {fakeProcess{runtime: jvm, rss: level(2e9), oldGen: growing(9e6, 200e3)}, 10 * time.Minute, "memory held, heap doubtful"},
		"a JVM hides its heap":     {fakeProcess{runtime: jvm, rss: level(2e9)}, 10 * time.Minute, "memory held, heap open"},
		"no collector":             {fakeProcess{rss: growing(45e6, 80e3)}, 10 * time.Minute, "memory failed"},
	} {
		synctest.Test(t, func(t *testing.T) {
			c.started = time.Now()
			w := newWatcher(Options{Client: &http.Client{}}, known)
			w.source, w.pid, w.period = c.fakeProcess, 1, time.Second
			if err := w.readFirst(t.Context()); err != nil {
				t.Fatal(err)
			}
			for range int(c.length.Seconds()) {
				time.Sleep(time.Second)
				w.record(w.source.read(t.Context(), known))
			}
			report := passedRun(c.started, c.length, level(20))
			w.Amend(report)
			if got := results(report); !strings.HasPrefix(got, c.want) {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		})
	}
}

func TestLoadBesideTheSymptom(t *testing.T) {
	busy := func(s float64) float64 { return min(max(s-40, 0), 4) }
	for name, answer := range map[string]func(s float64) string{
		"Go": func(s float64) string {
			return fmt.Sprintf("process_cpu_seconds_total %g\ngo_gc_duration_seconds_sum %g\n", 500+0.1*s+0.9*busy(s), 0.5*busy(s))
		},
		"Micrometer": func(s float64) string {
			share := (0.1 + 0.9*(busy(s)-busy(s-2))/2) / 4
			return fmt.Sprintf("process_cpu_usage %g\nsystem_cpu_count 4\njvm_gc_pause_seconds_sum{cause=\"a\",} %g\n", share, 0.5*busy(s))
		},
	} {
		report := watched(t, 50*time.Second, level(20), func(w http.ResponseWriter, s float64) { fmt.Fprint(w, answer(s)) })
		if len(report.Diagnosis) > 0 {
			t.Errorf("%s: a run that passed has the diagnosis %q", name, report.Diagnosis)
		}
		report.Checks = []reports.Check{{Name: "arrival.max"}}
		report.Metrics = map[string]reports.Metric{"arrival": {Count: 1, MaxAtS: 41, MaxMs: 2000}}
		want := "At 41.0s, around the longest gap, the server was at 100% of a core; its median for the run was 10%. " +
			"Garbage collection paused it for 50% of the time then."
		if got := explainLoad(report); len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestLocalProcess(t *testing.T) {
	w, err := Start(t.Context(), Options{Target: strconv.Itoa(os.Getpid()), Client: &http.Client{}, LoadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	w.Stop()
	w.record(w.source.read(t.Context(), w.metrics))
	report := &reports.Report{Run: reports.Run{Started: w.started, DurationS: 3600}}
	w.Amend(report)
	got := report.Watch
	if got.PID != os.Getpid() || len(got.CPU) == 0 || got.Trends[0].Name != memory ||
		got.Trends[0].Points[0].Value < 1e6 || len(report.Checks) > 0 {
		t.Errorf("got %+v and %v", got, report.Checks)
	}
}

func TestNamedMetricMustBeThere(t *testing.T) {
	client := &http.Client{Transport: fakeEndpoint(func(w http.ResponseWriter) { fmt.Fprintln(w, `rooms{state="open"} 1`) })}
	for named, want := range map[string]string{
		"rooms": "give NAME=METRIC", "a=room": "does not offer room", `a=rooms{state="full"}`: "those labels",
	} {
		_, err := Start(t.Context(), Options{Target: "server:9090", Client: client, Metrics: []string{named}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", named, err, want)
		}
	}
}

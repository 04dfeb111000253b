package watch

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/arena/arena/reports"
)

// Importing kcp-go starts two idle goroutines.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m, goleak.IgnoreCurrent()) }

// curve gives a value for each second of a run.
type curve func(s float64) float64

func level(v float64) curve { return func(float64) float64 { return v } }

// fakeEndpoint answers scrapes without a socket, so that it runs on a fake clock.
type fakeEndpoint func(w http.ResponseWriter)

// refuses, as the status of a fakeEndpoint, stands for a port on which nothing listens.
const refuses = 999

func (e fakeEndpoint) RoundTrip(*http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	e(recorder)
	if recorder.Code == refuses {
		return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	}
	return recorder.Result(), nil
}

// answers writes the answer to a scrape at some second of a run.
type answers func(w http.ResponseWriter, s float64)

// passedRun returns the report of a run that passed.
func passedRun(started time.Time, length time.Duration, bots curve) *reports.Report {
	report := &reports.Report{Verdict: reports.Pass, Run: reports.Run{Started: started, DurationS: length.Seconds()}}
	step := max(1, length.Seconds()/100)
	for s := 0.0; s < length.Seconds(); s += step {
		report.Timeline = append(report.Timeline, reports.Interval{StartS: s, LengthS: step, Bots: bots(s + step/2)})
	}
	return report
}

// watched returns the report of a run that passed but for what the watcher finds.
func watched(t *testing.T, length time.Duration, bots curve, answer answers, named ...string) *reports.Report {
	return watchedWith(t, Options{Metrics: named}, passedRun(time.Time{}, length, bots), answer)
}

// watchedWith watches for as long as the report's run lasted, and amends the report.
func watchedWith(t *testing.T, options Options, report *reports.Report, answer answers) *reports.Report {
	synctest.Test(t, func(t *testing.T) {
		report.Run.Started = time.Now()
		options.Target = "user:secret@server:9090/metrics?token=secret"
		options.Client = &http.Client{Transport: fakeEndpoint(func(w http.ResponseWriter) { answer(w, time.Since(report.Run.Started).Seconds()) })}
		watcher, err := Start(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(report.Run.DurationS * float64(time.Second)))
		watcher.Conclude(t.Context(), report)
	})
	return report
}

func TestGrowth(t *testing.T) {
	const rss, heap, goroutines, fds = "process_resident_memory_bytes", "go_memstats_heap_alloc_bytes", "go_goroutines", "process_open_fds"
	sawtooth := func(period float64) curve {
		return func(s float64) float64 { return 100e6 + 95e6*math.Mod(s, period)/period }
	}
	ramp := func(s float64) float64 { return min(s, 300) }
	endless := func(s float64) float64 { return 100 + s }
	gentle := func(s float64) float64 { return 1000 + s/12 }
	upAndDown := func(s float64) float64 { return min(10*s, 500, 10*(600-s)) }
	churn := func(s float64) float64 { return 190 + 20*rand.New(rand.NewPCG(uint64(s), 1)).Float64() }
	for name, c := range map[string]struct {
		minutes     float64
		bots, value curve
		source      string
		want        string // the first check's result and value
	}{
		"flat":                    {10, level(20), level(50e6), rss, "held 50MB to 50MB"},
		"memory leak":             {10, level(20), func(s float64) float64 { return 50e6 + s*1e5 }, rss, "failed +36"},
		"goroutine leak":          {1, level(20), func(s float64) float64 { return 30 + s }, goroutines, "failed +3600 an hour"},
		"a descriptor a minute":   {10, level(20), func(s float64) float64 { return 30 + math.Floor(s/60) }, fds, "failed +60 an hour"},
		"slow leak in hours":      {240, level(20), func(s float64) float64 { return 50e6 + s*5.5e6/3600 }, rss, "failed +5."},
		"leak under a sawtooth":   {10, level(20), func(s float64) float64 { return sawtooth(30)(s) + s*1e5 }, heap, "failed +3"},
		"leak after a ramp":       {10, ramp, func(s float64) float64 { return 2*ramp(s) + s }, goroutines, "failed +3"},
		"leak before a ramp down": {10, upAndDown, func(s float64) float64 { return upAndDown(s) + s/10 }, fds, "failed +3"},
		"leak under churn":        {10, churn, func(s float64) float64 { return churn(s) + s/5 }, fds, "failed +"},
		"fast leak in a minute":   {1, level(20), func(s float64) float64 { return 20e6 + s*5e6 }, rss, "failed +18000MB"},
		"sawtooth":                {10, level(20), sawtooth(119), heap, "held"},
		"one long tooth":          {1.5, level(20), sawtooth(119), heap, "open +2874MB an hour, too short to tell"},
		"churn":                   {10, churn, churn, fds, "held"},
		"ramp":                    {10, ramp, ramp, fds, "held"},
		"gentle ramp":             {10, gentle, gentle, fds, "held"},
		"nothing but ramp":        {10, endless, endless, fds, "open too short to tell"},
		"warm-up":                 {10, level(20), func(s float64) float64 { return 500e6 * (1 - math.Exp(-s/100)) }, rss, "held"},
		"one step":                {10, level(20), func(s float64) float64 { return 50e6 + 50e6*math.Floor(s/400) }, rss, "held"},
		"too short":               {0.5, level(20), endless, goroutines, "open too short to tell"},
		"no bots":                 {10, level(0), level(5), goroutines, "open too short to tell"},
	} {
		t.Run(name, func(t *testing.T) {
			report := watched(t, time.Duration(c.minutes*float64(time.Minute)), c.bots, func(w http.ResponseWriter, s float64) {
				fmt.Fprintf(w, "%s %g\n", c.source, c.value(s))
			})
			check, result, verdict := report.Checks[0], "open", reports.Pass
			if check.OK {
				result = "held"
			} else if check.Failed() {
				result, verdict = "failed", reports.Fail
			}
			if got := result + " " + check.Value; !strings.HasPrefix(got, c.want) || report.Verdict != verdict {
				t.Errorf("got %q and %s, want %q", got, report.Verdict, c.want)
			}
			if n := len(report.Watch.Trends[0].Points); n > maxPoints || n == 0 {
				t.Errorf("%d points", n)
			}
		})
	}
}

func TestEndpointThatGoesAwayIsNoPass(t *testing.T) {
	for name, c := range map[string]struct {
		length time.Duration
		later  string
	}{
		"long run":  {10 * time.Minute, "other_metric 1\n"},
		"short run": {20 * time.Second, "go_goroutines NaN\n"},
		"garbage":   {10 * time.Minute, "go_goroutines many\n"},
	} {
		t.Run(name, func(t *testing.T) {
			report := watched(t, c.length, level(20), func(w http.ResponseWriter, s float64) {
				if s < 5 {
					fmt.Fprintln(w, "go_goroutines 5")
				} else {
					fmt.Fprint(w, c.later)
				}
			})
			if report.Verdict != reports.Fail || !strings.Contains(report.Findings[0], "scrapes of http://server:9090/metrics failed") {
				t.Errorf("got %s: %q", report.Verdict, report.Findings)
			}
		})
	}
}

func TestWhatIsMissingIsShown(t *testing.T) {
	report := watched(t, 2*time.Minute, level(20), func(w http.ResponseWriter, s float64) {
		if s == 10 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprintln(w, "process_open_fds 5")
	})
	var got []string
	for _, c := range report.Checks {
		got = append(got, fmt.Sprint(c.Name, " ", c.OK, " ", strings.Split(c.Value, " of")[0]))
	}
	want := []string{
		"leak.descriptors true 5 to 5", "leak.memory false not reported", "leak.goroutines false not reported",
		"leak.scrapes true 1",
	}
	if !slices.Equal(got, want) || report.Verdict != reports.Pass {
		t.Errorf("got %s: %q", report.Verdict, got)
	}
}

func TestParseSumsLabelsAndSkipsTheRest(t *testing.T) {
	const body = "# TYPE x nonsense\r\nx{ 1\r\n" +
		"process_open_fds{pid=\"a b}\"} 3 1700000000000\r\nprocess_open_fds{pid=\"2\"} 4e0\r\nprocess_open_fds_max 9"
	s, err := parse([]byte(body), []metric{{name: "process_open_fds"}})
	if err != nil || s.values[0] != 7 {
		t.Errorf("got %v, %v", s, err)
	}
}

func TestParseReadsOpenMetrics(t *testing.T) {
	const body = `process_cpu_seconds_total{mode="a # {b} \" c"} 1.5 # {trace_id="7"} 0.5 1700000000.25
process_cpu_seconds_total{mode="user"} 2 1700000000.5
process_cpu_seconds_total 4 # {} 1
# EOF`
	s, err := parse([]byte(body), []metric{{name: processCPU}})
	if err != nil || s.values[0] != 7.5 {
		t.Errorf("got %v, %v", s, err)
	}
}

func TestStartRefuses(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/page":
			fmt.Fprint(w, "<html>hello</html>")
		case "/endless":
			_, _ = io.Copy(w, rand.NewChaCha8([32]byte{}))
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	gone := httptest.NewServer(nil)
	gone.Close()
	for url, want := range map[string]string{
		server.URL:                 "/metrics: it answered HTTP 404",
		server.URL + "/page":       "offers none of",
		server.URL + "/endless":    "over 16 MB",
		gone.URL + "/?key=secret":  "refused",
		"2147483647":               "no process with that id",
		"ftp://127.0.0.1/metrics":  "must be a URL",
		"http://user:secret@[bad/": "must be a URL",
	} {
		_, err := Start(t.Context(), Options{Client: server.Client(), Target: url})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

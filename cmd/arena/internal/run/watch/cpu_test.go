package watch

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/reports"
)

// spending answers with the CPU time of a server that uses so many cores at each second.
func spending(cores curve) answers {
	return func(w http.ResponseWriter, s float64) {
		var used float64
		for second := 0.0; second < s; second++ {
			used += cores(second)
		}
		fmt.Fprintf(w, "%s %g\n", processCPU, 500+used)
	}
}

func limiting(texts ...string) Options {
	limits, _ := require.CutWatched(texts)
	return Options{Require: limits, LoadOnly: true}
}

func TestServerCPUIsTheMeanUnderTheLevelLoad(t *testing.T) {
	stages := func(s float64) float64 { return 10 + 90*min(1, math.Floor(s/60)) }
	spikes := func(s float64) float64 { return 0.1 + 0.8*math.Floor(math.Mod(s, 8)/7) }
	for name, c := range map[string]struct {
		length time.Duration
		bots   curve
		answer answers
		want   float64
	}{
		"steady":               {10 * time.Second, level(20), spending(level(0.22)), 22},
		"several cores":        {10 * time.Second, level(20), spending(level(2.5)), 250},
		"after a light stage":  {80 * time.Second, stages, spending(func(s float64) float64 { return stages(s) / 250 }), 40},
		"spikes in a long run": {time.Hour, level(20), spending(spikes), 20},
		"a share of four cores": {10 * time.Second, level(20), func(w http.ResponseWriter, _ float64) {
			fmt.Fprint(w, "process_cpu_usage 0.1\nsystem_cpu_count 4\n")
		}, 40},
	} {
		if got := watched(t, c.length, c.bots, c.answer).Watch.ServerCPU; got == nil || math.Abs(*got-c.want) > 0.1 {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTimeInAQueueDoesNotLowerServerCPU(t *testing.T) {
	report := passedRun(time.Time{}, 26*time.Second, level(20))
	for i := 16; i < len(report.Timeline); i++ {
		report.Timeline[i].StateRate = 20
	}
	watchedWith(t, Options{}, report, spending(func(s float64) float64 { return 0.6 * math.Floor(s/16) }))
	if got := *report.Watch.ServerCPU; got != 60 {
		t.Errorf("got %v%%", got)
	}
}

func TestRequiringServerCPU(t *testing.T) {
	for want, c := range map[string]struct {
		length  time.Duration
		require []string
	}{
		"PASS [22%]":                  {10 * time.Second, []string{"server_cpu<=50%"}},
		"FAIL [22%]":                  {10 * time.Second, []string{"server_cpu<=50%", "server_cpu<=20%"}},
		"PASS []":                     {10 * time.Second, []string{"server_cpu<=20%", "server_cpu off"}},
		"INVALID [too short to tell]": {3 * time.Second, []string{"server_cpu<=50%"}},
	} {
		report := watchedWith(t, limiting(c.require...), passedRun(time.Time{}, c.length, level(20)), spending(level(0.22)))
		var values []string
		for _, check := range report.Checks {
			values = append(values, check.Value)
		}
		if got := fmt.Sprint(report.Verdict, " ", values); got != want || (len(report.Findings) == 0) != (report.Verdict == reports.Pass) {
			t.Errorf("got %s, want %s: %q", got, want, report.Findings)
		}
	}
}

func TestALimitOnCPUNeedsAMetric(t *testing.T) {
	options := limiting("server_cpu<=50%")
	options.Target = "server:9090"
	options.Client = &http.Client{Transport: fakeEndpoint(func(w http.ResponseWriter) { fmt.Fprintln(w, "go_goroutines 5") })}
	if _, err := Start(t.Context(), options); err == nil || !strings.Contains(err.Error(), "--watch-metric cpu=") {
		t.Errorf("got %v", err)
	}
}

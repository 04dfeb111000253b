package watch

import (
	"net/http"
	"net/http/httptest"
	goruntime "runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/faultserver"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// soak runs bots that ramp up, come and go against a server that counts its real goroutines.
func soak(t *testing.T, leaks bool) (report *reports.Report) {
	synctest.Test(t, func(t *testing.T) {
		listener := pipenet.Listen()
		defer faultserver.Start(listener, faultserver.Config{TickRate: 2, RoomSize: 20, Fault: func(tick *faultserver.Tick) {
			if leaks && tick.Number%2 == 0 {
				go func() { <-t.Context().Done() }()
			}
		}}).Close()
		registry := prometheus.NewRegistry()
		goroutines := func() float64 { return float64(goruntime.NumGoroutine()) }
		registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "go_goroutines"}, goroutines))
		metrics := promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
		client := &http.Client{Transport: fakeEndpoint(func(w http.ResponseWriter) {
			metrics.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		})}

		watcher, err := Start(t.Context(), Options{Client: client, Target: "server:9090"})
		if err != nil {
			t.Fatal(err)
		}
		defer watcher.Stop()
		scenario := scenarios.Scenario{TickRate: 2, Ramp: 20 * time.Second, Duration: 70 * time.Second, Groups: []scenarios.Group{
			{Count: 12}, {Count: 3, Churn: scenarios.Churn{Stay: 15 * time.Second, Away: time.Second}},
		}}
		report, err = botclient.Run(t.Context(), scenario, botclient.Options{Dial: listener.Dial})
		if err != nil {
			t.Fatal(err)
		}
		watcher.Amend(report)
	})
	return report
}

func TestSoakOfAServerThatLeaks(t *testing.T) {
	report := soak(t, true)
	if report.Verdict != reports.Fail || len(report.Findings) != 1 || !strings.Contains(report.Findings[0], "goroutines grew steadily") {
		t.Errorf("got %s: %q", report.Verdict, report.Findings)
	}
	if rate := report.Watch.Trends[0].PerHour; rate < 2500 || rate > 4700 {
		t.Errorf("one goroutine a second came out as %v an hour", rate)
	}
}

func TestSoakOfAServerThatDoesNot(t *testing.T) {
	report := soak(t, false)
	for _, check := range report.Checks {
		if check.Name == "leak.goroutines" && check.OK && report.Verdict == reports.Pass {
			return
		}
	}
	t.Errorf("got %s: %+v", report.Verdict, report.Checks)
}

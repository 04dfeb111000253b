package live

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/reports"
)

// sample returns the report of a real run, with the given verdict.
func sample(t *testing.T, verdict reports.Verdict) *reports.Report {
	r, err := reports.ReadFile("../../../../../reports/testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	r.Verdict = verdict
	return r
}

func start(t *testing.T, first *reports.Report) *Server {
	s, err := Start("127.0.0.1:0", first)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// fetch returns the status and the body, or 0 and the error.
func fetch(t *testing.T, method, url string) (int, string) {
	request, _ := http.NewRequestWithContext(t.Context(), method, url, nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

// await waits until what look returns holds all of want.
func await(t *testing.T, look func() string, want ...string) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for len(want) > 0 {
		got := look()
		switch {
		case strings.Contains(got, want[0]):
			want = want[1:]
		case time.Now().After(deadline):
			t.Fatalf("no %q in:\n%s", want[0], got)
		default:
			time.Sleep(100 * time.Millisecond)
		}
	}
}

// stall opens connections that send a text and then never read.
func stall(t *testing.T, s *Server, viewers int, text string) (conns []net.Conn) {
	address, _ := url.Parse(s.URL)
	for range viewers {
		conn, err := net.Dial("tcp", address.Host)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		fmt.Fprint(conn, text)
		conns = append(conns, conn)
	}
	return conns
}

func TestStalledViewersKeepNobodyOut(t *testing.T) {
	for name, text := range map[string]string{
		"silent": "", "half a request": "GET / HT", "never reading": strings.Repeat("GET / HTTP/1.1\r\nHost: arena\r\n\r\n", 5),
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, sample(t, ""))
			stall(t, s, 200, text)
			s.Publish(failing(t))
			for path, want := range map[string]string{"metrics": "arena_verdict", "": "<h1>FAILING</h1>"} {
				if status, body := fetch(t, http.MethodGet, s.URL+path); status != http.StatusOK || !strings.Contains(body, want) {
					t.Errorf("/%s: %d %.200s", path, status, body)
				}
			}
		})
	}
}

func TestTheStalestConnectionGivesWay(t *testing.T) {
	first := stall(t, start(t, sample(t, "")), maxConnections+1, "")[0]
	_ = first.SetReadDeadline(time.Now().Add(ioTimeout - time.Second))
	if _, err := first.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("got %v, want it closed", err)
	}
}

func TestAViewerWithTheNewestPageWaits(t *testing.T) {
	s := start(t, sample(t, ""))
	if status, body := fetch(t, http.MethodGet, s.URL+"?after="+s.newest.Load().tag); status != http.StatusNoContent {
		t.Errorf("got %d %.200s", status, body)
	}
	if status, _ := fetch(t, http.MethodPost, s.URL); status != http.StatusMethodNotAllowed {
		t.Errorf("a POST got %d", status)
	}
}

func TestBotsAreAWholeNumber(t *testing.T) {
	report := sample(t, "")
	report.Timeline[len(report.Timeline)-1].Bots = 19.98 // a mean over the interval
	if _, body := fetch(t, http.MethodGet, start(t, report).URL+"metrics"); !strings.Contains(body, "\narena_bots 20\n") {
		t.Error(body)
	}
}

func TestPrometheusReadsTheMetrics(t *testing.T) {
	_, missing := exec.LookPath("prometheus")
	testtool.Need(t, "prometheus", missing == nil)
	report := sample(t, "")
	report.Metrics["custom.log-in"], report.Metrics["custom.log_in"] = report.Metrics["join"], report.Metrics["join"]
	report.Counters = map[string]int64{"custom.errors": 192}
	report.Unknown = &reports.Unknown{Share: 0.25}
	report.Traffic = &reports.Traffic{DownBytesPerS: 2040}
	s := start(t, report)

	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	addr, dir := free.Addr().String(), t.TempDir()
	target, _ := url.Parse(s.URL)
	config := fmt.Sprintf("scrape_configs: [{job_name: arena, scrape_interval: 1s, static_configs: [{targets: ['%s']}]}]", target.Host)
	if err := errors.Join(free.Close(), os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600)); err != nil {
		t.Fatal(err)
	}
	prometheus := exec.CommandContext(t.Context(), "prometheus", "--web.listen-address", addr)
	prometheus.Dir = dir
	if err := prometheus.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = prometheus.Wait() })

	for query, want := range map[string]float64{
		`up`:                                     1,
		`arena_verdict{verdict="RUNNING"}`:       1,
		`arena_arrival_seconds{quantile="0.99"}`: report.Metrics["arrival"].P99Ms / 1000,
		`arena_arrival_seconds_count`:            float64(report.Metrics["arrival"].Count),
		`arena_tick_rate`:                        report.Timeline[len(report.Timeline)-1].TickRate,
		`arena_custom_errors_total`:              192,
		`count(arena_custom_log_in_seconds_sum)`: 2,
		`arena_down_bytes_per_s`:                 2040,
		`arena_unknown_ratio`:                    0.25,
		`sum(arena_check_ok)`:                    9,
	} {
		await(t, func() string {
			_, body := fetch(t, http.MethodGet, "http://"+addr+"/api/v1/query?query="+url.QueryEscape(query))
			return query + ": " + body
		}, fmt.Sprintf(`,"%v"]`, want))
	}
}

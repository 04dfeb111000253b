package reports

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/internal/text/page"
)

func chartTitles(charts []page.Chart) []string {
	return each(charts, func(c page.Chart) string { return c.Title })
}

func TestHeadHasANameADateAndSentences(t *testing.T) {
	r := sample(t)
	r.Run.Name, r.Notes = "evening peak", []string{"Ticks wrapped."}
	for _, format := range []string{"markdown", "html"} {
		out := drawn(t, formats(r)[format])
		for _, want := range []string{"evening peak, " + r.Run.Started.Format("2 January 2006"), "1 could not be judged: leak."} {
			if !strings.Contains(out, want) {
				t.Errorf("%s lacks %q", format, want)
			}
		}
	}
	for _, format := range []string{"text", "markdown", "html", "junit"} {
		if !strings.Contains(drawn(t, formats(r)[format]), "Ticks wrapped.") {
			t.Errorf("%s lacks the note", format)
		}
	}
	if got := failing(t, Fail).tally(); got != "The server missed 1 check: arrival.max." {
		t.Errorf("got %q", got)
	}
}

func TestChartsShowWhatWasJudged(t *testing.T) {
	r := sample(t)
	r.Verdict, r.Off = Fail, []string{"tick_rate", "state_rate", "arrival"}
	r.Checks = []Check{{Name: "custom.a.b.p99.9", Value: "2s", Limit: "<= 1s", LimitMs: 1000}, {Name: "custom.errors", Value: "3"}}
	r.Counters = map[string]int64{"custom.errors": 3}
	r.Timeline[1].Counters = r.Counters
	for _, name := range []string{"custom.a", "custom.a.b"} {
		r.Metrics[name], r.Timeline[0].Metrics[name] = r.Metrics["tick"], r.Metrics["tick"]
	}
	failed, others := r.failedFirst()
	got := chartTitles(failed)
	if !slices.Equal(got, []string{"custom.a.b", "custom.errors"}) || failed[0].Limits[0].Label != "p99.9 limit 1s" {
		t.Errorf("the first charts are %q, with the limits %v", got, failed[0].Limits)
	}
	if got := strings.Join(chartTitles(overTime(others).Charts), ", "); strings.Contains(got, "rate") || strings.Contains(got, "Arrival") {
		t.Errorf("what is off has a chart: %s", got)
	}

	r.Capacity = &Capacity{Steps: []Step{
		{Bots: 10, Verdict: Pass, Checks: []Check{{Name: "custom.a.b.p99.9", Value: "500ms", OK: true}}},
		{Bots: 20, Verdict: Fail, Checks: r.Checks},
	}}
	if first := r.search()[0].Charts[0]; first.Title != "custom.a.b.p99.9" || !slices.Equal(first.Series[0].Y, []page.Value{500, 2000}) {
		t.Errorf("a search opens with %+v", first)
	}
}

func TestPaceHasItsOwnChartBehindANetwork(t *testing.T) {
	r := failing(t, Fail)
	behind("3g", 900)(r)
	failed, _ := r.failedFirst()
	if len(failed) != 1 || !strings.HasSuffix(failed[0].Title, "own pace") || len(failed[0].Limits) != 2 {
		t.Errorf("got %+v", failed)
	}
}

func TestLeakHasItsTrendAndItsOutage(t *testing.T) {
	r := leaking(t, 290e6)
	failed, _ := r.failedFirst()
	if got := chartTitles(failed); !slices.Equal(got, []string{"Server memory", "Server CPU"}) {
		t.Fatalf("the first charts are %q", got)
	}
	c := failed[0]
	isBroken := slices.ContainsFunc(c.Series[0].Y, func(y page.Value) bool { return math.IsNaN(float64(y)) })
	if !isBroken || !c.Close || c.Series[1].Label != "+290MB an hour" || c.Bands[0].From != 120 {
		t.Errorf("got broken=%v, close=%v, %+v, %+v", isBroken, c.Close, c.Series[1], c.Bands)
	}
}

func TestTrafficIsShown(t *testing.T) {
	r := sample(t)
	r.Traffic = &Traffic{DownBytesPerS: 2040, UpBytesPerS: 160, DownMessagesPerS: 20, UpMessagesPerS: 20}
	for _, format := range []string{"text", "markdown", "html"} {
		if out := drawn(t, formats(r)[format]); !strings.Contains(out, "2.04kB") || !strings.Contains(out, "would send 7.34 GB an hour") {
			t.Errorf("%s lacks the traffic", format)
		}
	}
	r.Timeline[0].Traffic = r.Traffic
	r.Checks = []Check{{Name: "down_bytes_per_s", Limit: "<= 1kB/s", Value: "2.04kB/s"}}
	failed, _ := r.failedFirst()
	if len(failed) != 1 || failed[0].Series[0].Y[0] != 2040 || failed[0].Limits[0].Y != 1000 {
		t.Errorf("got %+v", failed)
	}
}

func TestQuantityOf(t *testing.T) {
	for text, want := range map[string]quantity{
		"<= 75ms": {75, "ms"}, "1m30s": {90_000, "ms"}, "2.5s, but 9% over in one room": {2500, "ms"}, "20/s ± 1%": {20, ""},
		"+290MB an hour": {290e6, "B"}, "== 100%": {100, "%"}, "17 of 20": {17, ""}, "no samples": {},
	} {
		if got, known := quantityOf(text); got != want || known != (want != quantity{}) {
			t.Errorf("%q: got %v, %v", text, got, known)
		}
	}
}

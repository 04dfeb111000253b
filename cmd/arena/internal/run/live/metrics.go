package live

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/reports"
)

// collector exports the newest report. Its labels come from the scenario and the script, never from the server, so they are bounded.
type collector func() *reports.Report

// Describe is empty, because a script's measures are not known beforehand.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (newest collector) Collect(out chan<- prometheus.Metric) {
	report, e := newest(), exporter(out)
	var recent reports.Interval
	if len(report.Timeline) > 0 {
		recent = report.Timeline[len(report.Timeline)-1]
	}
	e.gauge("verdict", "1 for the verdict, which is RUNNING until the run ends.", 1, "verdict", cmp.Or(string(report.Verdict), "RUNNING"))
	e.gauge("bots", "Bots that are in, lately.", math.Round(recent.Bots))
	e.gauge("joined", "Bots that got in each time they tried.", float64(report.Bots.Joined))
	e.gauge("tick_rate", "Ticks a second that a bot saw, lately.", recent.TickRate)
	e.gauge("state_rate", "States a second that a bot got, lately.", recent.StateRate)
	unknown := cmp.Or(report.Unknown, &reports.Unknown{})
	e.gauge("unknown_ratio", "The share of the play in which arena could not tell what the server did, from 0 to 1.", unknown.Share)
	if t := report.Traffic; t != nil {
		const help = "One playing bot's mean, since the run began."
		e.gauge(measure.UpBytes, help, t.UpBytesPerS)
		e.gauge(measure.DownBytes, help, t.DownBytesPerS)
		e.gauge(measure.UpMessages, help, t.UpMessagesPerS)
		e.gauge(measure.DownMessages, help, t.DownMessagesPerS)
	}
	for name, m := range report.Metrics {
		e.timed(name, m, recent.Metrics[name])
	}
	counts := map[string]int64{measure.Dropped: int64(report.Bots.Dropped), measure.Violations: 0}
	for _, cause := range report.Errors {
		if cause.Kind == string(measure.Violation) {
			counts[measure.Violations] += cause.Count
		}
	}
	maps.Copy(counts, report.Counters)
	for name, n := range counts {
		desc := describeMeasure(name, "_total", "The count since the run began.")
		out <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(n))
	}
	for _, c := range slices.DeleteFunc(slices.Clone(report.Checks), func(c reports.Check) bool { return c.NotReported }) {
		holds := map[bool]float64{true: 1}[c.OK]
		e.gauge("check_ok", "1 while a check holds, and 0 while it does not.", holds, "check", c.Name, "group", c.Group, "limit", c.Limit)
	}
}

type exporter chan<- prometheus.Metric

// gauge takes its labels as a name, a value, a name and so on.
func (out exporter) gauge(name, help string, value float64, labels ...string) {
	byName := prometheus.Labels{}
	for pair := range slices.Chunk(labels, 2) {
		byName[pair[0]] = strings.ToValidUTF8(pair[1], "?")
	}
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc("arena_"+name, help, nil, byName), prometheus.GaugeValue, value)
}

func (out exporter) timed(name string, all, recent reports.Metric) {
	histogram, err := hdr.Decode([]byte(all.Histogram))
	if all.Count == 0 || err != nil {
		return
	}
	quantiles := map[float64]float64{0.5: all.P50Ms / 1000, 0.9: all.P90Ms / 1000, 0.99: all.P99Ms / 1000, 1: all.MaxMs / 1000}
	sum := histogram.Mean() * float64(all.Count) / 1e9
	desc := describeMeasure(name, "_seconds", "The samples since the run began.")
	out <- prometheus.MustNewConstSummary(desc, uint64(all.Count), sum, quantiles)
	if recent.Count > 0 {
		desc = describeMeasure(name, "_recent_p99_seconds", "The 99th percentile, lately.")
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, recent.P99Ms/1000)
	}
}

var notInName = regexp.MustCompile(`\W`)

// describeMeasure gives a script's measure its own name as a label too, since a-b and a_b come out alike.
func describeMeasure(name, suffix, help string) *prometheus.Desc {
	labels := prometheus.Labels{}
	if strings.HasPrefix(name, measure.CustomPrefix) {
		labels["measure"] = name
	}
	return prometheus.NewDesc("arena_"+notInName.ReplaceAllString(name, "_")+suffix, help, nil, labels)
}

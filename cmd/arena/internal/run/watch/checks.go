package watch

import (
	"fmt"

	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/judge/leak"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

const (
	noGrowth       = "no steady growth"
	maxFailedShare = 0.1
)

// Shortest is the length of the shortest run that can show a leak.
const Shortest = leak.Shortest

// Amend stops the watcher, and adds its trends and its checks to the report of the run.
func (w *Watcher) Amend(report *reports.Report) {
	w.Stop()
	judged, longEnough := leak.WindowOf(report.Timeline)
	report.Watch = &reports.Watch{URL: dial.Redacted(w.url.String()), Scrapes: w.scrapes, FailedScrapes: w.failures}

	tooShort := !longEnough
	if tooShort {
		judge.Amend(report, reports.Check{Name: "leak", Limit: noGrowth, Value: "too short to tell: needs 1m of level load", NotReported: true}, "")
	} else {
		report.Watch.FromS, report.Watch.ToS = judged.FromS, judged.ToS
	}
	for _, t := range w.tracks {
		trend := reports.Trend{Name: t.name, Source: t.source, Bytes: t.bytes, Points: t.since(report.Run.Started.Sub(w.started).Seconds())}
		if !tooShort {
			check, finding := t.check(&trend, judged)
			judge.Amend(report, check, finding)
		}
		report.Watch.Trends = append(report.Watch.Trends, trend)
	}
	for _, name := range []string{"memory", "goroutines", "descriptors"} {
		if !tooShort && !w.follows(name) {
			judge.Amend(report, reports.Check{Name: "leak." + name, Limit: noGrowth, Value: "not reported", NotReported: true}, "")
		}
	}
	if w.failures > 0 {
		w.amendFailures(report)
	}
}

// since returns the points from a moment on, in seconds since that moment.
func (t track) since(startS float64) []reports.Point {
	points := []reports.Point{}
	for _, p := range t.points {
		if p.AtS >= startS {
			points = append(points, reports.Point{AtS: p.AtS - startS, Value: p.Value})
		}
	}
	return points
}

// check judges a trend, and fills in its rate.
func (g gauge) check(trend *reports.Trend, window leak.Window) (check reports.Check, finding string) {
	check = reports.Check{Name: "leak." + g.name, Limit: noGrowth}
	result := leak.Rule{Least: g.least, Garbage: g.garbage}.Judge(trend.Points, window)
	trend.PerHour = result.PerHour()
	rate := g.word(trend.PerHour) + " an hour"
	fromTo := g.word(result.From.Value) + " to " + g.word(result.To.Value)
	switch result.Outcome {
	case leak.Missing:
		check.Value = measure.NoSamples
		finding = fmt.Sprintf("%s is missing for part of the run, so a leak cannot be ruled out.", g.source)
	case leak.Level:
		check.OK, check.Value = true, fromTo
	case leak.TwoSteps:
		check.NotReported, check.Value = true, fromTo+" in two steps, too short to tell"
	case leak.MaybeGarbage:
		check.NotReported, check.Value = true, "+"+rate+", too short to tell from garbage: needs 5m"
	case leak.Leak:
		check.Value = "+" + rate
		finding = fmt.Sprintf("The server's %s grew steadily under a level load, by %s: %s went from %s between %s and %s.",
			g.name, rate, g.source, fromTo, display.MomentS(result.From.AtS), display.MomentS(result.To.AtS))
	}
	return check, finding
}

func (g gauge) word(value float64) string {
	if g.bytes {
		return display.Number(value/1e6) + "MB"
	}
	return display.Number(value)
}

// amendFailures forgives one failed scrape, which a stall of the generator can cause.
func (w *Watcher) amendFailures(report *reports.Report) {
	report.Watch.Error = fmt.Sprintf("%.300s", w.lastError.Error())
	check := reports.Check{
		Name: "leak.scrapes", Limit: "<= 10% fail", Value: fmt.Sprintf("%d of %d failed", w.failures, w.scrapes),
		OK: float64(w.failures) <= maxFailedShare*float64(w.scrapes),
	}
	check.NotReported = !check.OK && w.failures == 1
	judge.Amend(report, check, fmt.Sprintf("%d of %d scrapes of %s failed, so a leak cannot be ruled out. The last: %s.",
		w.failures, w.scrapes, report.Watch.URL, report.Watch.Error))
}

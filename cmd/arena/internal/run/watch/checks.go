package watch

import (
	"fmt"
	"slices"

	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/judge/leak"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

const (
	noGrowth       = "no steady growth"
	maxFailedShare = 0.1
)

// Shortest is the length of the shortest run that can show a leak.
const Shortest = leak.Shortest

// Amend adds what was seen so far, and the checks on it, to the report of the run.
func (w *Watcher) Amend(report *reports.Report) {
	w.mu.Lock()
	defer w.mu.Unlock()
	v := view{Watcher: w, startS: report.Run.Started.Sub(w.started).Seconds(), lengthS: report.Run.DurationS}
	if report.ServerExit == nil {
		v.findExit(report)
	}
	timeline := whileRunning(report)
	report.Watch = &reports.Watch{
		URL: w.url, PID: w.pid, Scrapes: w.scrapes, FailedScrapes: w.failures,
		CPU: v.cpu(), GC: v.points(gc), ServerCPU: v.serverCPU(timeline),
	}
	w.judgeCPU(report)
	if report.ServerExit == nil && report.Verdict != reports.Interrupted {
		report.Diagnosis = append(report.Diagnosis, explainLoad(report)...)
	}
	v.judgeLeaks(report, timeline)
}

// whileRunning returns the timeline up to the server's exit.
func whileRunning(report *reports.Report) []reports.Interval {
	return slices.DeleteFunc(slices.Clone(report.Timeline), func(i reports.Interval) bool {
		return report.ServerExit != nil && i.StartS+i.LengthS > report.ServerExit.AtS
	})
}

// judgeLeaks adds the trends, and their checks unless those are off.
func (v view) judgeLeaks(report *reports.Report, timeline []reports.Interval) {
	window, longEnough := leak.WindowOf(timeline)
	v.window = window
	inDoubt := false
	for _, role := range v.leakRoles() {
		t := v.best(role)
		trend := reports.Trend{Name: role, Source: t.name, Bytes: t.bytes, Points: v.of(t)}
		if longEnough && v.options.judgesLeak(role) {
			check, finding := v.check(t, &trend)
			judge.Amend(report, check, finding)
			inDoubt = inDoubt || check.Doubtful
		}
		report.Watch.Trends = append(report.Watch.Trends, trend)
	}
	if inDoubt && report.Verdict == reports.Invalid {
		report.Diagnosis = append(report.Diagnosis, v.explainDoubt())
	}
	if !v.options.judgesLeak("") {
		return
	}
	if longEnough {
		report.Watch.FromS, report.Watch.ToS = window.FromS, window.ToS
		v.amendMissing(report)
	} else {
		judge.Amend(report, unjudged("leak", "too short to tell: needs 1m of steady load"), "")
	}
	if v.failures > 0 && report.ServerExit == nil {
		v.amendFailures(report)
	}
}

// leakRoles returns the things that can leak and that the server has shown from the start.
func (w *Watcher) leakRoles() (roles []string) {
	for _, t := range w.tracks {
		if t != nil && t.required && !slices.Contains(roles, t.role) {
			roles = append(roles, t.role)
		}
	}
	return roles
}

func unjudged(name, why string) reports.Check {
	return reports.Check{Name: name, Limit: noGrowth, Value: why, NotReported: true}
}

func (w *Watcher) amendMissing(report *reports.Report) {
	roles := w.leakRoles()
	expected := []string{memory, "descriptors"}
	switch {
	case w.runtime == jvm: // its resident memory may stay level while its heap leaks
		expected = []string{memory, heap, "descriptors"}
	case w.runtime == "" && w.pid == 0:
		expected = []string{memory, "goroutines", "descriptors"}
	}
	for _, role := range expected {
		if !slices.Contains(roles, role) && w.options.judgesLeak(role) {
			judge.Amend(report, unjudged("leak."+role, "not reported"), "")
		}
	}
}

// check judges a trend, and fills in its growth.
func (v view) check(t *track, trend *reports.Trend) (check reports.Check, finding string) {
	name := "leak." + t.role
	if t.afterGC && !v.wasCollected(v.of(t)) {
		return unjudged(name, "too short to tell: the old generation was not collected"), ""
	}
	result := leak.Rule{Least: t.least, Garbage: t.garbage}.Judge(trend.Points, v.window)
	if result.Outcome == leak.Missing {
		return reports.Check{Name: name, Limit: noGrowth, Value: measure.NoSamples},
			fmt.Sprintf("%s is missing for part of the run, so a leak cannot be ruled out.", t.name)
	}
	trend.PerHour, trend.Growth = result.PerHour(), []reports.Point{result.From, result.To}
	rate := t.word(trend.PerHour) + " an hour"
	fromTo := t.word(result.From.Value) + " to " + t.word(result.To.Value)
	switch {
	case result.Outcome == leak.Level:
		return reports.Check{Name: name, Limit: noGrowth, Value: fromTo, OK: true}, ""
	case result.Outcome == leak.TwoSteps:
		return unjudged(name, fromTo+" in two steps, too short to tell"), ""
	case result.Outcome == leak.MaybeGarbage:
		return unjudged(name, "+"+rate+", too short to tell from garbage: needs 5m"), ""
	case v.mayBeFilling(t, result): // growth that would fail another server is no PASS, and may be no fault
		return reports.Check{Name: name, Limit: noGrowth, Value: "+" + rate, Doubtful: true},
			fmt.Sprintf("Doubtful: the server's %s grew steadily under a level load, from %s.", t.role, fromTo)
	default:
		return reports.Check{Name: name, Limit: noGrowth, Value: "+" + rate},
			fmt.Sprintf("The server's %s grew steadily under a constant load, by %s: %s went from %s between %s and %s.",
				t.role, rate, t.name, fromTo, display.MomentS(result.From.AtS), display.MomentS(result.To.AtS))
	}
}

// explainDoubt says how to tell a leak from a heap that is still filling.
func (v view) explainDoubt() string {
	remedy := "Run for longer, or give the server a smaller heap, so that it has to collect its garbage."
	if v.pid > 0 {
		remedy = "Give --watch the server's Prometheus endpoint, which shows its collections, or run until its memory levels off."
	}
	return "The server may leak. Its memory kept growing, and arena cannot tell a leak from garbage that is not yet collected. " +
		remedy + " To judge the rest alone, add --require 'leak off'."
}

func (m metric) word(value float64) string {
	if m.bytes {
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
		w.failures, w.scrapes, w.name(), report.Watch.Error))
}

package judge

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// Report judges a run. stopped is the cause of the context that ended it early, or nil.
func (r *Rules) Report(run reports.Run, totals *tally.Totals, stopped error) *reports.Report {
	report := r.judge(run, totals, stopped, metric)
	if report.Verdict == reports.Interrupted {
		stop := fmt.Sprintf("The run was stopped after %s. The figures cover that time.", display.Duration(totals.Length))
		report.Findings = slices.Insert(report.Findings, 0, stop)
	}
	return report
}

// Interim reports on a run that goes on, as if it ended now. It has no verdict, and its timeline has no histograms.
func (r *Rules) Interim(run reports.Run, totals *tally.Totals) *reports.Report {
	report := r.judge(run, totals, errGoesOn, briefMetric)
	report.Verdict = ""
	return report
}

// judge makes every report. inTimeline sums up the samples of one interval.
func (r *Rules) judge(run reports.Run, totals *tally.Totals, stopped error, inTimeline summarizer) *reports.Report {
	all := r.evidence(run, totals, stopped)
	report := r.figures(run, all, inTimeline)
	checks := r.checks(all)
	goesOn := errors.Is(stopped, errGoesOn)
	for i := range checks {
		c := &checks[i]
		if goesOn && c.Doubtful && (c.Value == measure.NoSamples || c.Name == measure.Joined || c.Name == measure.Played) {
			c.Doubtful, c.NotReported = false, true // bots may still be on their way in, and samples on their way
		}
		report.Checks = append(report.Checks, c.Check)
	}
	report.Verdict = Decide(report, stopped != nil && !goesOn && !errors.Is(stopped, ErrEndedEarly))
	if !goesOn || slices.ContainsFunc(report.Checks, func(c reports.Check) bool { return !c.NotReported }) {
		r.explain(report, all, checks)
	}
	if len(report.Diagnosis) == 0 {
		report.Notes = append(all.asides(), report.Notes...)
	}
	r.addGroups(report, all, inTimeline)
	return report
}

// figures returns a report without checks.
func (r *Rules) figures(run reports.Run, all evidence, inTimeline summarizer) *reports.Report {
	run.DurationS = all.run.Length.Seconds()
	report := &reports.Report{
		Format: reports.Format, Run: run,
		Bots: reports.Bots{
			Dropped: int(all.Count(measure.Drop)), Played: all.run.MostPlayers, Leftover: len(all.queue.leftover) + len(all.queue.unsure),
		},
		Metrics: all.metrics(), Rates: all.rates(), LostShare: all.LostShare(), Counters: all.Counters, Notes: all.notes(),
		Generator: reports.Generator{Inputs: all.Inputs, LateInputs: all.LateInputs, LongestStallMs: display.Milliseconds(all.run.Stall.Value)},
		Unknown:   all.unknownReport(), Rooms: all.listRooms(), Timeline: timeline(all.run, inTimeline), Traffic: trafficReport(all.Traffic),
	}
	for i, cohort := range r.cohorts {
		report.Bots.Requested += cohort.Bots
		report.Bots.Joined += all.run.Cohorts[i].Joined
		report.Errors = append(report.Errors, causes(all.run.Cohorts[i].Causes)...)
	}
	for _, requirement := range r.user {
		if requirement.Op == require.Off {
			report.Off = append(report.Off, requirement.Name())
		}
	}
	return report
}

func (r *Rules) evidence(run reports.Run, totals *tally.Totals, stopped error) evidence {
	summary := totals.Summary()
	all := evidence{Stats: &summary.All, run: summary, target: measure.Target{TickRate: run.TickRate, StateRate: run.StateRate}}
	all.cutShort = stopped != nil || all.Count(measure.GeneratorFault) > 0
	all.hasFailed = errors.Is(stopped, ErrEndedEarly) && all.Count(measure.GeneratorFault) == 0
	all.queue = newQueue(summary, r.limits(all.target), all.target)
	all.bots = r.honestBots()
	return all
}

// metrics has a row even for a measure without samples, but for wait, which many games lack.
func (e evidence) metrics() map[string]reports.Metric {
	all := metrics(e.Timed, metric)
	for _, name := range measure.TimedNames {
		all[name] = metric(e.Timed[name])
	}
	all[measure.Wait] = metric(e.WithWaits(e.LongWaits))
	if all[measure.Wait].Count == 0 {
		delete(all, measure.Wait)
	}
	return all
}

type summarizer func(measure.Timed) reports.Metric

func metrics(timed map[string]measure.Timed, summarize summarizer) map[string]reports.Metric {
	all := map[string]reports.Metric{}
	for name, samples := range timed {
		all[name] = summarize(samples)
	}
	return all
}

func metric(samples measure.Timed) reports.Metric {
	m := briefMetric(samples)
	m.Histogram = encode(samples.All)
	return m
}

// briefMetric leaves out the histogram, which is by far the dearest part.
func briefMetric(samples measure.Timed) reports.Metric {
	percentile := func(p float64) float64 { return display.Milliseconds(samples.All.Percentile(p)) }
	return reports.Metric{
		Count: samples.All.Count, P50Ms: percentile(50), P90Ms: percentile(90), P99Ms: percentile(99),
		MaxMs: display.Milliseconds(samples.All.Max), MaxAtS: samples.Longest.At.Seconds(), MaxRoom: samples.Longest.Room,
	}
}

// encode returns HdrHistogram's compressed V2 encoding, in base64.
func encode(d measure.Distribution) string {
	counts := make([]int64, measure.BucketCount)
	for bucket, count := range d.Counts() {
		counts[bucket] = count
	}
	histogram := hdr.Import(&hdr.Snapshot{
		LowestTrackableValue: int64(measure.Finest), HighestTrackableValue: int64(measure.Longest),
		SignificantFigures: measure.Decimals, Counts: counts,
	})
	encoded, _ := histogram.Encode(hdr.V2CompressedEncodingCookieBase) // fails only for another cookie
	return string(encoded)
}

func (e evidence) rates() map[string]reports.Rate {
	ticks, states := e.MeanRates()
	rates := map[string]reports.Rate{measure.StateRate: {Mean: states, Worst: worstSide(&e.Whole, cell.States, require.Near).Figure}}
	if e.WithTick > 0 {
		rates[measure.TickRate] = reports.Rate{Mean: ticks, Worst: worstSide(&e.Whole, cell.Ticks, require.Near).Figure}
	}
	return rates
}

func causes(counted []measure.Cause) (all []reports.Cause) {
	for _, c := range counted {
		all = append(all, reports.Cause{Kind: string(c.Kind), Cause: c.Name, Count: c.Count, Detail: c.Detail, AtS: c.At.Seconds(), Room: c.Room})
	}
	return all
}

func timeline(run *tally.Summary, summarize summarizer) []reports.Interval {
	steps := run.Timeline
	intervals := make([]reports.Interval, len(steps))
	for i, stats := range steps {
		start, length := time.Duration(i)*run.Step, run.Step
		if i == len(steps)-1 {
			length = max(run.Length-start, time.Millisecond)
		}
		intervals[i] = reports.Interval{
			StartS: start.Seconds(), LengthS: length.Seconds(), Bots: stats.InRooms / length.Seconds(),
			Metrics: metrics(stats.Timed, summarize), Counters: maps.Clone(stats.Counters),
		}
		intervals[i].Traffic = trafficReport(stats.Traffic)
		intervals[i].TickRate, intervals[i].StateRate = stats.MeanRates()
	}
	return intervals
}

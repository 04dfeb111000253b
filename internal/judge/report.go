package judge

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"github.com/arena/arena/internal/judge/diagnose"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// Report judges a run. stopped is the cause of the context that ended it early, or nil.
func (r *Rules) Report(run reports.Run, totals *measure.Totals, stopped error) *reports.Report {
	all := r.evidence(run, totals, stopped)
	report := r.figures(run, totals, all, metric)
	checks := r.checks(totals, all)
	all.doubtIfMisread(checks)
	for _, check := range checks {
		report.Checks = append(report.Checks, check.Check)
	}

	interrupted := stopped != nil && !errors.Is(stopped, ErrEndedEarly)
	report.Verdict = Decide(report, interrupted)
	if interrupted {
		report.Findings = []string{fmt.Sprintf("The run was stopped after %s. The figures cover that time.", display.Duration(totals.Length))}
	}
	report.Findings = append(report.Findings, all.findings(checks)...)
	report.Diagnosis = diagnose.Explain(report, isWidespread(totals, all.Summary))
	r.addGroups(report, all, totals, metric) // last, because a diagnosis is of the server's own pace
	return report
}

// figures returns a report without checks. inTimeline sums up the samples of one interval.
func (r *Rules) figures(run reports.Run, totals *measure.Totals, all evidence, inTimeline summarizer) *reports.Report {
	run.DurationS = totals.Length.Seconds()
	report := &reports.Report{
		Format: reports.Format, Run: run,
		Bots: reports.Bots{
			Dropped: int(all.Count(measure.Drop)), Played: min(all.Played, mostPlaying(totals)), Leftover: len(all.queue.leftover),
		},
		Metrics: all.metrics(), Rates: all.rates(), LostShare: all.LostShare(), Counters: all.Counters, Notes: all.notes(),
		Generator: reports.Generator{Inputs: all.Inputs, LateInputs: all.LateInputs, LongestStallMs: display.Milliseconds(all.stall.Value)},
		Rooms:     listRooms(totals, all.Summary), Timeline: timeline(totals, inTimeline), Traffic: trafficReport(all.Traffic),
	}
	for i, cohort := range r.cohorts {
		report.Bots.Requested += cohort.Bots
		report.Bots.Joined += totals.Summaries[i].Joined
		report.Errors = append(report.Errors, causes(totals.Summaries[i].Causes)...)
	}
	for _, requirement := range r.user {
		if requirement.Op == require.Off {
			report.Off = append(report.Off, requirement.Name())
		}
	}
	return report
}

// mostPlaying returns the bots that played in the busiest step of the timeline.
func mostPlaying(totals *measure.Totals) (most int) {
	for _, step := range totals.Timeline {
		most = max(most, int(math.Round(step.Playing/min(totals.Step, totals.Length).Seconds())))
	}
	return most
}

func (r *Rules) evidence(run reports.Run, totals *measure.Totals, stopped error) evidence {
	all := evidence{Summary: totals.Sum(), target: measure.Target{TickRate: run.TickRate, StateRate: run.StateRate}, stall: totals.Stall}
	all.length = totals.Length
	all.cutShort = stopped != nil || all.Count(measure.GeneratorFault) > 0
	all.hasFailed = errors.Is(stopped, ErrEndedEarly) && all.Count(measure.GeneratorFault) == 0
	all.networkDoubt = r.networkDoubt(all)
	all.queue = newQueue(all.Summary, r.limits(all.target), all.target, totals.Length)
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
	rates := map[string]reports.Rate{measure.StateRate: {Mean: states, Worst: e.StatePaces.Slowest.PerSecond()}}
	if e.WithTick > 0 {
		worst := e.worstRoom(require.Requirement{Op: require.Near, Limit: e.target.TickRate})
		rates[measure.TickRate] = reports.Rate{Mean: ticks, Worst: worst.PerSecond()}
	}
	return rates
}

func causes(counted []measure.Cause) (all []reports.Cause) {
	for _, c := range counted {
		all = append(all, reports.Cause{Kind: string(c.Kind), Cause: c.Name, Count: c.Count, Detail: c.Detail, AtS: c.At.Seconds(), Room: c.Room})
	}
	return all
}

func timelineSteps(totals *measure.Totals) []measure.Stats {
	steps := totals.Timeline
	last := len(steps) - 1
	// A sliver at the end holds too few states for a rate, so it joins the step before.
	if last > 0 && totals.Length-time.Duration(last)*totals.Step < totals.Step/2 {
		var both measure.Stats
		both.Merge(&steps[last-1])
		both.Merge(&steps[last])
		steps = append(slices.Clone(steps[:last-1]), both)
	}
	return steps
}

func timeline(totals *measure.Totals, summarize summarizer) []reports.Interval {
	steps := timelineSteps(totals)
	intervals := make([]reports.Interval, len(steps))
	for i, stats := range steps {
		start, length := time.Duration(i)*totals.Step, totals.Step
		if i == len(steps)-1 {
			length = max(totals.Length-start, time.Millisecond)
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

package judge

import (
	"fmt"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/diagnose"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// Report judges a run that has ended.
func (r *Rules) Report(run reports.Run, totals *measure.Totals, interrupted bool) *reports.Report {
	all := evidence{Tally: totals.Sum(), target: measure.Target{TickRate: run.TickRate, StateRate: run.StateRate}}
	all.cutShort = all.Count(measure.GeneratorFault) > 0
	run.DurationS = totals.Length.Seconds()
	report := &reports.Report{
		Format: reports.Format, Run: run,
		Bots:    reports.Bots{Dropped: int(all.Count(measure.Drop))},
		Metrics: metrics(all.Timed), Rates: all.rates(), Counters: all.Counters,
		Generator: reports.Generator{Inputs: all.Inputs, LateInputs: all.LateInputs, LongestStallMs: display.Milliseconds(all.Stall.Value)},
		Rooms:     r.listRooms(totals, all.Tally), Timeline: timeline(totals),
	}
	for _, name := range measure.TimedNames {
		report.Metrics[name] = metric(all.Timed[name]) // a row even without samples
	}
	for i, cohort := range r.cohorts {
		report.Bots.Requested += cohort.Bots
		report.Bots.Joined += totals.Tallies[i].Joined
		report.Errors = append(report.Errors, causes(totals.Tallies[i].Causes)...)
		if cohort.Promise == "" {
			all.bots += cohort.Bots
		}
	}
	for _, requirement := range r.user {
		if requirement.op == off {
			report.Off = append(report.Off, requirement.name())
		}
	}

	checks := r.checks(totals, all)
	for _, check := range checks {
		check.Doubtful = check.Failed() && !check.certain
		report.Checks = append(report.Checks, check.Check)
	}
	report.Verdict, report.Findings = decide(checks, shortcomings(all.Tally), all.Stall)
	if interrupted {
		report.Verdict = reports.Interrupted
		report.Findings = slices.Insert(report.Findings, 0,
			fmt.Sprintf("The run was stopped after %s. The figures cover that time.", display.Duration(totals.Length)))
	}
	report.Diagnosis = diagnose.Explain(report)
	return report
}

func metrics(timed map[string]measure.Timed) map[string]reports.Metric {
	all := map[string]reports.Metric{}
	for name, samples := range timed {
		all[name] = metric(samples)
	}
	return all
}

func metric(samples measure.Timed) reports.Metric {
	percentile := func(p float64) float64 { return display.Milliseconds(samples.All.Percentile(p)) }
	return reports.Metric{
		Count: samples.All.Count, P50Ms: percentile(50), P90Ms: percentile(90), P99Ms: percentile(99),
		MaxMs: display.Milliseconds(samples.All.Max), MaxAtS: samples.Peak.At.Seconds(), MaxRoom: samples.Peak.Room,
		Histogram: samples.All.Encode(),
	}
}

func (e evidence) rates() map[string]reports.Rate {
	ticks, states := e.MeanRates()
	rates := map[string]reports.Rate{stateRate: {Mean: states, Worst: e.Slowest.PerSecond()}}
	if e.WithTick > 0 {
		_, worst := e.worstRoom(Requirement{op: near, limit: e.target.TickRate})
		rates[tickRate] = reports.Rate{Mean: ticks, Worst: worst.PerSecond()}
	}
	return rates
}

func causes(counted []measure.Cause) (all []reports.Cause) {
	for _, c := range counted {
		all = append(all, reports.Cause{Kind: string(c.Kind), Cause: c.Name, Count: c.Count, Detail: c.Detail, AtS: c.At.Seconds(), Room: c.Room})
	}
	return all
}

func timeline(totals *measure.Totals) []reports.Interval {
	steps := totals.Timeline
	// A sliver at the end holds too few states for a rate, so it joins the step before.
	if last := len(steps) - 1; last > 0 && totals.Length-time.Duration(last)*totals.Step < totals.Step/2 {
		var both measure.Tally
		both.Merge(&steps[last-1])
		both.Merge(&steps[last])
		steps = append(slices.Clone(steps[:last-1]), both)
	}
	intervals := make([]reports.Interval, len(steps))
	for i, tally := range steps {
		start, length := time.Duration(i)*totals.Step, totals.Step
		if i == len(steps)-1 {
			length = max(totals.Length-start, time.Millisecond)
		}
		intervals[i] = reports.Interval{StartS: start.Seconds(), LengthS: length.Seconds(), Bots: tally.InRooms / length.Seconds(), Metrics: metrics(tally.Timed)}
		intervals[i].TickRate, intervals[i].StateRate = tally.MeanRates()
	}
	return intervals
}

package judge

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/suggest"
	"github.com/arena/arena/reports"
)

// Group is one of a scenario's groups of honest bots.
type Group struct {
	Index    int // in the scenario
	Name     string
	Network  string // that is simulated; empty for none
	InFrames bool   // its clients read the network once a frame, so they too feel other times than the server's own
}

func (r *Rules) groups() (groups []Group) {
	for _, cohort := range r.cohorts {
		groups = append(groups, cohort.Groups...)
	}
	slices.SortFunc(groups, func(a, b Group) int { return a.Index - b.Index })
	return groups
}

func (r *Rules) simulatesNetworks() bool {
	return slices.ContainsFunc(r.groups(), func(g Group) bool { return g.Network != "" })
}

func (r *Rules) feltDiffers() bool {
	return slices.ContainsFunc(r.groups(), func(g Group) bool { return g.Network != "" || g.InFrames })
}

// byGroup reports whether the run needs to know what each group felt.
func (r *Rules) byGroup() bool {
	return r.feltDiffers() || slices.ContainsFunc(r.user, func(u require.Requirement) bool { return u.Group != "" })
}

func (r *Rules) checkGroupName(requirement require.Requirement) error {
	var names []string
	for _, group := range r.groups() {
		names = append(names, group.Name)
	}
	if requirement.Group == "" || slices.Contains(names, requirement.Group) {
		return nil
	}
	return fmt.Errorf("cannot require %s in %.64q, as no group of players has that name: %s",
		requirement.Name(), requirement.Group, suggest.Among(requirement.Group, names))
}

// isFelt reports whether a limit of the user's is on what players felt, and not on the server's pace.
func (r *Rules) isFelt(u require.Requirement) bool {
	return u.Group != "" || r.simulatesNetworks() && u.IsTimed() && slices.Contains(measure.FeltNames[:], u.Measure)
}

// includesNetwork reports whether a limit of the user's is on a figure that is only known as it was felt.
func (r *Rules) includesNetwork(u require.Requirement) bool {
	feltTime := u.IsTimed() && (u.Measure == measure.Join || strings.HasPrefix(u.Measure, measure.CustomPrefix))
	leastTraffic := u.IsTraffic() && !u.Op.IsCeiling() // what a link loses is missing from it
	return r.simulatesNetworks() && (feltTime || leastTraffic)
}

// feltChecks judges a limit for each group that it covers. It adds the server's own pace if that missed the limit too.
func (r *Rules) feltChecks(u require.Requirement, all evidence) (checks []result) {
	if own := all.check(u, ""); u.Group == "" && u.Op.IsCeiling() && own.Failed() && own.Value != measure.NoSamples {
		checks = append(checks, own)
	}
	noneHave := all.AllGroups().Timed[u.Measure].All.Count == 0
	for _, group := range r.groups() {
		hasSamples := all.Groups[group.Index].Timed[u.Measure].All.Count > 0
		if u.Group == group.Name || u.Group == "" && (hasSamples || noneHave) {
			check := reports.Check{Name: u.Name(), Group: group.Name, Limit: u.LimitText(), Felt: true}
			check.LimitMs = display.Milliseconds(time.Duration(u.Limit))
			felt := all.felt(u, group).result(check)
			felt.final = felt.Failed() && !felt.Doubtful && felt.Value != measure.NoSamples && u.Stat == require.Max && u.Op.IsCeiling()
			checks = append(checks, felt)
		}
	}
	return checks
}

func (e evidence) felt(r require.Requirement, group Group) outcome {
	samples := e.Groups[group.Index].Timed[r.Measure]
	if samples.All.Count == 0 {
		return e.noSamples(r)
	}
	value := r.Statistic(samples.All)
	o := outcome{value: display.Duration(value), ok: r.Holds(float64(value)), certain: !r.Holds(float64(r.Statistic(samples.Known)))}
	network := ""
	if group.Network != "" {
		network = ", their simulated network included"
	}
	o.finding = fmt.Sprintf("The players of group %q felt %s of %s%s, and it must be %s.",
		group.Name, r.Name(), o.value, network, r.LimitText())
	return o
}

// addGroups puts what players felt in the report's metrics, and moves the server's own pace beside them.
func (r *Rules) addGroups(report *reports.Report, all evidence, inTimeline summarizer) {
	if !r.byGroup() {
		return
	}
	for _, group := range r.groups() {
		stats := all.Groups[group.Index]
		felt := reports.Group{Name: group.Name, Network: group.Network, Metrics: metrics(stats.Timed, metric)}
		felt.LostShare = float64(stats.Lost) / float64(max(1, stats.States+stats.Lost))
		report.Groups = append(report.Groups, felt)
	}
	if !r.feltDiffers() {
		return
	}
	report.Pace = swapInFelt(report.Metrics, all.AllGroups(), metric)
	for i, step := range all.run.Timeline {
		report.Timeline[i].Pace = swapInFelt(report.Timeline[i].Metrics, step.AllGroups(), inTimeline)
	}
}

func swapInFelt(metrics map[string]reports.Metric, felt measure.GroupStats, summarize summarizer) (pace map[string]reports.Metric) {
	pace = map[string]reports.Metric{}
	for _, name := range measure.FeltNames {
		own, known := metrics[name]
		if known {
			pace[name] = own
		}
		if known || felt.Timed[name].All.Count > 0 {
			metrics[name] = summarize(felt.Timed[name])
		}
	}
	return pace
}

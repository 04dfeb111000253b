package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/page"
)

// Group is what the players of one group felt.
type Group struct {
	Name      string            `json:"name"`
	Network   string            `json:"network,omitempty"` // that arena simulated
	Metrics   map[string]Metric `json:"metrics"`           // arrival and input_ack
	LostShare float64           `json:"lost_share"`        // of the states, to that network; from 0 to 1
}

// networkTables keep two questions apart: what players felt, and whether the server kept its pace.
func (r *Report) networkTables() []page.Section {
	felt := page.NewTable("lrrrrrrl", "felt by", "gap p99", "gap max", "ack p50", "ack p99", "ack max", "states lost", "network")
	for _, g := range r.Groups {
		gaps, acks := g.Metrics[measure.Arrival], g.Metrics[measure.InputAck]
		felt.Add(page.Plain, g.Name, gaps.cell(gaps.P99Ms), gaps.cell(gaps.MaxMs),
			acks.cell(acks.P50Ms), acks.cell(acks.P99Ms), acks.cell(acks.MaxMs),
			display.Number(100*g.LostShare)+"%", cmp.Or(g.Network, none))
	}
	pace := page.NewTable("lrrrrr", "server's own pace", "count", "p50", "p90", "p99", "max")
	for _, name := range measure.FeltNames {
		if m, known := r.Pace[name]; known {
			pace.Add(page.Plain, name, whole(m.Count), m.cell(m.P50Ms), m.cell(m.P90Ms), m.cell(m.P99Ms), m.cell(m.MaxMs))
		}
	}
	return []page.Section{
		{Title: "What each group felt", Table: felt},
		{Title: "The server's own pace, without the simulated networks", Table: pace},
	}
}

func (r *Report) measuresTitle() string {
	if r.Pace != nil {
		return "Measures, as players felt them"
	}
	return "Measures"
}

func (m Metric) cell(ms float64) string {
	if m.Count == 0 {
		return none
	}
	return display.Ms(ms)
}

// missedOnlyAsFelt reports whether every check that failed for certain includes a simulated network.
func (r *Report) missedOnlyAsFelt() bool {
	return r.Pace != nil && !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.blamesServer() && !c.Felt })
}

func (r *Report) feltAnswer(missed []string) string {
	count := display.Plural(len(missed), "check")
	answer := fmt.Sprintf("What players felt, a simulated network included, missed %s: %s.", count, list(missed))
	judged := slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Name == measure.StateRate })
	if judged && !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Failed() && !c.Felt }) {
		return "The server kept its pace. " + answer
	}
	return answer
}

// isOnPace reports whether a check is on a figure in Pace, which differs from the one of that name in Metrics.
func (r *Report) isOnPace(c Check) bool {
	name, _ := r.measureOf(c)
	_, differs := r.Pace[name]
	return differs && !c.Felt
}

// atServersPace returns the report as it would be without its simulated networks.
func (r *Report) atServersPace() *Report {
	if r.Pace == nil {
		return r
	}
	overlaid := func(felt, pace map[string]Metric) map[string]Metric {
		all := map[string]Metric{}
		maps.Copy(all, felt)
		for name := range r.Pace {
			all[name] = pace[name]
		}
		return all
	}
	own := *r
	own.Pace, own.Metrics = nil, overlaid(r.Metrics, r.Pace)
	own.Checks = slices.DeleteFunc(slices.Clone(r.Checks), func(c Check) bool { return c.Felt })
	own.Timeline = each(r.Timeline, func(i Interval) Interval {
		i.Metrics = overlaid(i.Metrics, i.Pace)
		return i
	})
	return &own
}

// measureCharts returns the chart of a timed measure or, where a simulated network changes it, one with that and one without.
func measureCharts(name string, views []view) []chart {
	last := views[len(views)-1]
	felt := chart{Chart: measureChart(name, views), checks: last.checksOn(name)}
	if _, differs := last.Pace[name]; !differs {
		return []chart{felt}
	}
	views = each(views, func(v view) view {
		v.Report = v.atServersPace()
		return v
	})
	own := chart{Chart: measureChart(name, views), checks: views[len(views)-1].checksOn(name)}
	own.Title += ", at the server's own pace"
	felt.Title += ", as felt"
	felt.checks = slices.DeleteFunc(felt.checks, last.isOnPace)
	return []chart{own, felt}
}

// compareGroups shows what each group felt. That moves with every packet that happens to be lost, so only its checks judge it.
func (c *Comparison) compareGroups() {
	for _, after := range c.after.Groups {
		i := slices.IndexFunc(c.before.Groups, func(g Group) bool { return g.Name == after.Name })
		for _, name := range measure.FeltNames {
			if i >= 0 && after.Metrics[name].Count > 0 {
				row := Check{Name: name + ".p99", Group: after.Name, Felt: true}.title()
				c.show(row, c.before.Groups[i].Metrics[name].P99Ms, after.Metrics[name].P99Ms, display.Ms)
			}
		}
	}
}

// networks names those that a run simulated.
func (r *Report) networks() string {
	names := each(r.Groups, func(g Group) string { return cmp.Or(g.Network, "none") })
	slices.Sort(names)
	return cmp.Or(list(slices.Compact(names)), "none")
}

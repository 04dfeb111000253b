package reports

import (
	"cmp"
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

// simulatesNetwork tells the two causes of a Pace apart. The other is clients of the team's own, which read the network once a frame.
func (r *Report) simulatesNetwork() bool {
	return slices.ContainsFunc(r.Groups, func(g Group) bool { return g.Network != "" })
}

// networkTables keep two questions apart: what players felt, and whether the server kept its pace.
func (r *Report) networkTables() []page.Section {
	if r.Pace != nil && !r.simulatesNetwork() && len(r.Groups) == 1 {
		return nil // the measures have what the one group felt, and the checks what was judged
	}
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
		{Title: "The server's own pace, without " + r.leftOutOfPace(), Table: pace},
	}
}

func (r *Report) measuresTitle() string {
	if r.Pace != nil {
		return "Measures, as players felt them"
	}
	return "Measures"
}

// paceNote explains why a check can hold although the players felt worse.
func (r *Report) paceNote() string {
	if !slices.ContainsFunc(r.Checks, r.isOnPace) {
		return ""
	}
	if !r.simulatesNetwork() {
		return "A client sees a state up to a frame late, so checks on arrival and input_ack subtract that frame."
	}
	return `Checks on arrival and input_ack leave the simulated network out, unless they say "felt by".`
}

func (r *Report) leftOutOfPace() string {
	if r.simulatesNetwork() {
		return "the simulated networks"
	}
	return "the clients' frames"
}

func (m Metric) cell(ms float64) string {
	if m.Count == 0 {
		return none
	}
	return display.Ms(ms)
}

// includesNetwork reports whether a check is on a figure that has a simulated network in it.
func (r *Report) includesNetwork(c Check) bool {
	hasNone := slices.ContainsFunc(r.Groups, func(g Group) bool { return g.Name == c.Group && g.Network == "" })
	return c.Felt && r.Pace != nil && !hasNone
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

// hasOwnPace reports whether a run has a measure both with a simulated network and without.
func hasOwnPace(name string, views []view) bool {
	return slices.ContainsFunc(views, func(v view) bool { return v.isOnPace(Check{Name: name}) })
}

// measureCharts returns the chart of a timed measure or, where a simulated network changes it, one with that and one without.
func measureCharts(name string, views []view) []chart {
	isOn := views[len(views)-1].isOn(name)
	if !hasOwnPace(name, views) {
		return []chart{{Chart: measureChart(name, views), shows: isOn}}
	}
	felt := chart{Chart: measureChart(name, views), shows: func(c Check) bool { return isOn(c) && c.Felt }}
	views = each(views, func(v view) view {
		v.Report = v.atServersPace()
		return v
	})
	own := chart{Chart: measureChart(name, views), shows: func(c Check) bool { return isOn(c) && !c.Felt }}
	own.Title += ", at the server's own pace"
	felt.Title += ", as felt"
	return []chart{own, felt}
}

// compareGroups shows what each group felt. That moves with every packet that happens to be lost, so only its checks judge it.
func (c *Comparison) compareGroups() {
	for _, group := range c.after.Groups {
		before := c.before.feltBy(group.Name)
		for _, name := range measure.FeltNames {
			if before[name].Count > 0 && group.Metrics[name].Count > 0 {
				row := c.show(name+".p99", before[name].P99Ms, group.Metrics[name].P99Ms, display.Ms)
				row.of.Group, row.of.Felt = group.Name, true
			}
		}
	}
}

// feltBy returns what a group felt. A run that does not tell its groups apart had no simulated network, so all felt the same.
func (r *Report) feltBy(group string) map[string]Metric {
	if len(r.Groups) == 0 {
		return r.Metrics
	}
	if i := slices.IndexFunc(r.Groups, func(g Group) bool { return g.Name == group }); i >= 0 {
		return r.Groups[i].Metrics
	}
	return nil
}

// networks names those that a run simulated.
func (r *Report) networks() string {
	names := each(r.Groups, func(g Group) string { return cmp.Or(g.Network, "none") })
	slices.Sort(names)
	return cmp.Or(list(slices.Compact(names)), "none")
}

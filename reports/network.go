package reports

import (
	"cmp"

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
			acks.cell(acks.P50Ms), acks.cell(acks.P99Ms), acks.cell(acks.MaxMs), display.Number(100*g.LostShare)+"%", cmp.Or(g.Network, none))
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

func (m Metric) cell(ms float64) string {
	if m.Count == 0 {
		return none
	}
	return display.Ms(ms)
}

// isOnPace reports whether a check is on a figure in Pace, which differs from the one of that name in Metrics.
func (r *Report) isOnPace(c Check) bool {
	name, _ := r.measureOf(c)
	_, differs := r.Pace[name]
	return differs && !c.Felt
}

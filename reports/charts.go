package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/page"
)

// view is a report on a chart, alone or as one of a comparison's two. Where
// there are two, the limits and marks are those of the last.
type view struct {
	*Report
	prefix string // of its labels
	before bool
}

func (v view) series(label string, colour int) page.Series {
	return page.Series{Label: v.prefix + label, Colour: colour, Before: v.before}
}

// chartedMeasures get a chart over time, and one over the steps of a search.
var chartedMeasures = []struct{ name, title string }{
	{"arrival", "Arrival: time between states"},
	{"tick", "Tick: the server's work"},
	{"input_ack", "Input to ack"},
	{"generator_lag", "Generator lag"},
}

func timeCharts(views ...view) []page.Section {
	last := views[len(views)-1]
	bots := page.Chart{Title: "Bots", X: page.Seconds, Y: page.Count}
	rate := page.Chart{Title: "Tick rate", X: page.Seconds, Y: page.Count, Limits: []page.Limit{
		{Label: "target " + display.Number(last.Run.TickRate), Y: page.Value(last.Run.TickRate)},
	}}
	for _, v := range views {
		bots.Series = append(bots.Series, v.overTime("in a room", 0, func(i Interval) (float64, bool) { return i.Bots, true }))
		rate.Series = append(rate.Series,
			v.overTime("states/s", 1, func(i Interval) (float64, bool) { return i.StateRate, i.Bots > 0 }),
			v.overTime("ticks/s", 0, func(i Interval) (float64, bool) { return i.TickRate, i.Bots > 0 && v.Rates["tick_rate"].Mean > 0 }))
	}
	charts := []page.Chart{bots, rate}
	for _, m := range chartedMeasures {
		charts = append(charts, measureChart(m.name, m.title, views))
	}
	if last.Watch != nil {
		for _, trend := range last.Watch.Trends {
			charts = append(charts, trendChart(trend, views))
		}
	}
	return []page.Section{{Title: "Over time", Note: "Drag to zoom; double-click to go back.", Charts: withData(charts)}}
}

func (v view) overTime(label string, colour int, value func(Interval) (y float64, known bool)) page.Series {
	s := v.series(label, colour)
	for _, interval := range v.Timeline {
		y, known := value(interval)
		if !known {
			y = math.NaN()
		}
		s.Add(interval.StartS+interval.LengthS/2, y)
	}
	return s
}

func measureChart(name, title string, views []view) page.Chart {
	last := views[len(views)-1]
	chart := page.Chart{Title: title, X: page.Seconds, Y: page.Milliseconds, Limits: last.limits(name + ".")}
	for _, v := range views {
		add := func(label string, colour int, pick func(Metric) float64) {
			chart.Series = append(chart.Series, v.overTime(label, colour, func(i Interval) (float64, bool) {
				return pick(i.Metrics[name]), i.Metrics[name].Count > 0
			}))
		}
		if len(views) == 1 {
			add("max", 2, func(m Metric) float64 { return m.MaxMs })
		}
		add("p99", 1, func(m Metric) float64 { return m.P99Ms })
		add("p50", 0, func(m Metric) float64 { return m.P50Ms })
	}
	if len(views) == 1 {
		chart.Marks = last.worstMoments(name)
	}
	return chart
}

// limits returns those of the checks whose name starts with prefix.
func (r *Report) limits(prefix string) (limits []page.Limit) {
	for _, c := range r.Checks {
		if strings.HasPrefix(c.Name, prefix) && c.LimitMs > 0 {
			statistic := c.title()[strings.LastIndex(c.Name, ".")+1:]
			limits = append(limits, page.Limit{Label: statistic + " limit " + display.Ms(c.LimitMs), Y: page.Value(c.LimitMs)})
		}
	}
	return limits
}

// worstMoments marks a measure's longest sample, and the next few that passed its limit on max.
func (r *Report) worstMoments(name string) (marks []page.Mark) {
	const most = 3
	limit := math.Inf(1)
	for _, l := range r.limits(name + ".max") {
		limit = min(limit, float64(l.Y))
	}
	worstFirst := slices.SortedStableFunc(slices.Values(r.Timeline), func(a, b Interval) int {
		return cmp.Compare(b.Metrics[name].MaxMs, a.Metrics[name].MaxMs)
	})
	for i, interval := range worstFirst[:min(most, len(worstFirst))] {
		m := interval.Metrics[name]
		mark := page.Mark{
			Label: fmt.Sprintf("%s, from %s", display.Ms(m.MaxMs), display.MomentS(m.MaxAtS)),
			X:     page.Value(interval.StartS + interval.LengthS/2), Y: page.Value(m.MaxMs),
		}
		if m.MaxMs > limit {
			mark.Tone = r.Verdict.missTone()
		} else if i > 0 || m.Count == 0 {
			break
		}
		marks = append(marks, mark)
	}
	return marks
}

func (v Verdict) missTone() page.Tone {
	if v.conclusive() {
		return page.Bad
	}
	return page.Unsure
}

func trendChart(of Trend, views []view) page.Chart {
	chart := page.Chart{Title: "Server " + of.Name, X: page.Seconds, Y: page.Count}
	if of.Bytes {
		chart.Y = page.Bytes
	}
	for _, v := range views {
		if v.Watch == nil {
			continue
		}
		for _, trend := range v.Watch.Trends {
			if trend.Name != of.Name {
				continue
			}
			s := v.series(trend.Source, 0)
			for _, p := range trend.Points {
				s.Add(p.AtS, p.Value)
			}
			chart.Series = append(chart.Series, s)
		}
	}
	return chart
}

func percentileCharts(views ...view) []page.Section {
	last := views[len(views)-1]
	var charts []page.Chart
	for _, name := range last.metricNames() {
		chart := page.Chart{Title: name, X: page.Nines, Y: page.Milliseconds, Limits: last.limits(name + ".")}
		for _, v := range views {
			s := v.series("time", 0)
			for nines, ms := range v.Metrics[name].curve() {
				s.Add(nines, ms)
			}
			chart.Series = append(chart.Series, s)
		}
		charts = append(charts, chart)
	}
	return []page.Section{{Title: "Percentiles", Charts: withData(charts)}}
}

// withData drops the lines that have no point, and the charts that then have no line.
func withData(charts []page.Chart) []page.Chart {
	for i := range charts {
		charts[i].Series = slices.DeleteFunc(charts[i].Series, func(s page.Series) bool {
			return !slices.ContainsFunc(s.Y, func(y page.Value) bool { return !math.IsNaN(float64(y)) })
		})
	}
	return slices.DeleteFunc(charts, func(c page.Chart) bool { return len(c.Series) == 0 })
}

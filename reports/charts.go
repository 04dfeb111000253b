package reports

import (
	"cmp"
	"maps"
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
	return page.Series{Label: v.prefix + label, Colour: colour, Dashed: v.before}
}

// measureTitles names the built-in measures that always have a chart.
var measureTitles = map[string]string{
	"arrival":       "Arrival: time between states",
	"tick":          "Tick: the server's work",
	"input_ack":     "Input to ack",
	"generator_lag": "Generator lag",
}

// chartedMeasures returns the timed measures that are worth a chart: those that were judged, and the usual ones that are not off.
func (r *Report) chartedMeasures() []string {
	return slices.DeleteFunc(r.metricNames(), func(name string) bool {
		return len(r.checksOn(name)) == 0 && (measureTitles[name] == "" || r.isOff(name))
	})
}

// chart is a chart over time.
type chart struct {
	page.Chart
	shows  func(Check) bool // whether it shows the figure that a check is on
	isLoad bool             // it shows how busy the server was
}

func timeCharts(views ...view) []chart {
	last := views[len(views)-1]
	bots := page.Chart{Title: "Bots", X: page.Seconds, Y: page.Count, Marks: last.exitMarks()}
	for _, v := range views {
		bots.Series = append(bots.Series, v.overTime("in a room", 0, func(i Interval) (float64, bool) { return i.Bots, true }))
	}
	charts := []chart{{Chart: bots, shows: last.isOn("joined", "played", "dropped", "server")}, rateChart(views)}
	for _, name := range last.chartedMeasures() {
		charts = append(charts, measureCharts(name, views)...)
	}
	for _, name := range slices.Sorted(maps.Keys(last.Counters)) {
		if len(last.checksOn(name)) > 0 && last.Counters[name] > 0 {
			charts = append(charts, chart{Chart: counterChart(name, views), shows: last.isOn(name)})
		}
	}
	charts = append(charts, trafficCharts(views)...)
	if len(views) == 1 {
		for i := range charts {
			charts[i].Bands = last.bands(charts[i])
		}
	}
	return slices.Concat(charts, serverCharts(views))
}

// chartsOf takes out the charts of some checks, the most telling list first, and puts the server's load beside them.
func chartsOf(charts []chart, lists ...[]Check) (taken []page.Chart, others []chart) {
	others = slices.Clone(charts)
	take := func(match func(chart) bool) {
		for _, c := range others {
			if match(c) {
				taken = append(taken, c.Chart)
			}
		}
		others = slices.DeleteFunc(others, match)
	}
	for _, checks := range lists {
		take(func(c chart) bool { return slices.ContainsFunc(checks, c.shows) })
	}
	if len(taken) > 0 {
		take(func(c chart) bool { return c.isLoad })
	}
	return withData(taken), others
}

// failedFirst takes out the charts of the checks that failed: those that are certain, and then the doubtful ones.
func (r *Report) failedFirst() (failed []page.Chart, others []chart) {
	return chartsOf(timeCharts(view{Report: r}), r.checksThatAre(missed, missedAsFelt), r.checksThatAre(doubtful))
}

func overTime(charts []chart) page.Section {
	plain := each(charts, func(c chart) page.Chart { return c.Chart })
	return page.Section{Title: "Over time", Note: "Drag to zoom; double-click to go back.", Charts: withData(plain)}
}

func each[T, U any](all []T, convert func(T) U) []U {
	converted := make([]U, len(all))
	for i, one := range all {
		converted[i] = convert(one)
	}
	return converted
}

func rateChart(views []view) chart {
	last := views[len(views)-1]
	c := chart{Chart: page.Chart{Title: "State rate", X: page.Seconds, Y: page.Count}, shows: last.isOn("tick_rate", "state_rate")}
	for _, v := range views {
		if !v.isOff("state_rate") {
			c.Series = append(c.Series, v.overTime("states/s", 1, func(i Interval) (float64, bool) { return i.StateRate, i.Bots > 0 }))
		}
		if !v.isOff("tick_rate") && v.Rates["tick_rate"].Mean > 0 {
			c.Title = "Tick rate"
			c.Series = append(c.Series, v.overTime("ticks/s", 0, func(i Interval) (float64, bool) { return i.TickRate, i.Bots > 0 }))
		}
	}
	var targets levels
	for _, check := range last.checksThat(c.shows) {
		limit, known := quantityOf(check.Limit)
		label := "limit " + check.Limit
		if strings.Contains(check.Limit, "±") {
			label = "target " + display.Number(limit.value)
		}
		if known && !check.NotReported {
			targets.add(label, limit.value, check.Group)
		}
	}
	c.Limits = targets.limits()
	return c
}

// counterChart shows a count as it adds up.
func counterChart(name string, views []view) page.Chart {
	c := page.Chart{Title: name, X: page.Seconds, Y: page.Count}
	for _, v := range views {
		var total int64
		s := v.overTime("so far", 0, func(i Interval) (float64, bool) {
			total += i.Counters[name]
			return float64(total), true
		})
		if total == v.Counters[name] { // an older report has no counts in its timeline
			c.Series = append(c.Series, s)
		}
	}
	return c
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

func measureChart(name string, views []view) page.Chart {
	last := views[len(views)-1]
	chart := page.Chart{Title: cmp.Or(measureTitles[name], name), X: page.Seconds, Y: page.Milliseconds, Limits: last.limits(name, "")}
	failsOnMax := slices.ContainsFunc(last.Checks, func(c Check) bool { return c.Name == name+".max" && c.Failed() })
	for _, v := range views {
		add := func(label string, colour int, pick func(Metric) float64) {
			chart.Series = append(chart.Series, v.overTime(label, colour, func(i Interval) (float64, bool) {
				return pick(i.Metrics[name]), i.Metrics[name].Count > 0
			}))
		}
		if len(views) == 1 || failsOnMax { // two runs have enough lines without it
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

func percentileCharts(views ...view) []page.Section {
	last := views[len(views)-1]
	var charts []page.Chart
	for _, name := range last.metricNames() {
		chart := page.Chart{Title: name, X: page.Nines, Y: page.Milliseconds, Limits: last.limits(name, "")}
		if hasOwnPace(name, views) {
			chart.Title += ", as felt"
		}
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

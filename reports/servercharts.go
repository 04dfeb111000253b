package reports

import (
	"math"
	"slices"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/page"
)

// serverCharts shows what was watched in the server itself.
func serverCharts(views []view) []chart {
	last := views[len(views)-1]
	if last.Watch == nil {
		return nil
	}
	cpu := page.Chart{Title: "Server CPU", X: page.Seconds, Y: page.Percent}
	gc := page.Chart{Title: "Server garbage collection", X: page.Seconds, Y: page.Percent}
	for _, v := range views {
		if v.Watch != nil {
			cpu.Series = append(cpu.Series, v.scraped("of a core", v.Watch.CPU, 100))
			gc.Series = append(gc.Series, v.scraped("of the time paused", v.Watch.GC, 100))
		}
	}
	cpu.Marks = last.exitMarks()
	for _, check := range last.checksOn(measure.ServerCPU) {
		limit, _ := quantityOf(check.Limit)
		cpu.Limits = append(cpu.Limits, page.Limit{Label: "limit of the mean " + wordCPU(limit.value), Y: page.Value(limit.value)})
	}
	charts := []chart{{Chart: cpu, shows: last.isOn(measure.ServerCPU), isLoad: true}, {Chart: gc, shows: last.isOn(), isLoad: true}}
	for _, trend := range last.Watch.Trends {
		charts = append(charts, chart{Chart: trendChart(trend, views), shows: last.isOn("leak." + trend.Name)})
	}
	return charts
}

// exitMarks points out, on the time axis, when the server exited.
func (r *Report) exitMarks() []page.Mark {
	if r.ServerExit == nil {
		return nil
	}
	return []page.Mark{{Label: "the server exited at " + display.MomentS(r.ServerExit.AtS), X: page.Value(r.ServerExit.AtS), Tone: page.Bad}}
}

// scraped draws points as a line that breaks where scrapes failed.
func (v view) scraped(label string, points []Point, scale float64) page.Series {
	const outage = 2.5 // times the usual spacing: a point may lie anywhere in its step
	spacings := []float64{math.Inf(1)}
	for i := 1; i < len(points); i++ {
		spacings = append(spacings, points[i].AtS-points[i-1].AtS)
	}
	slices.Sort(spacings)
	usual := spacings[(len(spacings)-1)/2]
	s := v.series(label, 0)
	for i, p := range points {
		if i > 0 && v.Watch.FailedScrapes > 0 && p.AtS-points[i-1].AtS > outage*usual {
			s.Add((p.AtS+points[i-1].AtS)/2, math.NaN())
		}
		s.Add(p.AtS, scale*p.Value)
	}
	return s
}

func trendChart(of Trend, views []view) page.Chart {
	c := page.Chart{Title: "Server " + of.Name, X: page.Seconds, Y: page.Count}
	if of.Bytes {
		c.Y = page.Bytes
	}
	for _, v := range views {
		if trend, watched := v.trend(of.Name); watched {
			c.Series = append(c.Series, v.scraped(trend.Source, trend.Points, 1))
		}
	}
	last := views[len(views)-1]
	c.Close = last.failedOn("leak." + of.Name)
	if c.Close && len(views) == 1 {
		c.Bands = []page.Band{{Label: "judged", From: page.Value(last.Watch.FromS), To: page.Value(last.Watch.ToS)}}
		growth := page.Series{Label: signed(of.PerHour, of.word) + " an hour", Colour: 2, Dashed: true}
		for _, p := range of.line(last.Watch) {
			growth.Add(p.AtS, p.Value)
		}
		c.Series = append(c.Series, growth)
	}
	return c
}

// line returns the ends of the growth that was judged. An older report has only its slope.
func (t Trend) line(w *Watch) []Point {
	first := slices.IndexFunc(t.Points, func(p Point) bool { return p.AtS >= w.FromS })
	if len(t.Growth) > 0 || first < 0 || t.PerHour == 0 {
		return t.Growth
	}
	from := t.Points[first]
	return []Point{from, {AtS: w.ToS, Value: from.Value + t.PerHour*(w.ToS-from.AtS)/3600}}
}

func (t Trend) word(value float64) string {
	if t.Bytes {
		return display.Bytes(value)
	}
	return display.Number(value)
}

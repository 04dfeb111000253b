package reports

import (
	"fmt"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/page"
)

// trafficFigure is one of the four figures of a Traffic.
type trafficFigure struct {
	name, direction string
	unit            page.Unit
	of              func(*Traffic) float64
}

var trafficFigures = []trafficFigure{
	{measure.DownBytes, "down", page.Bytes, func(t *Traffic) float64 { return t.DownBytesPerS }},
	{measure.UpBytes, "up", page.Bytes, func(t *Traffic) float64 { return t.UpBytesPerS }},
	{measure.DownMessages, "down", page.Count, func(t *Traffic) float64 { return t.DownMessagesPerS }},
	{measure.UpMessages, "up", page.Count, func(t *Traffic) float64 { return t.UpMessagesPerS }},
}

func (f trafficFigure) word(value float64) string {
	if f.unit == page.Bytes {
		return display.Bytes(value)
	}
	return display.Number(value)
}

func (r *Report) trafficSection() page.Section {
	s := page.Section{Title: "Traffic", Table: page.NewTable("lrr", "one player", "bytes/s", "messages/s")}
	if t := r.Traffic; t != nil {
		s.Table.Add(page.Plain, "down, from the server", display.Bytes(t.DownBytesPerS), display.Number(t.DownMessagesPerS))
		s.Table.Add(page.Plain, "up, to the server", display.Bytes(t.UpBytesPerS), display.Number(t.UpMessagesPerS))
		gigabytes := t.DownBytesPerS * 1000 * 3600 / 1e9
		s.Text = fmt.Sprintf("To 1,000 players, the server would send %s GB an hour, plus IP, TCP and UDP headers.",
			display.Number(gigabytes))
	}
	return s
}

func trafficCharts(views []view) []chart {
	return []chart{
		trafficChart("Traffic: one player's bytes a second", trafficFigures[:2], views),
		trafficChart("Traffic: one player's messages a second", trafficFigures[2:], views),
	}
}

func trafficChart(title string, figures []trafficFigure, views []view) chart {
	last := views[len(views)-1]
	c := chart{Chart: page.Chart{Title: title, X: page.Seconds, Y: figures[0].unit}, shows: last.isOn(figures[0].name, figures[1].name)}
	for colour, f := range figures {
		for _, v := range views {
			c.Series = append(c.Series, v.overTime(f.direction, colour, func(i Interval) (float64, bool) {
				if i.Traffic == nil {
					return 0, false
				}
				return f.of(i.Traffic), true
			}))
		}
		for _, check := range last.checksOn(f.name) {
			limit, _ := quantityOf(check.Limit)
			c.Limits = append(c.Limits, page.Limit{Label: f.direction + " limit " + f.word(limit.value), Y: page.Value(limit.value)})
		}
	}
	return c
}

// compareTraffic judges the bytes that the server sends, which cost money. Under another load they differ anyway, as rooms fill.
func (c *Comparison) compareTraffic() {
	const leastBytesPerS = 100
	before, after := c.before.Traffic, c.after.Traffic
	for _, f := range trafficFigures {
		switch {
		case after == nil:
		case before == nil:
			c.add(f.name, "not measured", f.word(f.of(after)))
		case f.name == measure.DownBytes && len(c.loadCaveats()) == 0 && c.before.networks() == c.after.networks() && !c.after.isOff(f.name):
			c.judge(f.name, f.of(before), f.of(after), max(leastBytesPerS, f.of(before)*c.thresholds.Percent/100), f.word)
		default:
			c.show(f.name, f.of(before), f.of(after), f.word)
		}
	}
}

package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/page"
)

// figure picks one figure of a step.
type figure func(Step) (y float64, known bool)

func p99Of(measure string) figure {
	return func(s Step) (float64, bool) {
		ms, measured := s.P99Ms[measure]
		return ms, measured
	}
}

func coresOf(s Step) (float64, bool) { return 100 * s.Cores, s.Cores > 0 }
func bytesOf(s Step) (float64, bool) { return s.Bytes, s.Bytes > 0 }

// playedOf is known only if, in some step, not all the bots played. Otherwise it would repeat their number.
func (c *Capacity) playedOf(s Step) (float64, bool) {
	return float64(s.Played), slices.ContainsFunc(c.Steps, func(s Step) bool { return s.Played > 0 && s.Played != s.Bots })
}

// search shows the steps of a search, if the report is of one.
func (r *Report) search() []page.Section {
	if r.Capacity == nil {
		return nil
	}
	var charts []page.Chart
	broken := r.Capacity.brokenChecks()
	for _, check := range broken {
		charts = append(charts, r.checkOverSteps(check))
	}
	for _, name := range r.chartedMeasures() {
		if !slices.ContainsFunc(broken, func(c Check) bool { return c.Name == name+".p99" }) {
			c := r.overSteps(cmp.Or(measureTitles[name], name), "p99", page.Milliseconds, p99Of(name))
			c.Limits = r.limits(name, "p99")
			charts = append(charts, c)
		}
	}
	charts = append(charts, r.overSteps("Server CPU", "of a core", page.Percent, coresOf))
	charts = append(charts, r.overSteps("Server memory", "resident", page.Bytes, bytesOf))
	return []page.Section{{
		Title: "Steps of the search",
		Table: r.stepTable(),
		Note: fmt.Sprintf("A dot is one step, in the colour of its verdict. The sections below show the step with %s.",
			display.Plural(r.Bots.Requested, "bot")),
		Charts: withData(charts),
	}}
}

// brokenChecks returns the first few checks that the server missed as the bots grew.
func (c *Capacity) brokenChecks() (broken []Check) {
	const most = 4
	for _, step := range c.byBots() {
		for _, check := range step.Checks {
			_, isFigure := quantityOf(check.Value)
			isNew := !slices.ContainsFunc(broken, func(b Check) bool { return b.title() == check.title() })
			if check.blamesServer() && isFigure && isNew && len(broken) < most {
				broken = append(broken, check)
			}
		}
	}
	return broken
}

func (r *Report) checkOverSteps(broken Check) page.Chart {
	value, _ := quantityOf(broken.Value)
	unit := map[string]page.Unit{"ms": page.Milliseconds, "B": page.Bytes, "%": page.Percent, "": page.Count}[value.unit]
	c := r.overSteps(broken.title(), "measured", unit, func(s Step) (float64, bool) {
		for _, check := range s.Checks {
			if check.title() == broken.title() {
				q, known := quantityOf(check.Value)
				return q.value, known && q.unit == value.unit
			}
		}
		return 0, false
	})
	if limit, known := quantityOf(broken.Limit); known && limit.unit == value.unit {
		c.Limits = []page.Limit{{Label: "limit " + broken.Limit, Y: page.Value(limit.value)}}
	}
	return c
}

func (r *Report) overSteps(title, label string, unit page.Unit, of figure) page.Chart {
	c := page.Chart{Title: title, X: page.Count, Y: unit}
	line := page.Series{Label: label}
	for _, step := range r.Capacity.byBots() {
		if y, known := of(step); known {
			line.Add(float64(step.Bots), y)
			c.Marks = append(c.Marks, page.Mark{X: page.Value(step.Bots), Y: page.Value(y), Tone: r.stepTone(step)})
		}
	}
	c.Series = []page.Series{line}
	return c
}

func (r *Report) stepTable() page.Table {
	type column struct {
		name string
		of   figure
		word func(float64) string
	}
	columns := slices.DeleteFunc([]column{
		{"played", r.Capacity.playedOf, display.Number},
		{"arrival p99", p99Of("arrival"), display.Ms},
		{"tick p99", p99Of("tick"), display.Ms},
		{"CPU", coresOf, func(v float64) string { return percent(v / 100) }},
		{"memory", bytesOf, display.Bytes},
	}, func(c column) bool {
		return !slices.ContainsFunc(r.Capacity.Steps, func(s Step) bool {
			_, known := c.of(s)
			return known
		})
	})
	header := slices.Concat([]string{"bots"}, each(columns, func(c column) string { return c.name }), []string{"what broke", "result"})
	t := page.NewTable(strings.Repeat("r", 1+len(columns))+"ll", header...)
	for _, s := range r.Capacity.Steps {
		figures := each(columns, func(c column) string {
			if y, known := c.of(s); known {
				return c.word(y)
			}
			return none
		})
		broke, _, _ := strings.Cut(s.Reason, ". ")
		t.Add(r.stepTone(s), slices.Concat([]string{whole(s.Bots)}, figures, []string{broke, string(s.Verdict)})...)
	}
	return t
}

// stepTone keeps green out of a search that ended without an answer.
func (r *Report) stepTone(s Step) page.Tone {
	if s.Verdict == Pass && r.Verdict != Pass && r.Verdict != running {
		return page.Plain
	}
	return s.Verdict.tone()
}

package reports

import (
	"fmt"
	"math"
	"slices"

	"github.com/arena/arena/internal/text/page"
)

// comparedRow is one figure of both runs, in words.
type comparedRow struct {
	// of names the figure as a check on it would be named, whether or not there is one.
	of               Check
	old, new, change string
	rule             string // what decided the result, as in "may rise by 2ms"
	result           compareResult
	regression       string // the sentence on a figure that got worse
}

type compareResult string

const (
	notJudged  compareResult = none
	within     compareResult = "within"
	better     compareResult = "better"
	stillFails compareResult = "still fails"
	worse      compareResult = "WORSE"
)

// add returns the new row, which is valid until the next is added.
func (c *Comparison) add(name, old, now string) *comparedRow {
	c.rows = append(c.rows, comparedRow{of: Check{Name: name}, old: old, new: now, change: none, rule: "not judged", result: notJudged})
	return &c.rows[len(c.rows)-1]
}

// show adds a figure that is not judged.
func (c *Comparison) show(name string, before, after float64, word func(float64) string) *comparedRow {
	row := c.add(name, word(before), word(after))
	row.change = signed(after-before, word)
	if row.old == row.new {
		row.change = "same"
	}
	return row
}

// judge adds a figure that may change by allowed, whose sign says which way is worse.
func (c *Comparison) judge(name string, before, after, allowed float64, word func(float64) string) *comparedRow {
	change, direction := after-before, "rise"
	if math.Signbit(allowed) {
		change, allowed, direction = -change, -allowed, "fall"
	}
	row := c.show(name, before, after, word)
	row.result, row.rule = within, fmt.Sprintf("may %s by %s", direction, word(allowed))
	if change > allowed {
		row.worsen(row.rule, fmt.Sprintf("%s went from %s to %s.", name, row.old, row.new))
	} else if -change > allowed {
		row.result = better
	}
	return row
}

func (row *comparedRow) worsen(rule, sentence string) {
	row.result, row.rule, row.regression = worse, rule, sentence
}

// rowOf returns the row of the figure that a check is on, or nil.
func (c *Comparison) rowOf(check Check) *comparedRow {
	if i := slices.IndexFunc(c.rows, func(row comparedRow) bool { return row.of.title() == check.title() }); i >= 0 {
		return &c.rows[i]
	}
	return nil
}

// splitRows returns the rows that got worse, and the others.
func (c *Comparison) splitRows() (worsened, others []comparedRow) {
	for _, row := range c.rows {
		if row.result == worse {
			worsened = append(worsened, row)
		} else {
			others = append(others, row)
		}
	}
	return worsened, others
}

func (c *Comparison) table(heading string, rows []comparedRow) page.Table {
	tones := map[compareResult]page.Tone{worse: page.Bad, stillFails: page.Unsure, better: page.Good}
	t := page.NewTable("lrrrll", heading, "old", "new", "change", "rule", "result")
	for _, row := range rows {
		t.Add(tones[row.result], c.label(row.of), row.old, row.new, row.change, row.rule, string(row.result))
	}
	return t
}

// label names a figure. Where a run simulated a network, it also says whether the figure includes that.
func (c *Comparison) label(figure Check) string {
	name, _ := c.after.measureOf(figure)
	_, isTime := c.after.Metrics[name]
	switch {
	case figure.Felt && figure.Group != "":
		return figure.title()
	case c.before.isOnPace(figure) || c.after.isOnPace(figure):
		return figure.title() + " (server's own pace)"
	case isTime && c.includesNetwork(name):
		return figure.title() + " (as felt)"
	default:
		return figure.title()
	}
}

func signed(change float64, word func(float64) string) string {
	if change < 0 {
		return "-" + word(-change)
	}
	return "+" + word(math.Abs(change))
}

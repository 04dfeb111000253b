package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/page"
)

// levels gathers the lines across a chart, so that the groups that share one share its label.
type levels []level

type level struct {
	label  string
	y      float64
	groups []string
}

func (all *levels) add(label string, y float64, group string) {
	i := slices.IndexFunc(*all, func(l level) bool { return l.label == label })
	if i < 0 {
		i, *all = len(*all), append(*all, level{label: label, y: y})
	}
	if l := &(*all)[i]; !slices.Contains(l.groups, group) {
		l.groups = append(l.groups, group)
	}
}

func (all levels) limits() []page.Limit {
	const mostNamed = 2
	return each(all, func(l level) page.Limit {
		switch {
		case slices.Contains(l.groups, ""):
		case len(l.groups) > mostNamed:
			l.label += " (" + display.Plural(len(l.groups), "group") + ")"
		default:
			l.label += " (" + list(l.groups) + ")"
		}
		return page.Limit{Label: l.label, Y: page.Value(l.y)}
	})
}

// limits returns those of a timed measure, for one statistic or, if that is empty, for all.
func (r *Report) limits(measure, only string) []page.Limit {
	var all levels
	for _, c := range r.checksOn(measure) {
		_, statistic := r.measureOf(c)
		if c.LimitMs > 0 && !r.isOnPace(c) && (only == "" || only == statistic) {
			all.add(statistic+" limit "+display.Ms(c.LimitMs), c.LimitMs, c.Group)
		}
	}
	return all.limits()
}

// worstMoments marks a measure's longest sample, and the next few that passed its limit on max.
func (r *Report) worstMoments(name string) (marks []page.Mark) {
	const most = 3
	limit := math.Inf(1)
	for _, l := range r.limits(name, "max") {
		limit = min(limit, float64(l.Y))
	}
	overLimit := r.Verdict.missTone()
	if !slices.ContainsFunc(r.checksOn(name), Check.blamesServer) {
		overLimit = page.Unsure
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
			mark.Tone = overLimit
		} else if i > 0 || m.Count == 0 {
			break
		}
		marks = append(marks, mark)
	}
	return marks
}

func (v Verdict) missTone() page.Tone {
	if v.conclusive() || v == running {
		return page.Bad
	}
	return page.Unsure
}

// bands shades a chart's worst stretch, and on a chart of the server's pace the unknown time, which stands for any doubtful stretch.
func (r *Report) bands(c chart) []page.Band {
	checks, unknown := r.checksThat(c.shows), r.unknownBands()
	showsPace := slices.ContainsFunc([]Check{{Name: "arrival"}, {Name: "input_ack"}, {Name: "state_rate"}}, c.shows)
	if !showsPace || unknown == nil {
		return r.worstStretch(checks)
	}
	return append(r.worstStretch(slices.DeleteFunc(checks, func(c Check) bool { return c.Doubtful })), unknown...)
}

// worstStretch shades the part of the run in which the first of some checks failed worst, unless that is most of it.
func (r *Report) worstStretch(checks []Check) []page.Band {
	for _, c := range checks {
		if c.Worst != nil && c.Worst.ToS-c.Worst.FromS < 0.8*r.Run.DurationS {
			return []page.Band{{Label: "worst for " + c.Name, From: page.Value(c.Worst.FromS), To: page.Value(c.Worst.ToS)}}
		}
	}
	return nil
}

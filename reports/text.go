package reports

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/arena/arena/internal/display"
)

// WriteText writes the table of measures, the table of checks and the verdict,
// with ANSI colours if colour is set.
func (r *Report) WriteText(w io.Writer, colour bool) error {
	var page bytes.Buffer
	fmt.Fprintf(&page, "%s\n\n", display.Printable(r.headline()))
	err := errors.Join(
		display.Table(&page, "lrrrrr", []string{"measure", "count", "p50", "p90", "p99", "max"}, r.measureRows()),
		display.Table(&page, "llll", []string{"check", "limit", "measured", "result"}, r.checkRows(colour)),
	)
	if err != nil {
		return err
	}
	fmt.Fprintf(&page, "\nVerdict: %s\n", display.Paint(display.Printable(string(r.Verdict)), colour))
	for _, finding := range r.Findings {
		fmt.Fprintf(&page, "  %s\n", display.Printable(finding))
	}
	if len(r.ServerLog) > 0 {
		fmt.Fprintf(&page, "\nThe server's last log lines:\n")
	}
	for _, line := range r.ServerLog {
		fmt.Fprintf(&page, "  %s\n", display.Printable(line))
	}
	_, err = page.WriteTo(w)
	return err
}

func (r *Report) headline() string {
	return fmt.Sprintf("%s in %s on %s for %s, against %s ticks a second",
		display.Plural(r.Bots.Requested, "bot"), display.Plural(r.Rooms.Count, "room"), r.Run.Addr,
		display.Ms(r.Run.DurationS*1000), display.Number(r.Run.TickRate))
}

// metricNames puts the built-in measures first, in the order of their weight in a verdict.
func (r *Report) metricNames() []string {
	rank := map[string]int{"arrival": -5, "tick": -4, "input_ack": -3, "join": -2, "generator_lag": -1}
	return slices.SortedFunc(maps.Keys(r.Metrics), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank[a], rank[b]), cmp.Compare(a, b))
	})
}

func (r *Report) measureRows() (rows [][]string) {
	countOnly := func(name string, count int64) []string {
		return []string{display.Printable(name), strconv.FormatInt(count, 10), "-", "-", "-", "-"}
	}
	for _, name := range r.metricNames() {
		m := r.Metrics[name]
		row := countOnly(name, m.Count)
		if m.Count > 0 {
			row = append(row[:2], display.Ms(m.P50Ms), display.Ms(m.P90Ms), display.Ms(m.P99Ms), display.Ms(m.MaxMs))
		}
		rows = append(rows, row)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Counters)) {
		rows = append(rows, countOnly(name, r.Counters[name]))
	}
	return rows
}

func (r *Report) checkRows(colour bool) (rows [][]string) {
	for _, c := range r.Checks {
		rows = append(rows, []string{
			display.Printable(c.title()), display.Printable(c.Limit), display.Printable(c.Value), display.Paint(c.result(), colour),
		})
	}
	for _, name := range r.Off {
		rows = append(rows, []string{display.Printable(name), "off", "not checked", display.Paint("-", colour)})
	}
	return rows
}

func (c Check) title() string {
	if c.Group == "" {
		return c.Name
	}
	return c.Name + " (" + c.Group + ")"
}

func (c Check) result() string {
	switch {
	case c.OK:
		return string(Pass)
	case c.Failed():
		return string(Fail)
	default:
		return "-"
	}
}

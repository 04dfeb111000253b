package reports

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/page"
)

const none = "-"

func whole[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func (r *Report) metricNames() []string { return slices.SortedFunc(maps.Keys(r.Metrics), byWeight) }

func (r *Report) measureTable() page.Table {
	title := "measure"
	if r.Pace != nil {
		title = "measure, as felt"
	}
	t := page.NewTable("lrrrrr", title, "count", "p50", "p90", "p99", "max")
	for _, name := range r.metricNames() {
		if m := r.Metrics[name]; m.Count > 0 {
			t.Add(page.Plain, name, whole(m.Count), display.Ms(m.P50Ms), display.Ms(m.P90Ms), display.Ms(m.P99Ms), display.Ms(m.MaxMs))
		} else {
			t.Add(page.Plain, name, "0", none, none, none, none)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Counters)) {
		t.Add(page.Plain, name, whole(r.Counters[name]), none, none, none, none)
	}
	return t
}

func (r *Report) checkTable() page.Table {
	t := page.NewTable("llll", "check", "limit", "measured", "result")
	for _, c := range r.Checks {
		result, tone := r.result(c)
		t.Add(tone, c.title(), c.Limit, c.Value, result)
	}
	r.addServerCPU(&t)
	for _, name := range r.Off {
		t.Add(page.Plain, name, "off", "not checked", none)
	}
	return t
}

func (r *Report) workerTable() page.Table {
	t := page.NewTable("lrrrrrl", "worker", "bots", "inputs", "late", "lag p99", "longest stall", "state")
	for _, w := range r.Workers {
		state, tone := "finished", page.Plain
		if w.Lost {
			state, tone = "lost", page.Unsure
		}
		t.Add(tone, w.Name, whole(w.Bots), whole(w.Inputs), whole(w.LateInputs), display.Ms(w.LagP99Ms), display.Ms(w.LongestStallMs), state)
	}
	return t
}

func (r *Report) roomTable() page.Table {
	t := page.NewTable("lrrrrrr", "room", "ticks/s", "late states", "longest gap", "at", "long ticks", "longest tick")
	for _, room := range r.Rooms.Worst {
		cells := []string{room.Name, none, none, none, none, none, none}
		if room.TickRate > 0 {
			cells[1] = display.Number(room.TickRate)
		}
		if m := room.Metrics["arrival"]; m.Count > 0 {
			cells[2], cells[3], cells[4] = display.Share(m.OverLimit, m.Count), display.Ms(m.MaxMs), display.MomentS(m.MaxAtS)
		}
		if m := room.Metrics["tick"]; m.Count > 0 {
			cells[5], cells[6] = display.Share(m.OverLimit, m.Count), display.Ms(m.MaxMs)
		}
		t.Add(page.Plain, cells...)
	}
	return t
}

func (r *Report) errorTable() page.Table {
	t := page.NewTable("llrrll", "kind", "cause", "count", "first at", "room", "detail")
	for _, c := range r.Errors {
		t.Add(page.Plain, c.Kind, c.Cause, whole(c.Count), display.MomentS(c.AtS), c.Room, c.Detail)
	}
	return t
}

func (r *Report) runTable() page.Table {
	t := page.NewTable("ll", "setting", "value")
	t.Add(page.Plain, "started", r.Run.Started.UTC().Format(time.DateTime)+" UTC")
	t.Add(page.Plain, "seed", strconv.FormatUint(r.Run.Seed, 10))
	t.Add(page.Plain, "arena", r.Run.Version)
	t.Add(page.Plain, "machine", r.Run.Machine.describe())
	return t
}

func (m Machine) describe() string {
	return fmt.Sprintf("%s/%s, %s, %s", m.OS, m.Arch, display.Plural(m.CPUs, "CPU"), m.GoVersion)
}

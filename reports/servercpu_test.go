package reports

import (
	"strings"
	"testing"
)

func TestCompareServerCPU(t *testing.T) {
	using := func(percent float64, more ...edit) edit {
		return func(r *Report) {
			r.Watch = &Watch{ServerCPU: &percent}
			for _, e := range more {
				e(r)
			}
		}
	}
	released := func(r *Report) { r.Watch = &Watch{CPU: []Point{{Value: 0.3}, {Value: 0.01}, {Value: 0.01}}} }
	for name, c := range map[string]struct {
		before, after edit
		regressed     bool
	}{
		"1% to 22%":                 {using(1), using(22), true},
		"from a report with points": {released, using(22), true},
		"with a new limit":          {using(1), using(22, func(r *Report) { r.Run.Scenario += "require:\n    - server_cpu<=50%\n" }), true},
		"under five points":         {using(1), using(5.9), false},
		"under --percent":           {using(80), using(95), false},
		"with more bots":            {using(1), using(22, func(r *Report) { r.Bots.Requested *= 2 }), false},
		"turned off":                {using(1), using(22, func(r *Report) { r.Off = []string{"server_cpu"} }), false},
		"not watched before":        {func(*Report) {}, using(22), false},
	} {
		before, after := sample(t), sample(t)
		c.before(before)
		c.after(after)
		comparison := must(Compare(before, after, usual))(t)
		if out := drawn(t, comparison.WriteMarkdown); len(comparison.Regressions) > 0 != c.regressed || !strings.Contains(out, "| server_cpu") {
			t.Errorf("%s: want regressed=%v in\n%s", name, c.regressed, out)
		}
	}
}

func TestTrafficThatIsOffIsNoRegression(t *testing.T) {
	before, after := sample(t), sample(t)
	before.Traffic, after.Traffic, after.Off = &Traffic{DownBytesPerS: 2000}, &Traffic{DownBytesPerS: 4000}, []string{"down_bytes_per_s"}
	if got := must(Compare(before, after, usual))(t).Regressions; len(got) > 0 {
		t.Errorf("got %q", got)
	}
}

func TestTheServersCPUAndExitAreShown(t *testing.T) {
	r := sample(t)
	r.Watch, r.ServerExit = &Watch{ServerCPU: new(12.5)}, &ServerExit{AtS: 6}
	for _, want := range []string{"12.5% of a core", `"label":"the server exited at 6.0s","x":6`} {
		if !strings.Contains(drawn(t, r.WriteHTML), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

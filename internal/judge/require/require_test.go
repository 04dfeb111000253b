package require

import (
	"strings"
	"testing"
)

func (r Requirement) text() string {
	if r.Op == Off {
		return r.Name() + " off"
	}
	return r.Name() + " " + r.LimitText()
}

var understood = map[string]string{
	"arrival.p99<=60ms":          "arrival.p99 <= 60ms",
	" arrival.p99.9\t≤ 1.5 s\r":  "arrival.p99.9 <= 1.5s",
	"tick.max\u00a0<\u00a0500µs": "tick.max < 0.5ms",
	"join.count>0":               "join.count > 0",
	"tick_rate≥19.5/s":           "tick_rate >= 19.5/s",
	"joined >= 99.5 %":           "joined >= 99.5%",
	"server_cpu<=250%":           "server_cpu <= 250%",
	"dropped = 0":                "dropped == 0",
	"custom.log-in.p50<2s":       "custom.log-in.p50 < 2s",
	"custom.errors==0":           "custom.errors == 0",
	"input_ack OFF":              "input_ack off",
	"leak.memory off":            "leak.memory off",
	"arrival.max off":            "arrival.max off",
}

func TestParse(t *testing.T) {
	for text, want := range understood {
		if r, err := Parse(text); err != nil || r.text() != want {
			t.Errorf("%q is %q, %v", text, r.text(), err)
		}
	}
}

var refused = map[string]string{
	"":                             "write a name, a comparison and a limit",
	"arrival.p99":                  "with the quotes", // what a shell leaves of arrival.p99<60ms
	"arrivl.p99<60ms":              `did you mean "arrival"?`,
	"Tick_Rate>19":                 `did you mean "tick_rate"?`,
	"input-ack off":                `did you mean "input_ack"?`,
	"login.p99<1s":                 "custom.NAME",
	"custom. off":                  "cannot name a measure",
	"arrival<60ms":                 "needs a statistic",
	"arrival.mean<60ms":            `no statistic "mean"`,
	"arrival.p100<60ms":            `no statistic "p100"`,
	"arrival.p99<60":               "a time with its unit",
	"arrival.p99<-1ms":             "a time with its unit",
	"arrival.p99=<60ms":            "a time with its unit",
	"arrival.p99<1,5s":             "a time with its unit",
	"arrival.p99<60ms,tick.max<1s": "a time with its unit",
	"tick_rate.p99>19":             "leave out .p99",
	"tick_rate>NaN":                "a plain number",
	"leak.heap<=5":                 "no limit to set",
	"server_cpu<=0.5":              "in percent of one core",
	"violations<1%":                "a plain number",
	"joined>100.1%":                "at most 100%",
	"custom.login<1s":              "name a statistic, as in custom.login.p99",

	"custom." + strings.Repeat("a", 65) + ">0": "up to 64 letters",
	"tick off" + strings.Repeat(" ", 193):      "over 200 bytes",
}

func TestParseNamesTheRemedy(t *testing.T) {
	for text, want := range refused {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// Whatever parses reads the same in the table.
func FuzzRequirement(f *testing.F) {
	for _, seeds := range []map[string]string{understood, refused} {
		for text := range seeds {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Parse(text)
		if err != nil || r.Op == Off {
			return
		}
		if again, err := Parse(r.text()); err == nil && (again.Name() != r.Name() || again.Op != r.Op) {
			t.Errorf("the table shows %q", r.text())
		}
	})
}

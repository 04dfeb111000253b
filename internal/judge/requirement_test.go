package judge

import (
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/internal/judge/measure"
)

func (r Requirement) text() string {
	if r.op == off {
		return r.name() + " off"
	}
	return r.name() + " " + r.limitText()
}

var understood = map[string]string{
	"arrival.p99<=60ms":          "arrival.p99 <= 60ms",
	" arrival.p99.9\t≤ 1.5 s\r":  "arrival.p99.9 <= 1.5s",
	"tick.max\u00a0<\u00a0500µs": "tick.max < 0.5ms",
	"join.count>0":               "join.count > 0",
	"tick_rate≥19.5/s":           "tick_rate >= 19.5/s",
	"joined >= 99.5 %":           "joined >= 99.5%",
	"dropped = 0":                "dropped == 0",
	"custom.log-in.p50<2s":       "custom.log-in.p50 < 2s",
	"custom.errors==0":           "custom.errors == 0",
	"input_ack OFF":              "input_ack off",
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

func TestWhichRequirementsStand(t *testing.T) {
	for require, want := range map[string]string{
		"":                                   "arrival.p99 <= 75ms, arrival.max <= 250ms",
		"arrival.p99<60ms":                   "arrival.max <= 250ms, arrival.p99 < 60ms",
		"arrival.p99<60ms; arrival.p99<90ms": "arrival.max <= 250ms, arrival.p99 < 90ms",
		"arrival.p90<60ms":                   "arrival.p99 <= 75ms, arrival.max <= 250ms, arrival.p90 < 60ms",
		"arrival.p99>10ms":                   "arrival.p99 <= 75ms, arrival.max <= 250ms, arrival.p99 > 10ms",
		"arrival.max off":                    "arrival.p99 <= 75ms",
		"arrival.p90<60ms; arrival off":      "",
		"arrival off; arrival.max<1s":        "arrival.max < 1s",
		"custom.arrival off":                 "arrival.p99 <= 75ms, arrival.max <= 250ms",
	} {
		rules, err := NewRules(nil, strings.FieldsFunc(require, func(r rune) bool { return r == ';' }))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, r := range slices.Concat(rules.paceDefaults(measure.Target{TickRate: 60, StateRate: 20}), rules.userLimits()) {
			if r.measure == measure.Arrival {
				got = append(got, r.text())
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q leaves %q", require, got)
		}
	}
}

// Whatever parses can be judged, and never holds on a run in which nothing happened.
func FuzzRequirement(f *testing.F) {
	for _, seeds := range []map[string]string{understood, refused} {
		for text := range seeds {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Parse(text)
		if err != nil || r.op == off {
			return
		}
		if again, err := Parse(r.text()); err == nil && (again.name() != r.name() || again.op != r.op) {
			t.Errorf("the table shows %q", r.text())
		}
		if nothing := (evidence{Tally: &measure.Tally{}, bots: 1}); r.measure != joined && !nothing.check(r, "").Failed() {
			t.Errorf("%s holds without samples", r.text())
		}
	})
}

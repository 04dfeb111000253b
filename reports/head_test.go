package reports

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/arena/arena/internal/testkit/testtool"
)

// frozen is the sample with a freeze, which lowers its tick rate by less than a comparison's margin.
func frozen(t *testing.T) *Report {
	r := failing(t, Fail)
	r.Diagnosis = []string{"The server froze."}
	r.Checks[0].OK, r.Checks[0].Value, r.Rates["tick_rate"] = false, "18.04/s", Rate{Mean: 18.04, Worst: 18.04}
	return r
}

// unreachable is a run on an address where nothing listens.
func unreachable(t *testing.T) *Report {
	r := sample(t)
	r.Verdict, r.Metrics, r.Timeline, r.Bots.Joined = Fail, nil, nil, 0
	for i, c := range r.Checks {
		r.Checks[i].OK, r.Checks[i].Value = false, "no samples"
		if c.Name == "joined" {
			r.Checks[i].Value = "0 of 20"
		}
	}
	return r
}

// wantInOrder fails unless a text holds the phrases one after another, however its white space falls.
func wantInOrder(t *testing.T, text string, phrases ...string) {
	t.Helper()
	rest := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		var found bool
		if _, rest, found = strings.Cut(rest, phrase); !found {
			t.Errorf("%q is missing or out of order in:\n%s", phrase, text)
			return
		}
	}
}

func TestEveryFormatGivesTheCauseFirst(t *testing.T) {
	invalid := failing(t, Invalid)
	invalid.Findings = []string{"The generator stalled.", "Doubtful: a gap."}
	for _, format := range []string{"text", "markdown", "html"} {
		wantInOrder(t, drawn(t, formats(frozen(t))[format]), "The server froze.", "The server missed 2 checks", "The longest gap took 2s.")
		wantInOrder(t, drawn(t, formats(invalid)[format]), "The generator stalled.", "neither passes nor fails", "Doubtful: a gap.")
	}
	_, head, _ := strings.Cut(drawn(t, formats(frozen(t))["text"]), "Verdict: ")
	if lines := strings.Count(head, "\n"); lines != 4 {
		t.Errorf("want the verdict, the cause, the count and one finding, got:\n%s", head)
	}
}

func TestJUnitAgreesWithTheRows(t *testing.T) {
	if out := drawn(t, unreachable(t).WriteJUnit); strings.Count(out, "<failure") != 1 {
		t.Errorf("want only joined to fail:\n%s", out)
	}
}

func TestWhatAReaderSeesInChromium(t *testing.T) {
	ctx := testtool.Browser(t)
	emulate(ctx, t, "screen", "light", 1280)
	compared := func(before, after *Report) func(io.Writer) error {
		return must(Compare(before, after, usual))(t).WriteHTML
	}
	on3G, both, onCable, unchecked := sample(t), released(t, "networks"), released(t, "networks"), unreachable(t)
	behind("3g", 900)(on3G)
	both.Checks[0].OK = false
	onCable.Checks[6].Group = "cable"
	unchecked.Checks = unchecked.checksThat(unchecked.isOn("arrival"))
	for name, c := range map[string]struct {
		write    func(io.Writer) error
		failRows int
		want     []string
	}{
		"a freeze":          {frozen(t).WriteHTML, 2, []string{"The server froze.", "missed 2 checks", "What failed Tick rate", "Arrival", "Checks"}},
		"nothing listens":   {unreachable(t).WriteHTML, 1, []string{"The server missed 1 check: joined.", "tick_rate 20/s ± 1% no samples -"}},
		"and joined is off": {unchecked.WriteHTML, 2, []string{"The server missed 2 checks"}},
		"only a link": {released(t, "networks").WriteHTML, 1, []string{
			"The server kept its pace. Behind their simulated network, the players missed 1 check", "134ms FAIL, as felt",
			"leave the simulated network out",
		}},
		"the server and a link": {both.WriteHTML, 2, []string{"The server missed 1 check: tick_rate.", "the players missed 1 check: input_ack.p90"}},
		"a group with no link":  {onCable.WriteHTML, 1, []string{"The server missed 1 check: input_ack.p90 (felt by cable)."}},
		"healthy, then frozen": {compared(sample(t), frozen(t)), 1, []string{
			"REGRESSION", "The server froze.", "in 2 measures", "What got worse", "18.04/s -1.96/s check: 20/s ± 1% WORSE",
			"What got worse, over time Tick rate", "Arrival", "new max", "Side by side", "may rise by 12.4ms within", "Bots",
		}},
		"healthy, then behind 3G": {compared(sample(t), on3G), 0, []string{
			"NO REGRESSION", "different networks", "arrival.p99 (server's own pace) 50.7ms 50.7ms", "arrival.p99 (felt by all) 50.7ms 900ms",
			"between states, at the server's own pace", "between states, as felt", "Percentiles arrival, as felt",
		}},
		"behind 3G, then healthy": {compared(on3G, sample(t)), 0, []string{
			"arrival.p99 (server's own pace)", "between states, at the server's own pace", "between states, as felt",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			must(0, chromedp.Do(ctx, chromedp.Navigate("file://"+saved(t, "run.html", drawn(t, c.write)))))(t)
			text := must(chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText")))(t)
			wantInOrder(t, text, c.want...)
			if rows := regexp.MustCompile(`\tFAIL`).FindAllString(text, -1); len(rows) != c.failRows {
				t.Errorf("%d rows read FAIL, want %d:\n%s", len(rows), c.failRows, text)
			}
		})
	}
}

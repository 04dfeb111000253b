package reports

import (
	"strings"
	"testing"
)

// stalled is a run in which arena was paused for 2 s.
func stalled(t *testing.T) *Report {
	r := failing(t, Invalid)
	r.Checks[3].Doubtful, r.Checks[3].Worst = true, &Stretch{FromS: 1, ToS: 3}
	r.Unknown = &Unknown{Share: 0.4, LongestMs: 2000, AtS: 1, Reason: "arena itself stalled"}
	return r
}

func TestEveryFormatGivesTheUnknownTimeOnce(t *testing.T) {
	for share, want := range map[float64]string{0.4: "in 40% of the playing time", 0.002: "in 0.2% of the playing time", 1e-7: "in under 0.01% of the playing time"} {
		r := sample(t)
		r.Unknown = &Unknown{Share: share, LongestMs: 20, AtS: 1, Reason: "arena itself stalled"}
		for _, format := range []string{"text", "markdown", "html", "junit"} {
			if out := drawn(t, formats(r)[format]); strings.Count(out, want+", mostly because arena itself stalled") != 1 {
				t.Errorf("%s does not say %q once", format, want)
			}
		}
		if _, head, _ := strings.Cut(drawn(t, formats(r)["text"]), "Verdict:"); strings.Contains(head, want) != (share > 0.01) {
			t.Errorf("a share of %v has this verdict:%s", share, head)
		}
		comparison := must(Compare(sample(t), r, usual))(t)
		wantInOrder(t, drawn(t, comparison.WriteMarkdown), "NO REGRESSION", "| unknown time | 0% | "+wordUnknown(share))
	}
}

func TestARangeOfRatesIsNoTarget(t *testing.T) {
	r := sample(t)
	r.Checks[0].Limit = "29.70 to 30.60/s"
	if got := rateChart([]view{{Report: r}}).Limits; len(got) != 2 || got[0].Label != "limit 29.70 to 30.60/s" || got[1].Label != "target 20" {
		t.Errorf("got %+v", got)
	}
}

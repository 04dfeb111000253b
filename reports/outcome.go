package reports

import (
	"slices"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/page"
)

// outcome is how a check is shown. Its row, the count under the verdict, the charts and JUnit all follow it, and so agree.
type outcome int

const (
	held         outcome = iota
	missed               // by the server
	missedAsFelt         // by the players, on a figure that includes a simulated network
	doubtful
	unjudged
)

func (o outcome) isMiss() bool { return o == missed || o == missedAsFelt }

func (r *Report) outcome(c Check) outcome {
	switch {
	case c.OK:
		return held
	case c.NotReported, c.Value == measure.NoSamples && r.nobodyPlayed():
		return unjudged
	case c.Doubtful:
		return doubtful
	case r.includesNetwork(c):
		return missedAsFelt
	default:
		return missed
	}
}

// nobodyPlayed reports whether a failed check says that no bot joined, or that none played.
// That check is then the one failure, and it explains why the others have no samples.
func (r *Report) nobodyPlayed() bool {
	return r.Metrics[measure.Arrival].Count == 0 && slices.ContainsFunc(r.Checks, func(c Check) bool {
		bots, known := quantityOf(c.Value)
		return (c.Name == measure.Joined || c.Name == measure.Played) && c.blamesServer() && known && bots.value == 0
	})
}

func (r *Report) checksThatAre(outcomes ...outcome) []Check {
	return r.checksThat(func(c Check) bool { return slices.Contains(outcomes, r.outcome(c)) })
}

// result words a check's outcome. Only a conclusive run can pass or fail one.
func (r *Report) result(c Check) (string, page.Tone) {
	good, bad, goodTone := "held", "missed", page.Plain
	if r.Verdict.conclusive() {
		good, bad, goodTone = string(Pass), string(Fail), page.Good
	} else if r.Verdict == running {
		good, bad = "holds", "misses"
	}
	switch r.outcome(c) {
	case held:
		return good, goodTone
	case missed:
		return bad, r.Verdict.missTone()
	case missedAsFelt:
		return bad + ", as felt", r.Verdict.missTone()
	case doubtful:
		return "doubtful", page.Unsure
	default:
		return none, page.Plain
	}
}

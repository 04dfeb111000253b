package watch

import (
	"fmt"
	"slices"

	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

const (
	maxEndings = 64
	// exitSlackS allows for the time between a process's end and the bots' noticing it.
	exitSlackS = 0.5
)

// ending is a sign that the server may have exited between two scrapes.
type ending struct {
	what       string // as in "process 7 (node) has ended"
	scope      scope
	fromS, toS float64 // on the watcher's clock
}

// scope says how much of the server an ending covers.
type scope int

const (
	part     scope = iota // a descendant or an endpoint, without which the game may go on
	launcher              // the watched process, while descendants of it live on
	whole                 // every watched process
)

// ExitCheck is the check that a server fails by exiting. value says what became of it, as in "gone".
func ExitCheck(value string) reports.Check {
	return reports.Check{Name: "server", Limit: "keeps running", Value: value}
}

// AddExit puts the server's exit into a report. It explains all that followed, so it replaces the diagnosis.
func AddExit(report *reports.Report, exit reports.ServerExit) {
	at := display.MomentS(exit.AtS)
	report.ServerExit = &exit
	report.Diagnosis = []string{fmt.Sprintf("The server exited at %s: %s. Look for the reason at the end of its log.", at, exit.How)}
	report.Checks = append(report.Checks, ExitCheck("exited at "+at))
	report.Verdict = judge.Decide(report, report.Verdict == reports.Interrupted)
}

// findExit takes an ending for the server's exit if the bots lost the server at that time, or if no process was left during the run.
// A helper process may end, and a dedicated server may shut down after its last player has left.
func (v view) findExit(report *reports.Report) {
	losses := lossesOf(report)
	for _, e := range v.endings {
		fromS, toS := e.fromS-v.startS, e.toS-v.startS
		lost := slices.IndexFunc(losses, func(atS float64) bool { return fromS-exitSlackS <= atS && atS <= toS+exitSlackS })
		switch {
		case lost >= 0:
			AddExit(report, reports.ServerExit{AtS: losses[lost], How: e.what})
			return
		case e.scope == whole && (toS <= v.lengthS || v.endedRun):
			AddExit(report, reports.ServerExit{AtS: max(0, toS), How: e.what})
			return
		case e.scope == launcher && toS <= v.lengthS:
			report.Diagnosis = slices.Insert(report.Diagnosis, 0,
				fmt.Sprintf("The watched process exited at %s. Its descendants went on, and arena followed them.", display.MomentS(toS)))
		}
	}
}

// lossesOf returns the moments at which bots may have lost the server: the first drop of each cause, and the start of too long a gap.
func lossesOf(report *reports.Report) (atS []float64) {
	for _, cause := range report.Errors {
		if cause.Kind == string(measure.Drop) || cause.Kind == string(measure.JoinFailure) {
			atS = append(atS, cause.AtS)
		}
	}
	if slices.ContainsFunc(report.Checks, func(c reports.Check) bool { return c.Name == "arrival.max" && c.Failed() && !c.Doubtful }) {
		atS = append(atS, report.Metrics[measure.Arrival].MaxAtS)
	}
	slices.Sort(atS)
	return atS
}

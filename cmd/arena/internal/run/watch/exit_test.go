package watch

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/reports"
)

// dropBots makes a run one that failed, because its bots were dropped.
func dropBots(report *reports.Report, atS float64) *reports.Report {
	report.Verdict, report.Diagnosis = reports.Fail, []string{"A freeze."}
	report.Checks = []reports.Check{{Name: "dropped"}}
	report.Errors = []reports.Cause{{Kind: "drop", Count: 20, AtS: atS}}
	return report
}

func TestExitSeenAtAnEndpoint(t *testing.T) {
	const exitS = 100.7
	afterExit := func(then answers) answers {
		return func(w http.ResponseWriter, s float64) {
			if s < exitS {
				fmt.Fprintf(w, "%s %g\ngo_goroutines %g\n", processCPU, s, 10+s)
			} else {
				then(w, s)
			}
		}
	}
	closed := afterExit(func(w http.ResponseWriter, _ float64) { w.WriteHeader(refuses) })
	restarted := afterExit(func(w http.ResponseWriter, s float64) {
		fmt.Fprintf(w, "%s %g\ngo_goroutines 10\n", processCPU, s-exitS)
	})
	const exited, leakedFirst = "The server exited at 1m41s: ", "dropped failed, server failed, goroutines failed, memory open, descriptors open"
	for name, c := range map[string]struct {
		answer            answers
		length            time.Duration
		dropS             float64
		diagnosis, checks string
	}{
		"it is gone":            {closed, 3 * time.Minute, exitS, exited + "nothing listened", leakedFirst},
		"the run ends with it":  {closed, 101 * time.Second, exitS, exited + "nothing listened", leakedFirst},
		"it is restarted":       {restarted, 3 * time.Minute, exitS, exited + "its count of CPU time", leakedFirst},
		"only the endpoint has": {closed, 3 * time.Minute, 30, "A freeze.", "scrapes failed"},
	} {
		report := watchedWith(t, Options{}, dropBots(passedRun(time.Time{}, c.length, level(20)), c.dropS), c.answer)
		if len(report.Diagnosis) != 1 || !strings.HasPrefix(report.Diagnosis[0], c.diagnosis) || !strings.HasSuffix(results(report), c.checks) {
			t.Errorf("%s: got %q and %s", name, report.Diagnosis, results(report))
		}
	}
}

func TestWhichEndingIsAnExit(t *testing.T) {
	for name, c := range map[string]struct {
		scope    scope
		toS      float64
		dropS    float64 // 0 if no bot is dropped
		endedRun bool
		want     string
	}{
		"all processes":               {whole, 6, 0, false, "FAIL [The server exited at 6.0s"},
		"the drops tell when":         {whole, 6, 5.4, false, "FAIL [The server exited at 5.4s"},
		"after the last player left":  {whole, 10.1, 0, false, "PASS []"},
		"it cut the run short":        {whole, 10.1, 0, true, "FAIL [The server exited"},
		"a helper":                    {part, 6, 0, false, "PASS []"},
		"a helper, and another fault": {part, 6, 2, false, "FAIL [A freeze.]"},
		"the game under a supervisor": {part, 6, 5.4, false, "FAIL [The server exited at 5.4s"},
		"a launcher":                  {launcher, 6, 0, false, "PASS [The watched process exited at 6.0s"},
	} {
		report := passedRun(time.Time{}, 10*time.Second, level(20))
		if c.dropS > 0 {
			dropBots(report, c.dropS)
		}
		w := &Watcher{endings: []ending{{scope: c.scope, fromS: c.toS - 1, toS: c.toS}}, endedRun: c.endedRun}
		w.Amend(report)
		if got := fmt.Sprint(report.Verdict, " ", report.Diagnosis); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

package judge

import (
	"errors"
	"slices"

	"github.com/arena/arena/internal/judge/diagnose"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/reports"
)

// ErrEndedEarly is the cause with which arena itself cancels a run whose failure is known. Such a run is not INTERRUPTED.
var ErrEndedEarly = errors.New("the run has failed")

// errGoesOn stands in for the cause of a run that has not ended.
var errGoesOn = errors.New("the run goes on")

// Decide gives the verdict on a report's checks. No other code chooses one.
// The server is blamed only for a check that it missed for certain, and nothing that fell short is a PASS.
func Decide(report *reports.Report, interrupted bool) reports.Verdict {
	anyCheck := func(is func(reports.Check) bool) bool { return slices.ContainsFunc(report.Checks, is) }
	generatorFailed := slices.ContainsFunc(report.Errors, func(c reports.Cause) bool { return c.Kind == string(measure.GeneratorFault) })
	generatorLate := measure.TooLate(report.Generator.LateInputs, report.Generator.Inputs)
	switch {
	case interrupted:
		return reports.Interrupted
	case anyCheck(func(c reports.Check) bool { return c.Failed() && !c.Doubtful }):
		return reports.Fail
	case generatorFailed, generatorLate, anyCheck(reports.Check.Failed):
		return reports.Invalid
	case anyCheck(func(c reports.Check) bool { return c.OK }):
		return reports.Pass
	default:
		return reports.Fail // nothing could be judged
	}
}

// doubtIfMisspoken clears the server if the bots did not speak its protocol. The wrong framing or paths make up states and their gaps,
// and the wrong handshake keeps every bot out.
func (e evidence) doubtIfMisspoken(checks []result) {
	misread := func(c measure.Cause) bool { return c.Name == measure.WrongFraming || c.Name == measure.WrongOffload }
	if !slices.ContainsFunc(e.CausesOf(measure.GeneratorFault), misread) && !diagnose.AllIgnored(e.Stats, e.bots) {
		return
	}
	for i := range checks {
		checks[i].Doubtful = checks[i].Failed()
	}
}

// Amend adds a check that was made outside the bots, such as on the server's
// process, and decides again. If the check failed, finding says why.
func Amend(report *reports.Report, check reports.Check, finding string) {
	report.Checks = append(report.Checks, check)
	if check.Failed() {
		report.Findings = slices.Insert(report.Findings, 0, finding)
		report.Verdict = Decide(report, report.Verdict == reports.Interrupted)
	}
}

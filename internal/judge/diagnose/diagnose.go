// Package diagnose says why a run is no PASS: the cause, then who it hit and when, then what to try.
//
// It states a cause only where the figures rule the others out. Otherwise it names those that fit, and what would tell them apart.
package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/reports"
)

// Run is a run that has been judged.
type Run struct {
	Report  *reports.Report // with its checks
	Summary *tally.Summary
	Cohorts []Cohort // in the order of Summary.Cohorts

	// These are whole paragraphs, on what the bots know of themselves.
	Faults     []string // a script or the generator failed
	Hints      []string // a script seems to have a mistake
	Shortfalls []string // the generator was late, or could not see what the server did
}

// Cohort is a set of bots with one target.
type Cohort struct {
	Name string
	measure.Target
}

// Explain returns a paragraph for each cause that it finds. This is the one place where causes are ranked:
// the server went away, the test is set up wrongly, the generator fell short, the server is slow.
func Explain(run Run) []string {
	e := newEvidence(run)
	if away := e.wentAway(); away != "" {
		return slices.Concat([]string{away}, run.Faults, run.Shortfalls) // all else follows from that
	}
	hints, mistake := e.hints(), e.mistake()
	paragraphs := slices.Concat(run.Faults, hints, []string{mistake}, run.Shortfalls)
	switch {
	case len(hints) > 0 && e.States == 0:
	case mistake != "":
		paragraphs = append(paragraphs, e.errors()...)
	default:
		paragraphs = slices.Concat(paragraphs, e.play(), e.errors())
	}
	paragraphs = append(paragraphs, e.unrecorded())
	if paragraphs = slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }); len(paragraphs) == 0 {
		return nil
	}
	return paragraphs
}

// DoubtsSetup reports whether the causes that Explain finds lie in the test's address, flags or script.
func DoubtsSetup(run Run) bool {
	e := newEvidence(run)
	if e.wentAway() != "" {
		return run.Summary.All.Joins == 0
	}
	return len(e.hints()) > 0 || e.mistake() != ""
}

// evidence has the figures of the first cohort that missed a check on its pace, or else those of all bots.
type evidence struct {
	run Run
	*measure.Stats
	group  string // that sets its own target; empty if the run's flags do
	target measure.Target
	period time.Duration // between two states

	gaps, acks, work measure.Distribution
}

func newEvidence(run Run) evidence {
	e := evidence{run: run, Stats: &run.Summary.All}
	e.target = measure.Target{TickRate: run.Report.Run.TickRate, StateRate: run.Report.Run.StateRate}
	missed := e.missed(paceChecks...)
	for i, cohort := range run.Cohorts {
		if len(run.Cohorts) == 1 || slices.ContainsFunc(missed, func(c reports.Check) bool { return c.Group == cohort.Name }) {
			if cohort.Target != e.target {
				e.group, e.target = cohort.Name, cohort.Target
			}
			e.Stats = &run.Summary.Cohorts[i]
			break
		}
	}
	e.period = measure.Period(e.target.StateRate)
	e.gaps, e.acks, e.work = e.Timed[measure.Arrival].Known, e.Timed[measure.InputAck].Known, e.Timed[measure.Tick].Known
	return e
}

// The starts of the names of checks.
const (
	gapChecks  = measure.Arrival + "."
	workChecks = measure.Tick + "."
	ackChecks  = measure.InputAck + "."
	waitChecks = measure.Wait + "."
)

var paceChecks = []string{measure.TickRate, measure.StateRate, gapChecks, workChecks, ackChecks}

// missed returns the checks that the server missed for certain, and whose names have one of the prefixes.
func (e evidence) missed(prefixes ...string) []reports.Check {
	return slices.DeleteFunc(slices.Clone(e.run.Report.Checks), func(c reports.Check) bool {
		return !isNamed(c, prefixes) || !c.Failed() || c.Doubtful || c.Felt || c.Value == measure.NoSamples
	})
}

func (e evidence) failed(prefixes ...string) bool { return len(e.missed(prefixes...)) > 0 }

// inDoubt reports whether such a check was missed only with the unknown time counted.
func (e evidence) inDoubt(prefixes ...string) bool {
	return slices.ContainsFunc(e.run.Report.Checks, func(c reports.Check) bool { return c.Doubtful && isNamed(c, prefixes) })
}

func isNamed(c reports.Check, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(c.Name, prefix) })
}

var loopback = regexp.MustCompile(`^(\w+://)?(localhost|127\.[0-9.]+|\[::1\])([:/]|$)`)

// networkTest says how to tell the network from the server. A local address proves nothing, as it may be a tunnel's or a login's.
func (e evidence) networkTest() string {
	if loopback.MatchString(e.run.Report.Run.Addr) {
		return "The address is on this machine, so the network is unlikely."
	}
	return "A run from the server's own host would rule out the network."
}

// paragraph joins the sentences that are not empty.
func paragraph(sentences ...string) string {
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

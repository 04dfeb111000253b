package reports

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/arena/arena/internal/text/display"
)

type junitSuite struct {
	XMLName   xml.Name    `xml:"testsuite"`
	Name      string      `xml:"name,attr"`
	Tests     int         `xml:"tests,attr"`
	Failures  int         `xml:"failures,attr"`
	Errors    int         `xml:"errors,attr"`
	Skipped   int         `xml:"skipped,attr"`
	Time      string      `xml:"time,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
	Output    string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a test case for each check. A run that is INVALID or
// INTERRUPTED has its checks skipped, and one more case with an error.
func (r *Report) WriteJUnit(w io.Writer) error {
	notes := slices.Concat(r.Capacity.cost(), r.Notes, []string{r.Unknown.sentence()})
	suite := junitSuite{
		Name:      "arena." + display.Printable(cmp.Or(r.Run.Name, "run")),
		Time:      fmt.Sprintf("%.3f", r.Run.DurationS),
		Timestamp: r.Run.Started.UTC().Format("2006-01-02T15:04:05"),
		Output:    display.Printable(strings.TrimSpace(strings.Join(notes, " "))),
	}
	why := display.Printable(strings.Join(slices.Concat(r.Diagnosis, r.besidesDiagnosis(r.Findings)), " "))
	for _, c := range r.Checks {
		measured := display.Printable(fmt.Sprintf("measured %s, limit %s", c.Value, c.Limit))
		switch outcome := r.outcome(c); {
		case !r.Verdict.conclusive():
			suite.add(c.title(), junitCase{Skipped: &junitOutcome{Message: "the run is " + string(r.Verdict), Text: measured}})
		case outcome == held:
			suite.add(c.title(), junitCase{Output: measured})
		case outcome == doubtful:
			suite.add(c.title(), junitCase{Skipped: &junitOutcome{Message: "doubtful: the generator may have caused this", Text: measured}})
		case outcome.isMiss():
			suite.add(c.title(), junitCase{Failure: &junitOutcome{Message: measured, Text: why}})
		default:
			suite.add(c.title(), junitCase{Skipped: &junitOutcome{Message: display.Printable(c.Value)}})
		}
	}
	for _, name := range r.Off {
		suite.add(name, junitCase{Skipped: &junitOutcome{Message: "turned off"}})
	}
	verdict := &junitOutcome{Message: strings.TrimSpace(string(r.Verdict) + ". " + why), Text: why}
	switch {
	case !r.Verdict.conclusive():
		suite.add("verdict", junitCase{Error: verdict})
	case r.Verdict == Fail && suite.Failures == 0:
		suite.add("verdict", junitCase{Failure: verdict})
	case r.Capacity.hasAnswer(r.Verdict):
		suite.add("capacity", junitCase{Output: r.Capacity.headline() + ". " + r.Capacity.answer(r.Verdict)})
	}

	body, err := xml.MarshalIndent(suite, "  ", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s<testsuites>\n%s\n</testsuites>\n", xml.Header, body)
	}
	return err
}

func (s *junitSuite) add(name string, c junitCase) {
	c.Name, c.Class = display.Printable(name), s.Name
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

package judge

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/suggest"
)

// The measures that are not timed.
const (
	tickRate   = "tick_rate"
	stateRate  = "state_rate"
	joined     = "joined"
	dropped    = "dropped"
	violations = "violations"
)

var measureNames = slices.Concat(measure.TimedNames[:], []string{tickRate, stateRate, joined, dropped, violations, measure.StaleTicks})

// The statistics of a timed measure, besides percentiles.
const (
	statMax   = "max"
	statCount = "count"
	statP99   = "p99"
)

const maxRequirement = 200 // bytes

type operator string

const (
	atMost  operator = "<="
	below   operator = "<"
	atLeast operator = ">="
	above   operator = ">"
	exactly operator = "=="
	near    operator = "~" // within a rate's tolerance; for the default checks only
	off     operator = "off"
)

var operators = map[string]operator{
	"<=": atMost, "≤": atMost, "<": below, ">=": atLeast, "≥": atLeast, ">": above, "==": exactly, "=": exactly, "off": off,
}

func (o operator) isCeiling() bool { return o == atMost || o == below }
func (o operator) isFloor() bool   { return o == atLeast || o == above }

// Requirement is one limit on one measure, or the order to drop its checks.
type Requirement struct {
	measure string
	stat    string // of a timed measure
	op      operator
	limit   float64 // nanoseconds, events a second, a count or a percentage
	percent bool
}

var (
	requirementForm = regexp.MustCompile(`^([\w.-]+?)(?:\s*(<=|>=|==|[<>=≤≥])\s*(.+)|\s+(?i:off))$`)
	percentileForm  = regexp.MustCompile(`^p([1-9]\d?(\.\d{1,4})?)$`)
	numberForm      = regexp.MustCompile(`^\d{1,15}(\.\d{1,9})?$`)
)

// Parse reads a requirement such as "arrival.p99 <= 60ms" or "tick off".
func Parse(text string) (Requirement, error) {
	if len(text) > maxRequirement {
		return Requirement{}, fmt.Errorf("cannot require %.80q…: it is over %d bytes; give each check by itself", text, maxRequirement)
	}
	r, err := parse(strings.Join(strings.Fields(text), " "))
	if err != nil {
		return r, fmt.Errorf("cannot require %.80q: %w", text, err)
	}
	return r, nil
}

func parse(text string) (r Requirement, err error) {
	parts := requirementForm.FindStringSubmatch(text)
	if parts == nil {
		return r, errors.New("write a name, a comparison and a limit, as in 'arrival.p99<=60ms' with the quotes, or 'arrival off'")
	}
	r.op = off
	if parts[2] != "" {
		r.op = operators[parts[2]]
	}
	if err := r.setName(parts[1]); err != nil || r.op == off {
		return r, err
	}
	return r, r.setLimit(strings.ReplaceAll(parts[3], " ", ""))
}

func (r *Requirement) setName(name string) error {
	name, custom := strings.CutPrefix(name, measure.CustomPrefix)
	r.measure, r.stat, _ = strings.Cut(name, ".")
	timed := slices.Contains(measure.TimedNames[:], r.measure)
	switch {
	case custom:
		if err := measure.CheckCustomName(r.measure); err != nil {
			return err
		}
		r.measure = measure.CustomPrefix + r.measure
	case !slices.Contains(measureNames, r.measure):
		return fmt.Errorf("there is no measure %q: %s (a script's own is custom.NAME)", r.measure, suggest.Among(r.measure, measureNames))
	case !timed && r.stat != "":
		return fmt.Errorf("%s is a single figure: leave out .%s", r.measure, r.stat)
	case timed && r.stat == "" && r.op != off:
		return fmt.Errorf("%s needs a statistic, as in %[1]s.p99 or %[1]s.max", r.measure)
	}
	if r.stat != "" && r.stat != statMax && r.stat != statCount && !percentileForm.MatchString(r.stat) {
		return fmt.Errorf("there is no statistic %q: use p50, p90, p99, another percentile such as p99.9, max or count", r.stat)
	}
	return nil
}

func (r *Requirement) setLimit(text string) error {
	if r.isTimed() {
		limit, err := time.ParseDuration(text)
		if err != nil || limit < 0 {
			return fmt.Errorf("the limit of %s is a time with its unit, as in 60ms or 1.5s", r.name())
		}
		r.limit = float64(limit)
		return nil
	}
	if r.measure == joined || r.measure == dropped {
		text, r.percent = strings.CutSuffix(text, "%")
	}
	if r.isRate() {
		text = strings.TrimSuffix(text, "/s") // as the table shows it
	}
	if !numberForm.MatchString(text) {
		if strings.HasPrefix(r.measure, measure.CustomPrefix) && r.stat == "" {
			return fmt.Errorf("%s is a count; for a time, name a statistic, as in %[1]s.p99", r.measure)
		}
		return fmt.Errorf("the limit of %s is a plain number, as in 20 or 19.5", r.name())
	}
	r.limit, _ = strconv.ParseFloat(text, 64)
	if r.percent && r.limit > 100 {
		return errors.New("a percentage is at most 100%")
	}
	return nil
}

func (r Requirement) name() string {
	if r.stat == "" {
		return r.measure
	}
	return r.measure + "." + r.stat
}

func (r Requirement) isTimed() bool { return r.stat != "" && r.stat != statCount }
func (r Requirement) isRate() bool  { return r.measure == tickRate || r.measure == stateRate }

// replaces reports whether r takes the place of an earlier requirement. A floor
// and a ceiling on one figure stand side by side.
func (r Requirement) replaces(earlier Requirement) bool {
	switch {
	case r.measure != earlier.measure:
		return false
	case r.op == off:
		return r.stat == "" || r.stat == earlier.stat
	case r.op.isFloor() && earlier.op.isCeiling(), r.op.isCeiling() && earlier.op.isFloor():
		return false
	default:
		return r.stat == earlier.stat
	}
}

func (r Requirement) holds(value float64) bool {
	switch r.op {
	case atMost:
		return value <= r.limit
	case below:
		return value < r.limit
	case atLeast:
		return value >= r.limit
	case above:
		return value > r.limit
	default:
		return value == r.limit
	}
}

// limitText is the limit as the table shows it.
func (r Requirement) limitText() string {
	figure := strconv.FormatFloat(r.limit, 'f', -1, 64)
	switch {
	case r.op == near:
		return figure + "/s ± 1%"
	case r.isTimed():
		figure = display.Duration(time.Duration(r.limit))
	case r.percent:
		figure += "%"
	case r.isRate():
		figure += "/s"
	}
	return string(r.op) + " " + figure
}

// statistic takes r's percentile or maximum from d.
func (r Requirement) statistic(d measure.Distribution) time.Duration {
	if r.stat == statMax {
		return d.Max
	}
	percentile, _ := strconv.ParseFloat(r.stat[1:], 64)
	value, limit := d.Percentile(percentile), time.Duration(r.limit)
	// A percentile is rounded up, which must not fail a server that reports exactly the limit.
	if limit < value && measure.Indistinct(value, limit) {
		return limit
	}
	return value
}

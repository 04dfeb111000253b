// Package require reads and words the limits that a user sets with --require.
package require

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

var measureNames = slices.Concat(measure.TimedNames[:], measure.TrafficNames[:], []string{
	measure.TickRate, measure.StateRate, measure.Joined, measure.Played, measure.Dropped, measure.Violations,
	measure.StaleTicks, measure.Reconnects, measure.ServerCPU, Leak,
})

// The statistics of a timed measure, besides percentiles.
const (
	Max   = "max"
	Count = "count"
	P99   = "p99"
)

const maxRequirement = 200 // bytes

// Operator compares a figure with its limit.
type Operator string

// The operators.
const (
	AtMost  Operator = "<="
	Below   Operator = "<"
	AtLeast Operator = ">="
	Above   Operator = ">"
	Exactly Operator = "=="
	Near    Operator = "~" // within a rate's tolerance; for the default checks only
	Off     Operator = "off"
)

var operators = map[string]Operator{
	"<=": AtMost, "≤": AtMost, "<": Below, ">=": AtLeast, "≥": AtLeast, ">": Above, "==": Exactly, "=": Exactly, "off": Off,
}

// IsCeiling reports whether o sets a most.
func (o Operator) IsCeiling() bool { return o == AtMost || o == Below }

// IsFloor reports whether o sets a least.
func (o Operator) IsFloor() bool { return o == AtLeast || o == Above }

// Requirement is one limit on one measure, or the order to drop its checks.
type Requirement struct {
	Measure string
	Stat    string // of a timed measure
	Op      Operator
	Limit   float64 // nanoseconds, events a second, a count or a percentage
	Percent bool
	Group   string // whose felt figures it limits; empty for all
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
	text, r.Group, _ = strings.Cut(text, " in ")
	parts := requirementForm.FindStringSubmatch(text)
	if parts == nil {
		return r, errors.New("write a name, a comparison and a limit, as in 'arrival.p99<=60ms' with the quotes, or 'arrival off'")
	}
	r.Op = Off
	if parts[2] != "" {
		r.Op = operators[parts[2]]
	}
	if err := r.setName(parts[1]); err != nil {
		return r, err
	}
	if r.Group != "" && (r.Op == Off || !r.IsTimed() || !slices.Contains(measure.FeltNames[:], r.Measure)) {
		return r, errors.New("only a time of arrival or input_ack can be limited in one group, as in 'input_ack.p99<=300ms in mobile'")
	}
	if r.Op == Off {
		return r, nil
	}
	return r, r.setLimit(strings.ReplaceAll(parts[3], " ", ""))
}

func (r *Requirement) setName(name string) error {
	name, custom := strings.CutPrefix(strings.TrimPrefix(name, trafficPrefix), measure.CustomPrefix)
	r.Measure, r.Stat, _ = strings.Cut(name, ".")
	timed := slices.Contains(measure.TimedNames[:], r.Measure)
	switch {
	case custom:
		if err := measure.CheckCustomName(r.Measure); err != nil {
			return err
		}
		r.Measure = measure.CustomPrefix + r.Measure
	case !slices.Contains(measureNames, r.Measure):
		return fmt.Errorf("there is no measure %q: %s (a script's own is custom.NAME)", r.Measure, suggest.Among(r.Measure, measureNames))
	case r.Measure == Leak && r.Op == Off: // the watcher knows the names of its checks
		return nil
	case r.Measure == Leak:
		return errors.New("a leak has no limit to set; to do without a check, write 'leak off' or 'leak.memory off'")
	case !timed && r.Stat != "":
		return fmt.Errorf("%s is a single figure: leave out .%s", r.Measure, r.Stat)
	case timed && r.Stat == "" && r.Op != Off:
		return fmt.Errorf("%s needs a statistic, as in %[1]s.p99 or %[1]s.max", r.Measure)
	}
	if r.Stat != "" && r.Stat != Max && r.Stat != Count && !percentileForm.MatchString(r.Stat) {
		return fmt.Errorf("there is no statistic %q: use p50, p90, p99, another percentile such as p99.9, max or count", r.Stat)
	}
	return nil
}

func (r *Requirement) setLimit(text string) error {
	if r.IsTimed() {
		limit, err := time.ParseDuration(text)
		if err != nil || limit < 0 {
			return fmt.Errorf("the limit of %s is a time with its unit, as in 60ms or 1.5s", r.Name())
		}
		r.Limit = float64(limit)
		return nil
	}
	if r.Measure == measure.ServerCPU {
		return r.setPercentOfCore(text)
	}
	if r.isBytes() {
		return r.setBytes(text)
	}
	if r.Measure == measure.Joined || r.Measure == measure.Played || r.Measure == measure.Dropped {
		text, r.Percent = strings.CutSuffix(text, "%")
	}
	if r.isRate() || r.IsTraffic() {
		text = strings.TrimSuffix(text, "/s") // as the table shows it
	}
	if !numberForm.MatchString(text) {
		if strings.HasPrefix(r.Measure, measure.CustomPrefix) && r.Stat == "" {
			return fmt.Errorf("%s is a count; for a time, name a statistic, as in %[1]s.p99", r.Measure)
		}
		return fmt.Errorf("the limit of %s is a plain number, as in 20 or 19.5", r.Name())
	}
	r.Limit, _ = strconv.ParseFloat(text, 64)
	if r.Percent && r.Limit > 100 {
		return errors.New("a percentage is at most 100%")
	}
	return nil
}

// Name is the measure with its statistic.
func (r Requirement) Name() string {
	if r.Stat == "" {
		return r.Measure
	}
	return r.Measure + "." + r.Stat
}

// IsTimed reports whether the limit is a time.
func (r Requirement) IsTimed() bool { return r.Stat != "" && r.Stat != Count }

// isRate reports whether the limit is in events a second.
func (r Requirement) isRate() bool {
	return r.Measure == measure.TickRate || r.Measure == measure.StateRate
}

// Replaces reports whether r takes the place of an earlier requirement. A floor
// and a ceiling on one figure stand side by side.
func (r Requirement) Replaces(earlier Requirement) bool {
	switch {
	case r.Measure != earlier.Measure, r.Group != earlier.Group:
		return false
	case r.Op == Off:
		return r.Stat == "" || r.Stat == earlier.Stat
	case r.Op.IsFloor() && earlier.Op.IsCeiling(), r.Op.IsCeiling() && earlier.Op.IsFloor():
		return false
	default:
		return r.Stat == earlier.Stat
	}
}

// Holds reports whether a figure meets the limit.
func (r Requirement) Holds(value float64) bool {
	switch r.Op {
	case AtMost:
		return value <= r.Limit
	case Below:
		return value < r.Limit
	case AtLeast:
		return value >= r.Limit
	case Above:
		return value > r.Limit
	default:
		return value == r.Limit
	}
}

// LimitText is the limit as the table shows it.
func (r Requirement) LimitText() string {
	figure := strconv.FormatFloat(r.Limit, 'f', -1, 64)
	switch {
	case r.Op == Near:
		return figure + "/s ± 1%"
	case r.IsTimed():
		figure = display.Duration(time.Duration(r.Limit))
	case r.IsTraffic():
		figure = r.TrafficText(r.Limit)
	case r.Percent:
		figure += "%"
	case r.isRate():
		figure += "/s"
	}
	return string(r.Op) + " " + figure
}

// Statistic takes r's percentile or maximum from d.
func (r Requirement) Statistic(d measure.Distribution) time.Duration {
	if r.Stat == Max {
		return d.Max
	}
	percentile, _ := strconv.ParseFloat(r.Stat[1:], 64)
	value, limit := d.Percentile(percentile), time.Duration(r.Limit)
	// A percentile is rounded up, which must not fail a server that reports Exactly the limit.
	if limit < value && measure.Indistinct(value, limit) {
		return limit
	}
	return value
}

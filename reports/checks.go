package reports

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/arena/arena/internal/text/display"
)

func (c Check) title() string {
	if c.Group == "" {
		return c.Name
	}
	if c.Felt {
		return c.Name + " (felt by " + c.Group + ")"
	}
	return c.Name + " (" + c.Group + ")"
}

func (r *Report) checksThat(match func(Check) bool) []Check {
	return slices.DeleteFunc(slices.Clone(r.Checks), func(c Check) bool { return !match(c) })
}

// measureOf splits a check's name into its measure and its statistic. Either may hold a dot, as in custom.a.b.p99.9.
func (r *Report) measureOf(c Check) (name, statistic string) {
	for name = c.Name; ; name = name[:strings.LastIndex(name, ".")] {
		_, timed := r.Metrics[name]
		_, counted := r.Counters[name]
		_, watched := r.trend(strings.TrimPrefix(name, "leak."))
		if timed || counted || watched || !strings.Contains(name, ".") {
			return name, strings.TrimPrefix(c.Name[len(name):], ".")
		}
	}
}

// isOn returns a test for the checks of some measures.
func (r *Report) isOn(measures ...string) func(Check) bool {
	return func(c Check) bool {
		name, _ := r.measureOf(c)
		return slices.Contains(measures, name)
	}
}

// checksOn returns the checks of some measures.
func (r *Report) checksOn(measures ...string) []Check { return r.checksThat(r.isOn(measures...)) }

func (r *Report) failedOn(measure string) bool {
	return slices.ContainsFunc(r.checksOn(measure), Check.Failed)
}

// isOff reports whether the user turned a measure off, and required nothing of it either.
func (r *Report) isOff(measure string) bool {
	return slices.Contains(r.Off, measure) && len(r.checksOn(measure)) == 0
}

// quantity is the figure that a check's value or limit starts with.
type quantity struct {
	value float64
	unit  string // "ms", "B", "%", or empty for a count or a rate
}

var (
	leadingFigure = regexp.MustCompile(`^[<>=+ ]*([0-9][0-9.hmµs]*)([kMG]?B|%)?`)
	byteUnits     = map[string]float64{"B": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9}
)

// quantityOf reads texts such as "<= 75ms", "19.2/s" and "+290MB an hour". Reports store a check only in words.
func quantityOf(text string) (q quantity, known bool) {
	match := leadingFigure.FindStringSubmatch(text)
	if match == nil {
		return q, false
	}
	value, err := strconv.ParseFloat(match[1], 64)
	if err != nil {
		duration, err := time.ParseDuration(match[1])
		return quantity{display.Milliseconds(duration), "ms"}, err == nil
	}
	if size, isBytes := byteUnits[match[2]]; isBytes {
		return quantity{value * size, "B"}, true
	}
	return quantity{value, match[2]}, true
}

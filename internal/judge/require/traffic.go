package require

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
)

// trafficPrefix may come before a measure of traffic, as it does in the JSON report.
const trafficPrefix = "traffic."

// byteUnits has no "kb", which may mean bits.
var byteUnits = map[string]float64{"": 1, "B": 1, "kB": 1e3, "KB": 1e3, "MB": 1e6, "KiB": 1 << 10, "MiB": 1 << 20}

// IsTraffic reports whether the limit is in bytes or messages a second.
func (r Requirement) IsTraffic() bool { return slices.Contains(measure.TrafficNames[:], r.Measure) }

func (r Requirement) isBytes() bool {
	return r.Measure == measure.UpBytes || r.Measure == measure.DownBytes
}

// TrafficText words a figure of r's measure.
func (r Requirement) TrafficText(perSecond float64) string {
	if r.isBytes() {
		return display.Bytes(perSecond) + "/s"
	}
	return display.PerSecond(perSecond)
}

func (r *Requirement) setBytes(text string) error {
	text = strings.TrimSuffix(text, "/s")
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	unit, known := byteUnits[text[len(number):]]
	if !known || !numberForm.MatchString(number) {
		return fmt.Errorf("the limit of %s is in bytes, as in 800, 20kB or 1.5MiB", r.Measure)
	}
	count, _ := strconv.ParseFloat(number, 64)
	r.Limit = count * unit
	return nil
}

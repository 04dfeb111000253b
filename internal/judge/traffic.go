package judge

import (
	"fmt"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/reports"
)

// traffic checks one playing bot's mean. A generator that is late can only lower that. One that fails leaves the
// mean of a run's start, in which a download weighs more.
func (e evidence) traffic(r require.Requirement) outcome {
	if e.Traffic.Seconds == 0 {
		return e.noSamples(r)
	}
	mean := e.Traffic.PerSecond(r.Measure)
	o := outcome{value: r.TrafficText(mean), ok: r.Holds(mean), certain: !e.cutShort && !e.IsLate()}
	if r.Op.IsCeiling() {
		o.certain = e.Count(measure.GeneratorFault) == 0
	}
	o.finding = fmt.Sprintf("%s was %s for one playing bot, and must be %s.", r.Measure, o.value, r.LimitText())
	return o
}

func trafficReport(t measure.Traffic) *reports.Traffic {
	if t.Seconds == 0 {
		return nil
	}
	return &reports.Traffic{
		UpBytesPerS: t.PerSecond(measure.UpBytes), DownBytesPerS: t.PerSecond(measure.DownBytes),
		UpMessagesPerS: t.PerSecond(measure.UpMessages), DownMessagesPerS: t.PerSecond(measure.DownMessages),
	}
}

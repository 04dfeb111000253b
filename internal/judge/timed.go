package judge

import (
	"fmt"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/text/display"
)

// samplesOf returns the samples of a timed measure that its checks cover.
func (e evidence) samplesOf(name string) measure.Timed {
	if name == measure.Wait {
		return e.queue.waits
	}
	return e.Timed[name]
}

func (e evidence) timed(r require.Requirement) outcome {
	samples := e.samplesOf(r.Measure)
	if samples.All.Count == 0 && r.Measure == measure.Wait && len(e.queue.leftover) > 0 {
		return outcome{value: "all excused", notReported: true}
	}
	if samples.All.Count == 0 || (e.States == 0 && r.Measure == measure.Arrival) {
		return e.noSamples(r)
	}
	value := r.Statistic(samples.All)
	o := outcome{value: display.Duration(value), ok: r.Holds(float64(value))}
	if !o.ok {
		o.finding = fmt.Sprintf("%s was %s, and must be %s.%s", r.Name(), o.value, r.LimitText(), longest(r.Measure, samples.Longest))
		o.certain = !r.Holds(float64(r.Statistic(samples.Known)))
	}
	if r.Stat == require.Max {
		worst := samples.Longest
		o.worst = stretch(worst.Bot, worst.Room, worst.At, worst.At+worst.Value, int(samples.All.CountOver(worst.Value/2)))
	}
	if kind := slices.Index(measure.CellNames[:], r.Measure); coversParts(r) && kind >= 0 {
		e.addLate(&o, r, e.Windows[cell.TooLate(kind)], cell.WindowShareLate)
		e.addLate(&o, r, e.Whole[cell.TooLate(kind)], cell.WholeShareLate)
	} else if coversParts(r) {
		e.addLate(&o, r, samples.BadRoom, cell.WholeShareLate)
	}
	o.certain = o.certain && r.Measure != measure.GeneratorLag
	if r.Measure == measure.Wait && !o.ok && e.queue.onlyUnsure {
		o.certain, o.explainsItself, o.finding = false, true, e.queue.unsureFinding()
	}
	return o
}

// addLate fails a p99 check for a bot or a room that had too many late samples, even when the run's p99 passes.
func (e evidence) addLate(o *outcome, r require.Requirement, f cell.Finding, allowed float64) {
	if !f.Missed() {
		return
	}
	percent, subject := display.Number(100*f.Figure)+"%", "for one bot"
	if f.Bot == cell.WholeRoom {
		subject = "in one room"
	}
	who, scope := e.whoMissed(f), ""
	if !isDiagnosed(r.Measure) && f.Room != "" {
		who = "room " + display.Name(f.Room)
	}
	if allowed == cell.WindowShareLate {
		scope = " in " + display.Duration(cell.WindowLength)
	}
	o.addPart(outcome{
		value: percent + " over " + subject, certain: f.Grade == cell.Missed, worst: stretchOf(f),
		finding: fmt.Sprintf("%s does not hold for %s: %s of the samples%s were over %s, and only %s%% may be.",
			r.Name(), who, percent, scope, display.Duration(time.Duration(r.Limit)), display.Number(100*allowed)),
	})
}

// isDiagnosed reports whether the diagnosis says who missed a check on a timed measure, and when.
func isDiagnosed(name string) bool {
	return name == measure.Wait || slices.Contains(measure.CellNames[:], name)
}

// longest points to the worst sample of a measure that the diagnosis does not cover.
func longest(name string, worst measure.Maximum) string {
	if isDiagnosed(name) {
		return ""
	}
	return fmt.Sprintf(" The longest took %s, from %s.", display.Duration(worst.Value), display.Moment(worst.At))
}

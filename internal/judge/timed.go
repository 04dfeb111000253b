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

// sampleNames say in plain words what one sample of a measure is.
var sampleNames = map[string]string{
	measure.Arrival:      "gap between two states",
	measure.Tick:         "tick",
	measure.InputAck:     "wait for an ack",
	measure.Join:         "join",
	measure.Wait:         "wait to play",
	measure.GeneratorLag: "delay of an input",
}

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
		o.finding = fmt.Sprintf("%s was %s, where %s is required. %s", r.Name(), o.value, r.LimitText(), longest(r.Measure, samples.Longest))
		o.certain = !r.Holds(float64(r.Statistic(samples.Known)))
	}
	if r.Stat == require.Max {
		worst := samples.Longest
		o.worst = stretch(worst.Bot, worst.Room, worst.At, worst.At+worst.Value, int(samples.All.CountOver(worst.Value/2)))
	}
	if kind := slices.Index(measure.CellNames[:], r.Measure); coversParts(r) && kind >= 0 {
		o.addLate(r, e.Windows[cell.TooLate(kind)], cell.WindowShareLate)
		o.addLate(r, e.Whole[cell.TooLate(kind)], cell.WholeShareLate)
	} else if coversParts(r) {
		o.addLate(r, samples.BadRoom, cell.WholeShareLate)
	}
	o.certain = o.certain && r.Measure != measure.GeneratorLag
	if r.Measure == measure.Wait && !o.ok && e.queue.onlyUnsure {
		o.certain, o.explainsItself, o.finding = false, true, e.queue.unsureFinding()
	}
	return o
}

// addLate fails a p99 check for a bot or a room that had too many late samples, even when the run's p99 passes.
func (o *outcome) addLate(r require.Requirement, f cell.Finding, allowed float64) {
	if !f.Missed() {
		return
	}
	percent, subject := display.Number(100*f.Figure)+"%", "for one bot"
	if f.Bot == cell.WholeRoom {
		subject = "in one room"
	}
	scope := ""
	if allowed == cell.WindowShareLate {
		scope = " in " + display.Duration(cell.WindowLength)
	}
	o.addPart(outcome{
		value: percent + " over " + subject, certain: f.Grade == cell.Missed, worst: stretchOf(f),
		finding: fmt.Sprintf("%s does not hold for %s: %s of its samples%s were over %s, where %s%% may be. They came %s.",
			r.Name(), whoMissed(f), percent, scope, display.Duration(time.Duration(r.Limit)), display.Number(100*allowed), during(f.From, f.To)),
	})
}

func longest(name string, worst measure.Maximum) string {
	sample, builtIn := sampleNames[name]
	if !builtIn {
		sample = "sample"
	}
	sentence := fmt.Sprintf("The longest %s took %s, and began %s", sample, display.Duration(worst.Value), where(worst.At, worst.Room))
	if worst.Bot != cell.WholeRoom {
		sentence += fmt.Sprintf(", for bot %d", worst.Bot)
	}
	return sentence + "."
}

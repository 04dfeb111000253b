package judge

import (
	"fmt"
	"time"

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
		o.certain = !r.Holds(float64(r.Statistic(samples.Corrected)))
	}
	if r.Stat == require.Max {
		worst := samples.Longest
		o.worst = stretch(worst.Bot, worst.Room, worst.At, worst.At+worst.Value, int(samples.All.CountOver(worst.Value/2)))
	}
	if coversParts(r) {
		e.addBadRooms(r, &o)
		addOutlier(r, samples.Outlier, &o)
	}
	o.certain = o.certain && r.Measure != measure.GeneratorLag && !e.mayBeStranded(r)
	return o
}

// mayBeStranded reports whether r limits waits, and the simulated networks may have caused all that are too long.
func (e evidence) mayBeStranded(r require.Requirement) bool {
	return r.Measure == measure.Wait && int64(e.AllGroups().Stranded) >= max(1, e.queue.waits.All.CountOver(time.Duration(r.Limit)))
}

// addBadRooms keeps a bad room from hiding in the crowd.
func (e evidence) addBadRooms(r require.Requirement, o *outcome) {
	var worst measure.Samples
	var part outcome
	bad := 0
	for _, room := range e.SortedRooms() {
		samples := room.SamplesOf(r.Measure)
		allowed := e.allowedOver(r, room)
		if float64(samples.Over) <= allowed {
			continue
		}
		bad++
		part.certain = part.certain || float64(samples.CorrectedOver) > allowed
		if samples.ShareOver() > worst.ShareOver() {
			worst = samples
		}
	}
	if bad == 0 {
		return
	}
	percent := display.Share(worst.Over, worst.Count)
	part.value = percent + " over in one room"
	part.finding = fmt.Sprintf("%s does not hold in %d of %s: %s of the samples%s were over %s, where 5%% may be. %s",
		r.Name(), bad, display.Plural(e.RoomCount(), "room"), percent, inRoom(worst.Longest.Room),
		display.Duration(time.Duration(r.Limit)), longest(r.Measure, worst.Longest))
	o.addPart(part)
}

// allowedOver is how many of a room's samples may exceed a limit. A room that played for a
// moment of a longer run gets the allowance of a whole window, or one late state would fail it.
func (e evidence) allowedOver(r require.Requirement, room *measure.RoomTotal) float64 {
	allowed := measure.MaxShareOver * float64(room.SamplesOf(r.Measure).Count)
	if (r.Measure == measure.Arrival || r.Measure == measure.InputAck || r.Measure == measure.Tick) && room.Span > 0 {
		allowed *= max(1, float64(min(measure.Window, e.length/2))/float64(room.Span))
	}
	return allowed
}

// addOutlier keeps one player, or a few seconds, from hiding there.
func addOutlier(r require.Requirement, outlier measure.Outlier, o *outcome) {
	if outlier.Bots == 0 {
		return
	}
	percent, room := display.Share(outlier.Over, outlier.Count), outlier.Longest.Room
	o.addPart(outcome{
		value:   percent + " over for one bot",
		certain: outlier.Certain,
		worst:   stretch(outlier.Bot, room, outlier.From, outlier.To, outlier.Bots),
		finding: fmt.Sprintf("%s does not hold for %s%s: %s of its samples %s were over %s, and the longest took %s.",
			r.Name(), who(outlier.Bot, room), alike(outlier.Bot, outlier.Bots), percent, during(outlier.From, outlier.To),
			display.Duration(time.Duration(r.Limit)), display.Duration(outlier.Longest.Value)),
	})
}

func longest(name string, worst measure.Maximum) string {
	sample, builtIn := sampleNames[name]
	if !builtIn {
		sample = "sample"
	}
	sentence := fmt.Sprintf("The longest %s took %s, and began %s", sample, display.Duration(worst.Value), where(worst.At, worst.Room))
	if worst.Bot != measure.WholeRoom {
		sentence += fmt.Sprintf(", for bot %d", worst.Bot)
	}
	return sentence + "."
}

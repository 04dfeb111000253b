package judge

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
)

// sampleNames say in plain words what one sample of a measure is.
var sampleNames = map[string]string{
	measure.Arrival:      "gap between two states",
	measure.Tick:         "tick",
	measure.InputAck:     "wait for an ack",
	measure.Join:         "join",
	measure.GeneratorLag: "delay of an input",
}

func (e evidence) timed(r Requirement) outcome {
	samples := e.Timed[r.measure]
	if samples.All.Count == 0 || (e.States == 0 && r.measure == measure.Arrival) {
		return e.noSamples(r)
	}
	value := r.statistic(samples.All)
	o := outcome{value: display.Duration(value), ok: r.holds(float64(value))}
	if !o.ok {
		o.finding = fmt.Sprintf("%s was %s, where %s is required. %s", r.name(), o.value, r.limitText(), longest(r.measure, samples.Peak))
		o.certain = !r.holds(float64(r.statistic(samples.Net)))
	}
	if r.coversRooms() {
		e.findBadRooms(r, &o)
	}
	o.certain = o.certain && r.measure != measure.GeneratorLag
	return o
}

// findBadRooms keeps a bad room from hiding in the crowd.
func (e evidence) findBadRooms(r Requirement, o *outcome) {
	var worst measure.Share
	var worstShare float64
	bad := 0
	for _, name := range slices.Sorted(maps.Keys(e.Rooms)) {
		part := e.Rooms[name].Shares[r.measure]
		allowed := measure.MaxShareOver * float64(part.Count)
		if float64(part.Over) <= allowed {
			continue
		}
		bad++
		o.certain = o.certain || float64(part.NetOver) > allowed
		if share := float64(part.Over) / float64(part.Count); share > worstShare {
			worst, worstShare = part, share
		}
	}
	if bad == 0 || !o.ok {
		return
	}
	percent := display.Share(worst.Over, worst.Count)
	o.ok = false
	o.value += fmt.Sprintf(", but %s over in one room", percent)
	o.finding = fmt.Sprintf("%s holds overall, but not in %d of %s: %s of the samples%s were over %s, where 5%% may be. %s",
		r.name(), bad, display.Plural(len(e.Rooms), "room"), percent, inRoom(worst.Peak.Room),
		display.Duration(time.Duration(r.limit)), longest(r.measure, worst.Peak))
}

func longest(name string, peak measure.Peak) string {
	sample, builtIn := sampleNames[name]
	if !builtIn {
		sample = "sample"
	}
	return fmt.Sprintf("The longest %s took %s, and began %s.", sample, display.Duration(peak.Value), where(peak.At, peak.Room))
}

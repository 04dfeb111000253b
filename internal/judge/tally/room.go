package tally

import (
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

// Room adds up what all bots saw of one room. The room is judged as if it were one average bot, by the same rules. That finds a
// bad room even if no bot stayed in it for long.
type Room struct {
	Name    string
	Cohort  int
	Whole   cell.Cell // summed over bots
	Samples []measure.Samples
	Size    int  // the most bots that played at once
	Shared  bool // several rooms have this name
	// Badness ranks rooms, once they are judged. A room above 1 fails a check.
	Badness float64

	span      time.Duration // how long the room had a bot in play, before the current second
	current   roomSecond
	window    *cell.Window // nil in the first second, which is all that many rooms last
	inWindows cell.Subject
	heard     time.Duration
	ticks     countedTicks
}

// roomSecond is one second of one room, from all loops.
type roomSecond struct {
	number       int
	play, pauses cell.Cell
	bots         int
	openGap      measure.Maximum
}

// span returns how long the room had a bot in play during this second.
func (s *roomSecond) span() time.Duration {
	all := s.play
	all.Add(&s.pauses)
	return min(all.Time(), all.To-all.From)
}

// SamplesOf returns the room's part of a timed measure. The longest gap may be one that is still open.
func (r *Room) SamplesOf(name string) (samples measure.Samples) {
	if i := r.indexOf(name); i >= 0 {
		samples = r.Samples[i]
	}
	if name == measure.Arrival {
		samples.Longest.Merge(r.current.openGap)
	}
	return samples
}

func (r *Room) indexOf(name string) int {
	return slices.IndexFunc(r.Samples, func(s measure.Samples) bool { return s.Measure == name })
}

// TickRate is the room's mean, or 0 if it has no ticks.
func (r *Room) TickRate() float64 {
	if ticks := r.Whole.Rates[cell.Ticks]; ticks.Time > 0 {
		return ticks.Came / ticks.Time.Seconds()
	}
	return 0
}

func (r *Room) addSamples(parts ...measure.Samples) {
	for _, part := range parts {
		if i := r.indexOf(part.Measure); i >= 0 {
			r.Samples[i].Merge(part)
		} else if part.Late.Count > 0 {
			r.Samples = append(r.Samples, part)
		}
	}
}

// add merges what one loop saw of the room. Any findings on its 5 s windows go into the batch's stats.
func (r *Room) add(part *measure.Room, batch *measure.Batch, cohort *measure.Cohort, tickTimes *measure.Series) {
	r.heard, r.Shared = max(r.heard, batch.To), r.Shared || part.Shared
	r.Whole.Add(&part.Play)
	r.Whole.Add(&part.Pauses)
	r.addSamples(part.Samples...)
	r.countTicks(part, batch.Worker, cohort, tickTimes)

	// A part from a loop that lags joins the current second.
	if number := int(batch.From / time.Second); number > r.current.number {
		r.closeSecond(cohort, &batch.Stats[r.Cohort])
		r.current.number = number
	}
	r.current.openGap.Merge(part.OpenGap)
	r.Whole.Cover(cell.Span{From: part.OpenGap.At, To: part.OpenGap.At + part.OpenGap.Value})
	r.current.play.Add(&part.Play)
	r.current.pauses.Add(&part.Pauses)
	if int(batch.From/time.Second) == r.current.number && batch.From/time.Second != batch.To/time.Second {
		r.current.bots += part.Bots // only a loop's batch that ends the second, so no bot counts twice
	}
	r.Size = max(r.Size, r.current.bots, part.Bots)
}

func (r *Room) countTicks(part *measure.Room, worker int, cohort *measure.Cohort, tickTimes *measure.Series) {
	var counted measure.Samples
	for seen := range part.TickLog.All() {
		if r.ticks == nil {
			r.ticks = newCountedTicks(*cohort)
		}
		if r.ticks.isNew(seen, worker) {
			x := measure.NewSample(seen.At-seen.Work, seen.Work, 0)
			tickTimes.Add(x, r.Name)
			counted.Add(x, tickTimes, r.Name)
		}
	}
	r.addSamples(counted)
}

// closeSecond slides the window on. Each second weighs the same, however many bots saw it.
func (r *Room) closeSecond(cohort *measure.Cohort, stats *measure.Stats) {
	second, span := r.current.play, r.current.span()
	r.span += span
	r.current = roomSecond{}
	if second.Time() == 0 {
		return
	}
	if r.window == nil {
		r.window = &cell.Window{}
	}
	average := second.Scaled(float64(min(span, second.Time(), time.Second)) / float64(second.Time()))
	r.window.Add(average, func(window *cell.Cell) {
		soFar := r.average()
		r.inWindows.Report(cohort.Limits.Rates.JudgeWindow(window, &soFar), r.Name, &stats.Windows)
	})
}

// average returns the room's whole life as one bot would have seen it.
func (r *Room) average() cell.Cell {
	if r.Whole.Time() == 0 {
		return cell.Cell{}
	}
	return r.Whole.Scaled(float64(r.span+r.current.span()) / float64(r.Whole.Time()))
}

// judge applies the rule for the whole to the room's life so far, adds the findings to stats, and sets Badness.
func (r *Room) judge(cohort *measure.Cohort, runLength time.Duration, stats *measure.Stats) {
	limits, average := &cohort.Limits, r.average()
	found := limits.Rates.JudgeWhole(&average, cell.Whole{RunLength: runLength})
	(&cell.Subject{Bot: cell.WholeRoom}).Report(found, r.Name, &stats.Whole)
	r.Badness = 0
	for _, f := range found {
		r.Badness = max(r.Badness, f.Excess)
	}
	if r.inWindows.HasMissed() {
		r.Badness = max(r.Badness, 2)
	}
	if limits.LongestGap > 0 {
		r.Badness = max(r.Badness, float64(r.SamplesOf(measure.Arrival).Longest.Value)/float64(limits.LongestGap))
	}
	for _, samples := range r.Samples {
		f := samples.Late.Judge(cell.WholeShareLate * samples.Late.Count)
		if f.Missed() && !slices.Contains(measure.CellNames[:], samples.Measure) {
			f.Bot, f.Room, f.Rooms = cell.WholeRoom, r.Name, 1
			stats.AddTimed(samples.Measure, measure.Timed{BadRoom: f})
			r.Badness = max(r.Badness, f.Excess)
		}
	}
}

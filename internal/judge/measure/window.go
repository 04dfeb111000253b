package measure

import "time"

// A rate must also hold, less strictly, in every Window of play.
const (
	Window          = 5 * time.Second
	WindowTolerance = 0.1

	windowSteps = 20
	windowStep  = Window / windowSteps
)

// Slump is the slowest Window that was too far under its rate, if any was.
type Slump struct {
	Bots int // how many had one

	Pace
	Certain bool // the generator's stalls do not explain it
}

// slumpOf judges one window of events that come eventsPerState at a time.
func slumpOf(pace Pace, floor, eventsPerState float64) (slump Slump, found bool) {
	pace.Tolerance = max(WindowTolerance*floor, toleratedEvents*eventsPerState/Window.Seconds())
	if !pace.Under(floor) {
		return Slump{}, false
	}
	return Slump{Pace: pace, Certain: pace.Toward(floor).Under(floor)}, true
}

func (s *Slump) merge(other Slump) {
	bots := s.Bots + other.Bots
	switch {
	case other.Certain && !s.Certain:
		*s = other
	case other.Certain == s.Certain:
		s.KeepSlowest(other.Pace)
	}
	s.Bots = bots
}

// window slides over one bot's play, through all its rounds and sessions, and counts ticks or states.
type window struct {
	events float64       // in the step that is being filled
	filled time.Duration // of that step
	steps  int           // that are full
	past   *[windowSteps]step
}

type step struct {
	events  float32
	beganMs uint32
}

// add spreads events evenly over the time that led up to now, so that it does not
// matter where the steps fall. It calls full for each whole window that this ends.
func (w *window) add(events float64, elapsed, now time.Duration, full func(Rate)) {
	if elapsed > 2*Window { // all further windows would be alike
		events *= float64(2*Window) / float64(elapsed)
		now -= elapsed - 2*Window
		elapsed = 2 * Window
	}
	for w.filled+elapsed >= windowStep {
		rest := windowStep - w.filled
		part := events * float64(rest) / float64(elapsed)
		w.events += part
		events -= part
		elapsed -= rest
		w.endStep(now-elapsed, full)
	}
	w.events += events
	w.filled += elapsed
}

func (w *window) endStep(at time.Duration, full func(Rate)) {
	if w.past == nil {
		w.past = new([windowSteps]step)
	}
	w.past[w.steps%windowSteps] = step{events: float32(w.events), beganMs: uint32(max(0, at-windowStep).Milliseconds())}
	w.steps++
	w.events, w.filled = 0, 0
	if w.steps < windowSteps {
		return
	}
	oldest := w.past[w.steps%windowSteps]
	rate := Rate{Time: Window, From: time.Duration(oldest.beganMs) * time.Millisecond, To: at}
	for _, s := range w.past {
		rate.Events += float64(s.events)
	}
	full(rate)
}

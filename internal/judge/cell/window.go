package cell

import "time"

// WindowLength is how much play a Window covers.
const WindowLength = windowSeconds * time.Second

const windowSeconds = 5

// Window slides over the play of one bot or room, a second at a time. It skips waits, so short rounds cannot hide a slow spell.
type Window struct {
	filling Cell
	past    [windowSeconds]Cell // a ring
	closed  int
}

// Add takes the next stretch of play, and calls full with the latest 5 s each time that a second is complete.
// A cell of several seconds, which holds a long gap, is spread evenly over them.
func (w *Window) Add(c Cell, full func(*Cell)) {
	if c.Time() > 2*WindowLength { // a longer gap would only give more windows with the same figures
		c = c.Scaled(float64(2*WindowLength) / float64(c.Time()))
		c.To = c.From + 2*WindowLength
	}
	for w.filling.Time()+c.Time() >= time.Second {
		share := float64(time.Second-w.filling.Time()) / float64(c.Time())
		part := c.Scaled(share)
		c = c.Scaled(1 - share)
		part.To = part.From + time.Duration(share*float64(part.To-part.From))
		c.From = part.To
		w.filling.Add(&part)
		w.closeSecond(full)
	}
	w.filling.Add(&c)
}

// End closes the second that is being filled, and calls full with the last 5 s.
func (w *Window) End(full func(*Cell)) {
	if w.closed < windowSeconds || w.filling == (Cell{}) {
		return
	}
	oldest := &w.past[w.closed%windowSeconds]
	rest := oldest.Scaled(1 - w.filling.Time().Seconds())
	rest.From = min(rest.To, rest.From+w.filling.Time())
	w.filling.Add(&rest)
	w.closeSecond(full)
}

func (w *Window) closeSecond(full func(*Cell)) {
	w.past[w.closed%windowSeconds], w.filling = w.filling, Cell{}
	w.closed++
	if w.closed < windowSeconds {
		return
	}
	for i := range w.past {
		w.filling.Add(&w.past[i])
	}
	full(&w.filling)
	w.filling = Cell{}
}

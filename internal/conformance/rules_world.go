package conformance

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/arena/arena/proto"
)

const (
	side       = 1000
	speed      = 200                    // units a second
	rounding   = 1                      // units on each axis
	motionSpan = 500 * time.Millisecond // how long one movement is watched

	horizontal = proto.Left | proto.Right
	vertical   = proto.Up | proto.Down
)

var worldRules = []rule{
	{name: "speed", expected: "200 units a second in each direction", try: straight},
	{name: "diagonals", expected: "no faster or slower with two keys", try: diagonals},
	{name: "opposite-keys", expected: "opposite keys cancel", try: oppositeKeys},
	{name: "fast-sender", expected: "no faster with 5 Inputs a tick", try: fastSender},
	{name: "walls", expected: "a player stops at 0 and at 1000", try: walls},
	{name: "ticks", expected: "one State for each tick, in order", try: ticks},
	{name: "tick-rate", expected: "Welcome's rate, within 1% or 2 ticks", try: tickRate, timed: true},
}

// inward returns the key on each axis that leads away from the nearer wall.
func (p *player) inward() (across, down proto.Keys) {
	across, down = proto.Right, proto.Down
	if p.me.X > side/2 {
		across = proto.Left
	}
	if p.me.Y > side/2 {
		down = proto.Up
	}
	return across, down
}

func axis(held, less, more proto.Keys) (direction float64) {
	if held&less != 0 {
		direction--
	}
	if held&more != 0 {
		direction++
	}
	return direction
}

func keyNames(held proto.Keys) string {
	var names []string
	for bit, name := range []string{"up", "down", "left", "right"} {
		if held&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	if names == nil {
		return "no keys"
	}
	return strings.Join(names, "+")
}

// expectMotion watches a player whose keys are acked already, and returns the speed that it saw.
func (p *player) expectMotion(held proto.Keys, eachTick func()) (unitsPerSecond float64) {
	from, start := p.me, p.latest.Tick
	p.watch(p.ticks(motionSpan), eachTick)
	seconds := float64(p.latest.Tick-start) / float64(p.welcome.TickRate)
	dx, dy := axis(held, proto.Left, proto.Right), axis(held, proto.Up, proto.Down)
	scale := speed * seconds / max(1, math.Hypot(dx, dy))
	dx, dy = dx*scale, dy*scale
	x, y := float64(from.X)+dx, float64(from.Y)+dy
	if min(x, y) < -rounding || max(x, y) > side+rounding {
		p.repeat("a wall was in the way")
	}
	movedX, movedY := float64(p.me.X)-float64(from.X), float64(p.me.Y)-float64(from.Y)
	if max(math.Abs(movedX-dx), math.Abs(movedY-dy)) > rounding+1e-9 || seconds == 0 {
		p.failf("%s: moved (%.0f, %.0f) in %d ticks, not (%.0f, %.0f)", keyNames(held), movedX, movedY, p.latest.Tick-start, dx, dy)
	}
	return math.Hypot(movedX, movedY) / seconds
}

// expectMotions holds each set of keys in turn.
func (p *player) expectMotions(legs ...proto.Keys) (saw string) {
	var sum float64
	for _, held := range legs {
		p.press(held)
		sum += p.expectMotion(held, func() {})
	}
	return fmt.Sprintf("%.0f units a second", sum/float64(len(legs)))
}

func straight(a *attempt) string {
	p := a.join()
	across, down := p.inward()
	return p.expectMotions(across, across^horizontal, down, down^vertical)
}

func diagonals(a *attempt) string {
	p := a.join()
	across, down := p.inward()
	in := across | down
	return p.expectMotions(in, in, in^horizontal, in^vertical, in^horizontal^vertical)
}

func oppositeKeys(a *attempt) string {
	p := a.join()
	across, down := p.inward()
	p.expectMotions(horizontal|down, vertical|across, horizontal|vertical)
	return "no move on a cancelled axis"
}

func fastSender(a *attempt) string {
	p := a.join()
	across, _ := p.inward()
	p.press(across)
	return fmt.Sprintf("%.0f units a second", p.expectMotion(across, func() {
		for range 5 {
			p.send(p.inputs(1, across))
		}
	}))
}

func walls(a *attempt) string {
	p := a.join()
	across, down := p.inward()
	for _, key := range []proto.Keys{across ^ horizontal, across, down ^ vertical, down} {
		a.step = keyNames(key)
		position, wall := &p.me.X, uint16(0)
		if key&vertical != 0 {
			position = &p.me.Y
		}
		if key&(proto.Right|proto.Down) != 0 {
			wall = side
		}
		p.press(key)
		// A quarter more than it takes to cross the arena.
		for left := p.ticks(side * time.Second / speed * 5 / 4); left > 0 && *position != wall && *position <= side; left-- {
			p.watch(1, func() {})
		}
		p.watch(2, func() {
			if *position != wall {
				a.failf("at %d, not %d", *position, wall)
			}
		})
	}
	return "stopped at all four"
}

func ticks(a *attempt) string {
	p := a.join()
	previous, n := p.latest.Tick, p.ticks(3*time.Second)
	p.watch(n, func() {
		if p.latest.Tick != previous+1 {
			a.failf("tick %d after tick %d", p.latest.Tick, previous)
		}
		previous++
	})
	return fmt.Sprintf("%d ticks in a row", n)
}

// tickRate compares the least delayed State of an early second with that of a
// later one, so that jitter on the way does not change the rate.
func tickRate(a *attempt) string {
	const span = 8 * time.Second
	p := a.join()
	period := time.Second / time.Duration(p.welcome.TickRate)
	start, first := time.Now(), p.latest.Tick
	mostPunctual := func() (at time.Duration, tick uint32) {
		best := time.Duration(math.MaxInt64)
		p.watch(p.ticks(time.Second), func() {
			now, n := time.Since(start), p.latest.Tick-first
			if late := now - time.Duration(n)*period; late < best {
				best, at, tick = late, now, n
			}
		})
		return at, tick
	}
	fromAt, fromTick := mostPunctual()
	for time.Since(start) < span {
		p.watch(1, func() {})
	}
	toAt, toTick := mostPunctual()
	got, want := float64(toTick-fromTick), float64(toAt-fromAt)/float64(period)
	saw := fmt.Sprintf("%.1f ticks a second", got/(toAt-fromAt).Seconds())
	if math.Abs(got-want) > max(2, want/100) {
		a.failf("%s, not %d", saw, p.welcome.TickRate)
	}
	return saw
}

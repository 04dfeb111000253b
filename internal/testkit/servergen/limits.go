package servergen

import (
	"math"
	"slices"
	"time"
)

// The oracle's version of each default check. The first bound of each grade lies inside the limit, and the second outside it.

const window = 5 * time.Second

type sample struct {
	at    time.Duration
	value float64
}

// gradeGaps stands for arrival: p99 within 1.5 periods, and max within 5.
func (o *oracle) gradeGaps(bot int, p *play) {
	var gaps []sample
	last := p.gapFrom
	for _, s := range append(slices.Clip(p.states), state{at: p.to}) {
		gap := (s.at - last).Seconds() / o.period
		o.grade(bot, "a gap, in periods", gap, 1.4, 5.5+o.blur())
		gaps, last = append(gaps, sample{last, gap}), s.at
	}
	o.gradeShareOver(bot, "gaps", gaps, 1.6+o.blur())
}

// gradeAcks stands for input_ack: p99 within 3 periods. The judge's wait starts up to 12 ms sooner, when the input was planned.
func (o *oracle) gradeAcks(bot int, p *play) {
	if o.game.Acks == NoAcks {
		return
	}
	var waits []sample
	rest := p.states
	for _, in := range p.inputs {
		for len(rest) > 0 && (rest[0].ack < in.seq || rest[0].at < in.at) {
			rest = rest[1:]
		}
		acked := p.to
		if len(rest) > 0 {
			acked = rest[0].at
		}
		wait := (acked - in.at).Seconds() / o.period
		o.grade(bot, "an ack, in periods", wait, 2.9-0.012/o.period, never)
		waits = append(waits, sample{in.at, wait})
	}
	o.gradeShareOver(bot, "acks", waits, 3.3+o.frame)
}

// gradeShareOver stands for the rule on any stretch of one bot's play: its late samples may exceed a tenth of all
// by half a second's worth. The oracle allows an eighth, and three quarters of a second.
func (o *oracle) gradeShareOver(bot int, what string, samples []sample, limit float64) {
	excess := 0.0 // of the worst stretch that ends with this sample
	for _, s := range samples {
		excess -= 0.125
		if s.value > limit {
			excess++
		}
		excess = max(0, excess)
		o.grade(bot, "late "+what+" past an eighth of a stretch", excess, never, 0.75*o.game.StateRate+2)
	}
}

// live returns a play's states without its history: those within one period of the first.
func (o *oracle) live(p *play) []state {
	first := slices.IndexFunc(p.states, func(s state) bool { return (s.at - p.states[0].at).Seconds() >= o.period })
	if first < 0 {
		return nil
	}
	return p.states[first:]
}

// caughtUp is how many of a play's live states may only make up for a delay between its history and the first of them.
func (o *oracle) caughtUp(p *play, live []state) float64 {
	before := p.states[len(p.states)-len(live)-1]
	return max(0, (live[0].at-before.at).Seconds()/o.period-1)
}

// speedUp is how much faster a server ticks if it cuts its period to whole milliseconds, which the upper limits allow.
func (o *oracle) speedUp() float64 {
	period := 1000 / max(o.game.TickRate, o.game.StateRate)
	return period / math.Floor(period)
}

// gradeRate stands for both rates: within 1%, or two ticks or one state if that is more.
// Several rounds together can keep a server from being Healthy, but only one round makes it Bad.
func (o *oracle) gradeRate(bot int, of string, plays []*play, oneRound bool) {
	var due, came, silence, caughtUp float64
	for _, p := range plays {
		if states := o.live(p); len(states) > 0 {
			due += (p.lastState() - states[0].at).Seconds() / o.period
			came += float64(len(states) - 1)
			caughtUp += o.caughtUp(p, states)
			silence += max(0, (p.to-p.lastState()).Seconds()/o.period-1)
		}
	}
	healthy, bad := max(0.65, 0.005*due), never
	if oneRound {
		bad = max(3, 2*o.game.StateRate/o.game.TickRate+1, 0.015*due) + o.spare()
	}
	if o.ceiling == Bad {
		silence = 0
	} else {
		caughtUp = 0
	}
	o.grade(bot, "states missing in "+of, due+silence-came, healthy, bad)
	o.grade(bot, "states too many in "+of, came-caughtUp-due*o.speedUp(), healthy, bad)
}

// spare is how many missing states a lossy link may seem to account for, by losing other datagrams just then, or a client's frames hide.
func (o *oracle) spare() float64 {
	if o.game.Link.Loss > 0 && o.game.Transport != TCP {
		return 1
	}
	return o.blur()
}

// gradeWindows stands for the rule on any 5 s: within 10%, or two states if that is more.
func (o *oracle) gradeWindows(bot int, p *play) {
	states, end := o.live(p), 0
	due := window.Seconds() / o.period
	for first, s := range states {
		if s.at+window > p.to {
			break
		}
		for end < len(states) && states[end].at <= s.at+window {
			end++
		}
		came, healthy, bad := float64(end-first-1), max(1.5, 0.05*due), max(4, 0.125*due+1)+o.spare()
		o.grade(bot, "states missing in 5 s", due-came, healthy, bad)
		o.grade(bot, "states too many in 5 s", came-due*o.speedUp(), healthy, bad)
	}
}

// gradeWork stands for tick: p99 within half a period, with no more than 5% over that for one bot.
func (o *oracle) gradeWork(bot int, plays []*play) {
	var all, over float64
	for _, p := range plays {
		for _, s := range p.states {
			o.grade(bot, "a tick, in periods", s.work.Seconds()*o.game.TickRate, 0.49, never)
		}
		for _, s := range o.live(p) {
			all++
			if s.work.Seconds()*o.game.TickRate > 0.51 {
				over++
			}
		}
	}
	o.grade(bot, "the share of its ticks that were long", over/max(all, o.game.Duration.Seconds()/o.period), never, 0.15)
}

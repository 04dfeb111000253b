package servergen

import (
	"fmt"
	"math"
	"time"
)

// Grade is what the players got. Between clearly healthy and clearly bad, any verdict will do.
type Grade int

// The grades, from best to worst.
const (
	Healthy Grade = iota
	Unclear
	Bad
)

func (g Grade) String() string { return [...]string{"healthy", "unclear", "bad"}[g] }

// Truth is the worst that any player suffered.
type Truth struct {
	Grade Grade
	Why   string
}

// oracle grades every sample against the limits in docs/verdict.md, with a margin on either side.
type oracle struct {
	game   Game
	period float64 // between two states, in seconds
	truth  Truth
}

func consultOracle(game Game, players []*player) Truth {
	o := &oracle{game: game, period: 1 / game.StateRate}
	states, timeIn := map[int]int{}, map[int]time.Duration{}
	for _, p := range players {
		timeIn[p.bot] += max(0, p.went-p.came)
		for _, play := range p.plays {
			states[p.bot] += len(play.states)
			o.gradeGaps(p.bot, play)
			o.gradeRates(p.bot, play)
			o.gradeAcks(p.bot, play)
			o.gradeWork(p.bot, play)
		}
	}
	for bot := range game.Bots {
		if states[bot] == 0 {
			o.gradeUnplayed(bot, timeIn[bot])
		}
	}
	return o.truth
}

// grade notes a figure that is healthy up to one bound, and bad past another.
func (o *oracle) grade(bot int, what string, figure, healthy, bad float64) {
	grade := Healthy
	if figure > bad {
		grade = Bad
	} else if figure > healthy {
		grade = Unclear
	}
	if grade > o.truth.Grade {
		o.truth = Truth{grade, fmt.Sprintf("bot %d: %s: %.3g", bot, what, figure)}
	}
}

// A bot that never played may have been one of too few to fill a room, or have stayed for less than a queue takes.
func (o *oracle) gradeUnplayed(bot int, timeIn time.Duration) {
	g := o.game
	inFullRoom := (bot/g.RoomSize+1)*g.RoomSize <= g.Bots && g.Bots%g.RoomSize == 0
	bad := math.Inf(1)
	if inFullRoom && g.Names != OneName {
		bad = max(g.Duration/2, 2*(g.Queue+g.Results)).Seconds()
	}
	o.grade(bot, "seconds without play", timeIn.Seconds(), -1, bad)
}

type sample struct{ at, value float64 }

func (o *oracle) gradeGaps(bot int, p *play) {
	var gaps []sample
	last := p.from
	for _, s := range append(p.states[:len(p.states):len(p.states)], state{at: p.to}) {
		gap := (s.at - last).Seconds() / o.period
		o.grade(bot, "a gap, in periods", gap, 1.4, 5.5)
		gaps, last = append(gaps, sample{last.Seconds(), gap}), s.at
	}
	o.gradeShareOver(bot, "gaps", gaps, 1.6)
}

func (o *oracle) gradeAcks(bot int, p *play) {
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
		o.grade(bot, "an ack, in periods", wait, 2.7, math.Inf(1))
		waits = append(waits, sample{in.at.Seconds(), wait})
	}
	o.gradeShareOver(bot, "acks", waits, 3.3)
}

// gradeShareOver finds the 5 s with the most samples past a limit.
func (o *oracle) gradeShareOver(bot int, what string, samples []sample, limit float64) {
	for first := range samples {
		count, over := 0.0, 0.0
		for _, s := range samples[first:] {
			if s.at >= samples[first].at+5 {
				break
			}
			count++
			if s.value > limit {
				over++
			}
		}
		if over >= 8 && count >= 4*o.game.StateRate {
			o.grade(bot, "the share of "+what+" that were late in 5 s", over/count, 0, 0.25)
		}
	}
}

func (o *oracle) gradeRates(bot int, p *play) {
	rate := o.game.StateRate
	if n := len(p.states); n > 1 {
		expected := (p.states[n-1].at - p.states[0].at).Seconds() * rate
		missing, jitter := expected-float64(n-1), min(0.6, max(0.3, 0.005*expected))
		o.grade(bot, "states missing in a round", missing, jitter, max(3, 0.015*expected))
		o.grade(bot, "states too many in a round", -missing, jitter, math.Inf(1))
	}
	end := 0
	for first, s := range p.states {
		if s.at+5*time.Second > p.to {
			break
		}
		for end < len(p.states) && p.states[end].at <= s.at+5*time.Second {
			end++
		}
		missing := 5*rate - float64(end-first-1)
		o.grade(bot, "states missing in 5 s", missing, 1, max(4, 0.125*5*rate+1))
	}
}

func (o *oracle) gradeWork(bot int, p *play) {
	over := 0
	for _, s := range p.states {
		share := s.work.Seconds() * o.game.TickRate
		o.grade(bot, "a tick, in periods", share, 0.49, math.Inf(1))
		if share > 0.51 {
			over++
		}
	}
	whole := o.game.Duration.Seconds() * o.game.StateRate
	o.grade(bot, "the share of the run's ticks that were long", float64(over)/whole, 0, 0.15)
}

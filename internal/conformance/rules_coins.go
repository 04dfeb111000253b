package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/proto"
)

const (
	coinCount     = 10
	reach         = 20
	roundingError = rounding * math.Sqrt2 // how far rounding can put a distance off
)

var coinRules = []rule{
	{name: "coins", expected: "10 coins, inside the arena", try: coins},
	{name: "pickup", expected: "a coin within 20 units scores and moves", try: pickup},
}

// coins walks about, because a count that changes on the way means a view radius rather than too few coins.
func coins(a *attempt) string {
	p := a.join()
	fewest, most := len(p.latest.Coins), len(p.latest.Coins)
	count := func() {
		fewest, most = min(fewest, len(p.latest.Coins)), max(most, len(p.latest.Coins))
		for _, coin := range p.latest.Coins {
			if max(coin.X, coin.Y) > side {
				a.failf("a coin at (%d, %d)", coin.X, coin.Y)
			}
		}
	}
	across, down := p.inward()
	for _, keys := range []proto.Keys{across, down, across ^ horizontal} {
		p.press(keys)
		p.watch(p.ticks(3*time.Second), count)
	}
	switch {
	case most > coinCount || most == fewest && most < coinCount:
		a.failf("%s", display.Plural(most, "coin"))
	case fewest < coinCount:
		a.settle(NotTried, fmt.Sprintf("%d to %d coins; turn any view radius off", fewest, most))
	}
	return "10 in every State"
}

func pickup(a *attempt) string {
	const enough = 3
	p := a.join()
	taken := 0
	for left := p.ticks(10 * time.Second); left > 0 && taken < enough; left-- {
		before, score := p.latest, p.me.Score
		p.send(p.inputs(1, p.towardsCoin()))
		p.watch(1, func() {
			if p.latest.Tick == before.Tick+1 {
				points := int(p.me.Score) - int(score)
				p.expectPickups(before.Coins, points)
				taken += points
			}
		})
	}
	if taken == 0 {
		a.repeat("never came within reach of a coin")
	}
	return display.Plural(taken, "coin") + " taken"
}

// expectPickups judges one step, from the coins that lay there before it.
func (p *player) expectPickups(before []proto.Coin, points int) {
	sure, possible := 0, 0
	for _, coin := range before {
		distance := p.distanceTo(coin)
		if distance <= reach+roundingError {
			possible++
		}
		if distance <= reach-roundingError {
			sure++
			if slices.Contains(p.latest.Coins, coin) {
				p.failf("a coin %.0f units away stayed", distance)
			}
		}
	}
	if points < sure || points > possible {
		p.failf("%s for %s in reach", display.Plural(points, "point"), display.Plural(possible, "coin"))
	}
}

func (p *player) distanceTo(coin proto.Coin) float64 {
	return math.Hypot(float64(coin.X)-float64(p.me.X), float64(coin.Y)-float64(p.me.Y))
}

// towardsCoin returns the keys that lead to the nearest coin or, with none in view, to the middle.
func (p *player) towardsCoin() proto.Keys {
	if rand.N(5) == 0 {
		return rand.N(horizontal | vertical) // long steps could otherwise jump over a coin for ever
	}
	if len(p.latest.Coins) == 0 {
		return client.Chase(p.me, []proto.Coin{{X: side / 2, Y: side / 2}})
	}
	return client.Chase(p.me, p.latest.Coins)
}

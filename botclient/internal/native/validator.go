package native

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/proto"
)

// The game's rules, from PROTOCOL.md. The server has its own copy: the judge is independent of the judged.
const (
	arenaSize = 1000
	speed     = 200 // units a second
)

// arrivalGrace is how many states may come before the bot's own player is in them.
const arrivalGrace = 2

// validator checks each state of one session against the rules and the state before it.
type validator struct {
	id         uint16
	tickRate   float64 // sets how far a player may move in a tick
	targetRate float64
	places     *places
	violation  func(name, detail string, at time.Duration)

	steering  steering
	states    [2]proto.State // the next and the previous one take turns
	checked   int
	placed    bool // the previous state says where players are moving from
	firstTick uint32
	firstAt   time.Duration
	// The states start out in here, where they are prefetched along with the rest.
	usualRoom [2]struct {
		players [20]proto.Player
		coins   [10]proto.Coin
	}
}

func (v *validator) begin(welcome proto.Welcome, targetRate float64, places *places, violation func(string, string, time.Duration)) {
	v.id, v.tickRate, v.targetRate = welcome.ID, cmp.Or(float64(welcome.TickRate), targetRate), targetRate
	v.places, v.violation = places, violation
	v.steering.applies = playsCoins(welcome.Room)
	for i := range v.states {
		v.states[i] = proto.State{Players: v.usualRoom[i].players[:0], Coins: v.usualRoom[i].coins[:0]}
	}
}

// blank returns the state to decode the next one into.
func (v *validator) blank() *proto.State { return &v.states[v.checked%2] }

// copyOfPrevious returns blank, filled in for a Delta to move on.
func (v *validator) copyOfPrevious() *proto.State {
	state, previous := v.blank(), v.previous()
	state.Tick, state.Ack, state.TickMicros = previous.Tick, previous.Ack, previous.TickMicros
	state.Players = append(state.Players[:0], previous.Players...)
	state.Coins = append(state.Coins[:0], previous.Coins...)
	return state
}

func (v *validator) previous() *proto.State { return &v.states[(v.checked+1)%2] }

// newPlaces notes that a match begins, which puts everyone somewhere else.
func (v *validator) newPlaces() { v.placed = false }

// validate checks the state from blank and finds the bot in it. A state whose tick did not advance is not current.
func (v *validator) validate(at time.Duration) (me proto.Player, current bool) {
	state, previous := v.blank(), v.previous()
	switch {
	case v.checked == 0:
		v.firstTick, v.firstAt = state.Tick, at
	case !advanced(previous.Tick, state.Tick):
		v.violation("a tick that did not advance", fmt.Sprintf("tick %d after %d", state.Tick, previous.Tick), at)
		return me, false
	default:
		if state.Ack < previous.Ack {
			v.violation("an ack that went backward", fmt.Sprintf("ack %d after %d", state.Ack, previous.Ack), at)
		}
		v.doubtClaimedRate(state.Tick, at)
		if v.placed {
			v.checkMoves(previous, state, at)
		}
	}
	v.checked++
	me, found := v.checkPositions(state, at)
	if found {
		v.checkSteering(me, state, at)
	}
	v.placed = true
	return me, true
}

// advanced reports whether a tick is newer than the last. It may wrap at 32 bits, but not restart.
func advanced(from, to uint32) bool {
	const longestStep = math.MaxUint16
	return to > from || (to < from && to-from <= longestStep)
}

func (v *validator) checkSteering(me proto.Player, state *proto.State, at time.Duration) {
	if !v.placed {
		v.steering.forget()
	}
	if problem := v.steering.check(me, state, speed/max(v.tickRate, v.targetRate)); problem != "" {
		v.violation("an acked key that did not move the bot that way", problem, at)
	}
}

// doubtClaimedRate stops a Welcome that understates the tick rate from excusing long moves.
func (v *validator) doubtClaimedRate(tick uint32, at time.Duration) {
	const clearlyFaster, slackTicks = 1.1, 5
	if v.tickRate < v.targetRate &&
		float64(tick-v.firstTick) > slackTicks+clearlyFaster*float64(at-v.firstAt)/float64(measure.Period(v.tickRate)) {
		v.tickRate = v.targetRate
	}
}

func (v *validator) checkPositions(state *proto.State, at time.Duration) (me proto.Player, found bool) {
	for _, p := range state.Players {
		if p.X > arenaSize || p.Y > arenaSize {
			v.violation("a position out of bounds", fmt.Sprintf("player %d at (%d, %d)", p.ID, p.X, p.Y), at)
		}
		if p.ID == v.id {
			me, found = p, true
		}
	}
	for _, c := range state.Coins {
		if c.X > arenaSize || c.Y > arenaSize {
			v.violation("a position out of bounds", fmt.Sprintf("a coin at (%d, %d)", c.X, c.Y), at)
		}
	}
	if !found && v.checked > arrivalGrace {
		v.violation("a state without the bot's own player", fmt.Sprintf("no player %d in tick %d", v.id, state.Tick), at)
	}
	return me, found
}

func (v *validator) checkMoves(previous, state *proto.State, at time.Duration) {
	ticks := state.Tick - previous.Tick
	reach := speed * float64(ticks) / v.tickRate
	indexed := false
	for i, p := range state.Players {
		// Players mostly keep their place in the list, which saves looking them up.
		if i >= len(previous.Players) || previous.Players[i].ID != p.ID {
			if !indexed {
				v.places.index(previous.Players)
				indexed = true
			}
			i = int(v.places[p.ID])
			if i >= len(previous.Players) || previous.Players[i].ID != p.ID {
				continue // new in this state
			}
		}
		before := previous.Players[i]
		if dx, dy := leastMove(before.X, p.X), leastMove(before.Y, p.Y); float64(dx*dx+dy*dy) > reach*reach {
			v.violation("a move faster than the rules allow", fmt.Sprintf("player %d went from (%d, %d) to (%d, %d) in %d ticks, which allow %.1f",
				p.ID, before.X, before.Y, p.X, p.Y, ticks, reach), at)
		}
	}
}

// leastMove allows one unit for the rounding of positions.
func leastMove(from, to uint16) int64 { return max(0, int64(max(from, to)-min(from, to))-1) }

// places gives each player's place in a list, by id. It is never cleared, so an entry must be checked.
type places [math.MaxUint16 + 1]uint16

func (p *places) index(players []proto.Player) {
	for i, player := range players {
		p[player.ID] = uint16(i)
	}
}

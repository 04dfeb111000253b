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

// referee checks each state of one stay against the rules and the state before it.
type referee struct {
	id         uint16
	tickRate   float64 // sets how far a player may move in a tick
	targetRate float64
	places     *places
	violation  func(name, detail string, at time.Duration)

	states    [2]proto.State // the next and the previous one take turns
	judged    int
	placed    bool // the previous state says where players are moving from
	firstTick uint32
	firstAt   time.Duration
	// The states start out in here, where they are prefetched along with the rest.
	usualRoom [2]struct {
		players [20]proto.Player
		coins   [10]proto.Coin
	}
}

func (r *referee) begin(welcome proto.Welcome, targetRate float64, places *places, violation func(string, string, time.Duration)) {
	r.id, r.tickRate, r.targetRate = welcome.ID, cmp.Or(float64(welcome.TickRate), targetRate), targetRate
	r.places, r.violation = places, violation
	for i := range r.states {
		r.states[i] = proto.State{Players: r.usualRoom[i].players[:0], Coins: r.usualRoom[i].coins[:0]}
	}
}

// blank returns the state to decode the next one into.
func (r *referee) blank() *proto.State { return &r.states[r.judged%2] }

// copyOfPrevious returns blank, filled in for a Delta to move on.
func (r *referee) copyOfPrevious() *proto.State {
	state, previous := r.blank(), r.previous()
	state.Tick, state.Ack, state.TickMicros = previous.Tick, previous.Ack, previous.TickMicros
	state.Players = append(state.Players[:0], previous.Players...)
	state.Coins = append(state.Coins[:0], previous.Coins...)
	return state
}

func (r *referee) previous() *proto.State { return &r.states[(r.judged+1)%2] }

// newPlaces notes that a match begins, which puts everyone somewhere else.
func (r *referee) newPlaces() { r.placed = false }

// judge checks the state from blank and finds the bot in it. A state whose tick did not advance is not current.
func (r *referee) judge(at time.Duration) (me proto.Player, current bool) {
	state, previous := r.blank(), r.previous()
	switch {
	case r.judged == 0:
		r.firstTick, r.firstAt = state.Tick, at
	case state.Tick <= previous.Tick:
		r.violation("a tick that did not advance", fmt.Sprintf("tick %d after %d", state.Tick, previous.Tick), at)
		return me, false
	default:
		if state.Ack < previous.Ack {
			r.violation("an ack that went backward", fmt.Sprintf("ack %d after %d", state.Ack, previous.Ack), at)
		}
		r.doubtClaimedRate(state.Tick, at)
		if r.placed {
			r.checkMoves(previous, state, at)
		}
	}
	r.judged++
	r.placed = true
	return r.checkPositions(state, at), true
}

// doubtClaimedRate stops a Welcome that understates the tick rate from excusing long moves.
func (r *referee) doubtClaimedRate(tick uint32, at time.Duration) {
	const clearlyFaster, slackTicks = 1.1, 5
	if r.tickRate < r.targetRate && float64(tick-r.firstTick) > slackTicks+clearlyFaster*float64(at-r.firstAt)/float64(measure.Period(r.tickRate)) {
		r.tickRate = r.targetRate
	}
}

func (r *referee) checkPositions(state *proto.State, at time.Duration) (me proto.Player) {
	found := false
	for _, p := range state.Players {
		if p.X > arenaSize || p.Y > arenaSize {
			r.violation("a position out of bounds", fmt.Sprintf("player %d at (%d, %d)", p.ID, p.X, p.Y), at)
		}
		if p.ID == r.id {
			me, found = p, true
		}
	}
	for _, c := range state.Coins {
		if c.X > arenaSize || c.Y > arenaSize {
			r.violation("a position out of bounds", fmt.Sprintf("a coin at (%d, %d)", c.X, c.Y), at)
		}
	}
	if !found && r.judged > arrivalGrace {
		r.violation("a state without the bot's own player", fmt.Sprintf("no player %d in tick %d", r.id, state.Tick), at)
	}
	return me
}

func (r *referee) checkMoves(previous, state *proto.State, at time.Duration) {
	ticks := state.Tick - previous.Tick
	reach := speed * float64(ticks) / r.tickRate
	indexed := false
	for i, p := range state.Players {
		// Players mostly keep their place in the list, which saves looking them up.
		if i >= len(previous.Players) || previous.Players[i].ID != p.ID {
			if !indexed {
				r.places.index(previous.Players)
				indexed = true
			}
			if i = int(r.places[p.ID]); i >= len(previous.Players) || previous.Players[i].ID != p.ID {
				continue // new in this state
			}
		}
		before := previous.Players[i]
		if dx, dy := leastMove(before.X, p.X), leastMove(before.Y, p.Y); float64(dx*dx+dy*dy) > reach*reach {
			r.violation("a move faster than the rules allow", fmt.Sprintf("player %d went from (%d, %d) to (%d, %d) in %d ticks, which allow %.1f",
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

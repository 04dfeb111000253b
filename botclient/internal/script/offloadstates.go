package script

import (
	"fmt"
	"time"

	"github.com/arena/arena/botclient/internal/conn"
	"github.com/arena/arena/botclient/internal/script/offload"
)

// offloadedStates follows the messages that come to a bot with a rule for states.
type offloadedStates struct {
	pacer  offload.Pacer
	misses offload.Misses
	seen   pathsSeen
	ticked int // the other messages for which the script called bot.ticked

	// The state that the script is handling. It is measured as late as possible, since the script may begin a round on it.
	hand             offload.State
	handAt           time.Duration
	handAsked        askedFields // by the rule that read it, which the script may replace meanwhile
	inHand, measured bool
}

// pathsSeen is what the paths have given in a session, for its hints.
type pathsSeen struct {
	states               int
	tick                 int64
	tickMoved, ack, work bool
}

func (s *offloadedStates) beginRound(at time.Duration) {
	s.pacer, s.misses = offload.Pacer{}, offload.NewMisses(at)
}

// receivedOffloading measures a message if it is a state, and gives the script its share of states and all other messages.
func (c *connection) receivedOffloading(m conn.Message) {
	b, playing := c.bot, c.bot.session.Playing()
	o, s := &b.offloading, &b.offloading.states
	state, miss, err := o.state.Read(m.Data, m.Text)
	asked := askedFields{ack: o.state.Ack.Given()}
	switch {
	case !miss.Matched() || err != nil:
		c.traceMessage("<-", m)
		if playing && err != nil {
			b.misread("%s", err)
			return
		}
		if playing {
			c.traceMiss("state", miss)
			s.misses.Add(miss, m.At)
		}
		c.receiver.received(m)
	case !playing || (o.period > 0 && s.pacer.Due(m.At, o.period, b.session.Index)):
		c.traceMessage("<-", m)
		s.hand, s.handAsked, s.handAt, s.inHand, s.measured = state, asked, m.At, true, false
		c.receiver.received(m)
		b.measureStateInHand()
		s.inHand = false
	default:
		c.traceMessage("<- (offloaded)", m)
		b.measureOffloaded(state, asked, m.At)
	}
}

// answeredOffloading notes an HTTP response to a bot that plays with no connection, as one does that polls for its states.
func (b *bot) answeredOffloading() {
	if b.offloading.state != nil && b.session.Playing() && len(b.connections) == 0 {
		b.offloading.states.misses.Add(offload.OverHTTP, b.session.Now())
	}
}

func (c *connection) traceMiss(kind string, miss offload.Miss) {
	if c.bot.runtime.output.tracing() {
		c.trace("offload: no %s, as it %s", kind, miss)
	}
}

// measureStateInHand must be called before a round ends.
func (b *bot) measureStateInHand() {
	o, s := &b.offloading, &b.offloading.states
	if s.inHand && !s.measured && b.session.Playing() {
		s.measured = true
		s.pacer.Due(s.handAt, o.period, b.session.Index) // if it began the round, it was the script's first turn
		b.measureOffloaded(s.hand, s.handAsked, s.handAt)
	}
}

func (b *bot) measureOffloaded(state offload.State, asked askedFields, at time.Duration) {
	rt, seen := b.runtime, &b.offloading.states.seen
	seen.tickMoved = seen.tickMoved || (seen.states > 0 && state.Tick != seen.tick)
	seen.states, seen.tick = seen.states+1, state.Tick
	seen.ack, seen.work = seen.ack || state.HasAck, seen.work || state.Work > 0
	rt.offloaded.states = true
	if rt.output.tracing() {
		rt.output.trace(b.session, "offload: read %s", describeNumbers(state))
	}
	b.ticked(state, asked, at)
}

// checkStateInHand takes the place of measuring a call of bot.ticked.
func (b *bot) checkStateInHand(script offload.State) {
	if hand := b.offloading.states.hand; b.session.Playing() && !hand.Agrees(script) {
		b.misread("for one message, bot.ticked got %s, and the paths gave %s", describeNumbers(script), describeNumbers(hand))
	}
	b.measureStateInHand()
}

// hintAtPaths points out a path that the measures alone cannot show to be wrong.
func (b *bot) hintAtPaths() {
	rule, seen := b.offloading.state, b.offloading.states.seen
	switch {
	case rule == nil:
	case seen.states == 0 && b.offloading.states.ticked >= minStatesForHint:
		b.note(fmt.Sprintf("bot.offload's rule fitted none of the states that the script passed to bot.ticked, so it saved nothing. "+
			"The closest one %s.", b.offloading.states.misses.Closest))
	case seen.states >= minStatesForHint:
		if rule.Tick.Given() && !seen.tickMoved {
			b.hint(fmt.Sprintf("bot.offload read the same number at %s in every state: is that the tick?", rule.Tick.Text))
		}
		if rule.Ack.Given() && !seen.ack {
			b.note(emptyPathHint("ack"))
		}
		if rule.TickMs.Given() && !seen.work {
			b.note(emptyPathHint("tickMs"))
		}
	}
}

// emptyPathHint leaves the path out, which may hold a bot's own id.
func emptyPathHint(name string) string {
	return "bot.offload has a path for " + name + ", but it was always empty: does the server send it, and at that path?"
}

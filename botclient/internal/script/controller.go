package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/arena/arena/proto"
)

var (
	keyNames    = []string{"up", "down", "left", "right"} // in the order of their bits
	stateFields = []string{"tick", "ack", "me", "players", "coins"}
)

// controller is a bot as arena's own protocol sees it.
type controller bot

func (c *controller) Keys(seq int64) proto.Keys {
	if c.runtime.output.tracing() {
		held := []string{}
		for bit, name := range keyNames {
			if c.keys&(1<<bit) != 0 {
				held = append(held, name)
			}
		}
		c.runtime.output.trace(c.session, "-> input %d %v", seq, held)
	}
	return c.keys
}

func (c *controller) See(me proto.Player, state *proto.State) {
	rt := c.runtime
	if rt.output.tracing() {
		rt.output.trace(c.session, "<- %s", describeState(me, state))
	}
	// A bot's first states may lack its own player, and a script should not have to care.
	if rt.onState.run == nil || !slices.Contains(state.Players, me) {
		return
	}
	view := &stateView{vm: rt.vm, me: me, state: *state}
	view.state.Players, view.state.Coins = slices.Clone(state.Players), slices.Clone(state.Coins)
	(*bot)(c).run(&rt.onState, noMessage, rt.vm.NewDynamicObject(view))
}

func describeState(me proto.Player, state *proto.State) string {
	var text strings.Builder
	fmt.Fprintf(&text, "state tick %d ack %d, %d coins, players:", state.Tick, state.Ack, len(state.Coins))
	for _, p := range state.Players {
		mark := ""
		if p == me {
			mark = " (me)"
		}
		fmt.Fprintf(&text, "  #%d%s at %d,%d score %d", p.ID, mark, p.X, p.Y, p.Score)
	}
	return text.String()
}

func (b *bot) press(call goja.FunctionCall) {
	if b.native == nil {
		b.runtime.throw("bot.press is for arena's own protocol: with onStart, use bot.send in onInput")
	}
	held := b.runtime.options(call.Argument(0), "bot.press's keys", keyNames...)
	b.keys = 0
	for bit, name := range keyNames {
		if key := option(held, name); key != nil && key.ToBoolean() {
			b.keys |= 1 << bit
		}
	}
}

// stateView is a state that becomes JavaScript objects only as far as a script reads it.
type stateView struct {
	vm    *goja.Runtime
	me    proto.Player
	state proto.State
	made  [5]goja.Value // by stateFields
}

func (s *stateView) Keys() []string      { return stateFields }
func (s *stateView) Has(key string) bool { return slices.Contains(stateFields, key) }
func (s *stateView) Delete(string) bool  { return false }

func (s *stateView) Set(key string, value goja.Value) bool {
	i := slices.Index(stateFields, key)
	if i >= 0 {
		s.made[i] = value
	}
	return i >= 0
}

func (s *stateView) Get(key string) goja.Value {
	i := slices.Index(stateFields, key)
	if i < 0 {
		return nil
	}
	if s.made[i] == nil {
		s.made[i] = s.make(key)
	}
	return s.made[i]
}

func (s *stateView) make(key string) goja.Value {
	var items []any
	switch key {
	case "tick":
		return s.vm.ToValue(s.state.Tick)
	case "ack":
		return s.vm.ToValue(s.state.Ack)
	case "me":
		return s.player(s.me)
	case "players":
		for _, p := range s.state.Players {
			items = append(items, s.player(p))
		}
	case "coins":
		for _, coin := range s.state.Coins {
			items = append(items, s.point(coin.X, coin.Y))
		}
	}
	return s.vm.NewArray(items...)
}

func (s *stateView) point(x, y uint16) *goja.Object {
	o := s.vm.NewObject()
	set(o, "x", s.vm.ToValue(x))
	set(o, "y", s.vm.ToValue(y))
	return o
}

func (s *stateView) player(p proto.Player) *goja.Object {
	o := s.point(p.X, p.Y)
	set(o, "id", s.vm.ToValue(p.ID))
	set(o, "score", s.vm.ToValue(p.Score))
	return o
}

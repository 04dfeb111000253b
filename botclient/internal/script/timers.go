package script

import (
	"maps"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/swarm"
)

const maxTimers = 1000 // pending, for each bot

// timer is a call of bot.after, setTimeout or setInterval.
type timer struct {
	id      int64
	owner   *bot // nil if the top level's code set it
	entry   string
	action  goja.Callable
	args    []goja.Value
	delay   time.Duration
	repeats bool
	due     time.Duration
	alarm   *swarm.Timer // nil until there is a session to run it
}

type timerSet map[int64]*timer

// timers are those of a runtime. A bot's end with its session. The top level's have no
// session, so they borrow that of any bot, and move on when it ends.
type timers struct {
	runtime  *Runtime
	lastID   int64
	all      timerSet
	topLevel timerSet
	lender   *bot
}

func newTimers(rt *Runtime) timers { return timers{runtime: rt, all: timerSet{}, topLevel: timerSet{}} }

func (b *bot) after(call goja.FunctionCall) {
	rt := b.runtime
	action, ok := goja.AssertFunction(call.Argument(1))
	if !ok {
		rt.throw("bot.after takes the milliseconds and then a function, as in bot.after(500, () => bot.close())")
	}
	delay := milliseconds(rt.number(call.Argument(0), "bot.after's delay", -maxMilliseconds, maxMilliseconds))
	rt.timers.add(&timer{owner: b, action: action, delay: delay})
}

// setter returns setTimeout or setInterval.
func (ts *timers) setter(repeats bool) func(goja.FunctionCall) goja.Value {
	return func(call goja.FunctionCall) goja.Value {
		rt := ts.runtime
		action, ok := goja.AssertFunction(call.Argument(0))
		if !ok {
			rt.throw("a timer takes a function and then the milliseconds, as in setTimeout(() => bot.close(), 500)")
		}
		t := &timer{owner: rt.current, action: action, repeats: repeats}
		t.delay = time.Duration(int32(call.Argument(1).ToInteger())) * time.Millisecond // browsers keep 32 bits too
		if len(call.Arguments) > 2 {
			t.args = slices.Clone(call.Arguments[2:])
		}
		ts.add(t)
		return rt.vm.ToValue(t.id)
	}
}

// clear is clearTimeout and clearInterval.
func (ts *timers) clear(call goja.FunctionCall) {
	if t := ts.all[call.Argument(0).ToInteger()]; t != nil {
		ts.remove(t)
	}
}

func (ts *timers) setOf(owner *bot) timerSet {
	if owner == nil {
		return ts.topLevel
	}
	return owner.timers
}

// runner returns the bot whose session runs the timer. It is nil for the top level's while no bot is running.
func (ts *timers) runner(t *timer) *bot {
	if t.owner == nil {
		return ts.lender
	}
	return t.owner
}

func (ts *timers) add(t *timer) {
	ts.lastID++
	t.id, t.entry, t.delay = ts.lastID, ts.runtime.event.entry, max(t.delay, time.Nanosecond)
	if t.owner != nil && t.owner.session.Ended() {
		return
	}
	owned := ts.setOf(t.owner)
	if len(owned) == maxTimers {
		ts.runtime.throw("a bot can have %d calls of bot.after, setTimeout and setInterval pending, and this is one more", maxTimers)
	}
	owned[t.id], ts.all[t.id] = t, t
	ts.arm(t)
}

func (ts *timers) arm(t *timer) {
	b := ts.runner(t)
	if b == nil {
		return
	}
	if t.alarm == nil {
		t.due = b.session.Now() + t.delay
	}
	t.alarm = b.session.NewTimer(func() { ts.fire(t, b) })
	t.alarm.Set(t.due)
}

func (ts *timers) remove(t *timer) {
	delete(ts.setOf(t.owner), t.id)
	delete(ts.all, t.id)
	if t.alarm != nil {
		t.alarm.Stop()
	}
}

func (ts *timers) fire(t *timer, b *bot) {
	rt, now := ts.runtime, b.session.Now()
	e := event{handler: inTimer, entry: t.entry, arrival: noMessage}
	if t.repeats {
		// An interval does not drift, and leaves out the calls that a stall has made it miss.
		t.due += (max(now-t.due, 0)/t.delay + 1) * t.delay
		t.alarm.Set(t.due)
	} else {
		ts.remove(t)
	}
	if !t.repeats && t.owner != nil {
		e.failure = b.overdue(now - t.delay/2) // the timer may be an SDK's timeout for it
	}
	rt.call(b, e, func() error {
		rt.current = t.owner
		_, err := t.action(goja.Undefined(), t.args...)
		return err
	})
}

func (ts *timers) started(b *bot) {
	b.timers = timerSet{}
	if ts.lender == nil {
		ts.borrow(b)
	}
}

func (ts *timers) stopped(b *bot) {
	for _, t := range b.timers {
		ts.remove(t)
	}
	if ts.lender != b {
		return
	}
	ts.lender = nil
	for other := range ts.runtime.bots {
		ts.borrow(other)
		break
	}
}

func (ts *timers) borrow(lender *bot) {
	ts.lender = lender
	for _, id := range slices.Sorted(maps.Keys(ts.topLevel)) {
		ts.arm(ts.topLevel[id])
	}
}

package script

import (
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/conn"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/proto"
)

// bot is one session of a scripted bot, and its swarm.Driver.
type bot struct {
	runtime *Runtime
	session *swarm.Session
	object  *goja.Object // what the script knows as bot
	data    goja.Value
	added   map[string]goja.Value // what else the script has put on bot

	native swarm.Driver // without onStart
	keys   proto.Keys

	client      *conn.Client
	connections []*connection // opening or open, the oldest first
	requests    []*request    // not yet answered
	timers      timerSet

	offloading offloading

	room     string // of the latest bot.joined
	history  history
	loss     error // the session ends with this once the running call has returned
	finished bool  // it then ends as planned
}

func (b *bot) Start() {
	rt := b.runtime
	b.client = conn.NewClient(b.session)
	if rt.fault != nil {
		rt.retire(b)
		return
	}
	rt.bots[b] = struct{}{}
	rt.timers.started(b)
	b.object, b.data = rt.vm.NewDynamicObject((*botObject)(b)), rt.vm.NewObject()
	if rt.native == nil {
		b.session.NoInputs = rt.onInput.run == nil
		b.session.Meter.Connected() // onStart may connect anywhere, so the run has started in any case
		b.run(&rt.onStart, noMessage)
		return
	}
	b.native = rt.native.NewDriver(b.session, (*controller)(b))
	b.native.Start()
}

func (b *bot) Input(seq int64) {
	if b.offloading.input != nil && b.runtime.fault == nil {
		b.inputOffloading(seq)
	} else {
		b.askForInput(seq)
	}
}

func (b *bot) askForInput(seq int64) {
	b.run(&b.runtime.onInput, noMessage, b.runtime.vm.ToValue(seq))
	if b.native != nil && !b.session.Ended() {
		b.native.Input(seq)
	}
}

func (b *bot) Stop() {
	rt := b.runtime
	b.endOffloadedRound()
	if rt.fault == nil {
		b.giveHints()
		b.run(&rt.onStop, noMessage)
	}
	if b.native != nil {
		b.native.Stop()
	}
	b.client.Close()
	b.connections, b.requests = nil, nil
	delete(rt.bots, b)
	rt.timers.stopped(b)
	rt.costs.report(b.session)
}

// run calls a hook, if the script has it.
func (b *bot) run(h *hook, arrival time.Duration, argument ...goja.Value) {
	rt := b.runtime
	if h.run == nil && rt.fault == nil {
		return
	}
	rt.call(b, event{handler: h.handler, entry: h.name, arrival: arrival}, func() error {
		rt.arguments = append(append(rt.arguments[:0], b.object), argument...)
		_, err := h.run(goja.Undefined(), rt.arguments...)
		return err
	})
}

// resume goes on with something that the script began, unless the session is over.
func (b *bot) resume(e event, run func() error) {
	if !b.session.Ended() {
		b.runtime.call(b, e, run)
	}
}

// lose ends the session as the server's doing.
func (b *bot) lose(err error) {
	if !b.over() {
		b.loss = err
		b.endAfterCall()
	}
}

func (b *bot) endAfterCall() {
	rt := b.runtime
	b.measureStateInHand()
	rt.ending = append(rt.ending, b)
	rt.endSessions()
}

func (b *bot) end() {
	loss := b.loss
	b.loss = nil // an error in onStop is the script's again
	switch {
	case b.session.Ended():
	case loss != nil:
		b.history.lost = true
		b.runtime.output.trace(b.session, "lost: %s", loss)
		b.session.Fail(loss)
	default:
		b.runtime.output.trace(b.session, "finished")
		b.session.Finished()
	}
}

// over reports whether the bot may start nothing more.
func (b *bot) over() bool { return b.session.Ended() || b.loss != nil || b.finished }

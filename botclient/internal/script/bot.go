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

	client     *conn.Client // with onStart
	connection *connection  // with onStart; nil until connect, and after close
	connected  bool         // at some time
	received   bool         // a message came at some time
	ticked     bool
	joined     bool
	closedAt   time.Duration // when the script last closed its connection

	entry   string        // the hook that the running call began in
	arrival time.Duration // of the message that the running call handles
	loss    error         // ends the session once the running call has returned

	timers, fetches int // pending
}

func (b *bot) Start() {
	rt := b.runtime
	b.arrival = noMessage
	if rt.fault != nil {
		rt.retire(b)
		return
	}
	b.object, b.data = rt.vm.NewDynamicObject((*botObject)(b)), rt.vm.NewObject()
	b.client = conn.NewClient(b.session)
	if rt.native == nil {
		b.session.Meter.Connected() // where onStart connects is its own affair, so the run has started in any case
		b.run(&rt.onStart, noMessage)
		return
	}
	b.native = rt.native.NewDriver(b.session, (*controller)(b))
	b.native.Start()
}

func (b *bot) Input(seq int64) {
	b.run(&b.runtime.onInput, noMessage, b.runtime.vm.ToValue(seq))
	if b.native != nil && !b.session.Ended() {
		b.native.Input(seq)
	}
}

func (b *bot) Stop() {
	if b.runtime.fault == nil {
		b.adviseOnSilence()
		b.run(&b.runtime.onStop, noMessage)
	}
	b.disconnect()
	if b.client != nil {
		b.client.Close()
	}
}

// run calls a hook, if the script has it.
func (b *bot) run(h *hook, arrival time.Duration, argument ...goja.Value) {
	rt := b.runtime
	if h.run == nil && rt.fault == nil {
		return
	}
	rt.call(b, h.name, arrival, func() error {
		rt.arguments = append(append(rt.arguments[:0], b.object), argument...)
		_, err := h.run(goja.Undefined(), rt.arguments...)
		return err
	})
}

// resume goes on with something that the hook entry began, unless the session is over.
func (b *bot) resume(entry string, arrival time.Duration, run func() error) {
	if !b.session.Ended() {
		b.runtime.call(b, entry, arrival, run)
	}
}

// lose ends the session as the server's doing. A running call finishes first, so that onStop never runs inside another hook.
func (b *bot) lose(err error) {
	switch {
	case b.session.Ended():
	case b.runtime.current == b:
		if b.loss == nil {
			b.loss = err
		}
	case b.runtime.current != nil:
		b.session.After(0, func() { b.lose(err) })
	default:
		b.loss = nil
		b.runtime.output.trace(b.session, "lost: %s", err)
		b.session.Fail(err)
	}
}

// over reports whether the bot may start nothing more.
func (b *bot) over() bool { return b.session.Ended() || b.loss != nil }

func (b *bot) disconnect() {
	if b.native != nil {
		b.native.Stop()
	} else if b.connection != nil {
		b.connection.conn.Close(conn.NormalClosure, "")
		b.connection = nil
	}
}

// adviseOnSilence points at the script where the report can only say that nothing came.
func (b *bot) adviseOnSilence() {
	const whileOpen = time.Second // time enough to have connected again, or to have made sense of a message
	rt := b.runtime
	switch {
	case b.closedAt > 0 && b.connection == nil && b.session.Now()-b.closedAt > whileOpen:
		rt.output.advise(rt.file + " called bot.close and did not connect again: a bot is owed states until its session ends")
	case b.received && b.connection != nil && b.session.Now()-b.connection.opened > whileOpen && (!b.joined || !b.ticked):
		missing := "bot.ticked"
		if !b.joined {
			missing = "bot.joined"
		}
		rt.output.advise("messages came, but " + rt.file + " did not call " + missing + ": \"arena client --script\" shows them")
	}
}

package script

import (
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/proto"
)

// bot is one stay of a scripted bot, and its swarm.Driver.
type bot struct {
	team   *Team
	stay   *swarm.Session
	object *goja.Object // what the script knows as bot
	data   goja.Value
	added  map[string]goja.Value // what else the script has put on bot

	native swarm.Driver // without onStart
	keys   proto.Keys

	connection *connection // with onStart; nil until connect, and after close
	connected  bool        // at some time
	heard      bool        // a message came at some time
	ticked     bool
	joined     bool
	hungUp     time.Duration // when the script last closed its connection

	entry   string        // the hook that the running call began in
	arrival time.Duration // of the message that the running call handles
	loss    error         // ends the stay once the running call has returned

	timers, fetches int // pending
}

func (b *bot) Start() {
	t := b.team
	b.arrival = noMessage
	if t.fault != nil {
		t.retire(b)
		return
	}
	b.object, b.data = t.vm.NewDynamicObject((*botObject)(b)), t.vm.NewObject()
	if t.native == nil {
		b.stay.Meter.Connected() // where onStart connects is its own affair, so the run has started in any case
		b.run(&t.onStart, noMessage)
		return
	}
	b.native = t.native.NewDriver(b.stay, (*mind)(b))
	b.native.Start()
}

func (b *bot) Input(seq int64) {
	b.run(&b.team.onInput, noMessage, b.team.vm.ToValue(seq))
	if b.native != nil && !b.stay.Ended() {
		b.native.Input(seq)
	}
}

func (b *bot) Stop() {
	if b.team.fault == nil {
		b.adviseOnSilence()
		b.run(&b.team.onStop, noMessage)
	}
	b.hangUp()
}

// run calls a hook, if the script has it.
func (b *bot) run(h *hook, arrival time.Duration, argument ...goja.Value) {
	t := b.team
	if h.run == nil && t.fault == nil {
		return
	}
	t.call(b, h.name, arrival, func() error {
		t.arguments = append(append(t.arguments[:0], b.object), argument...)
		_, err := h.run(goja.Undefined(), t.arguments...)
		return err
	})
}

// resume goes on with something that the hook entry began, unless the stay is over.
func (b *bot) resume(entry string, arrival time.Duration, run func() error) {
	if !b.stay.Ended() {
		b.team.call(b, entry, arrival, run)
	}
}

// lose ends the stay as the server's doing. A running call finishes first, so that onStop never runs inside another hook.
func (b *bot) lose(err error) {
	switch {
	case b.stay.Ended():
	case b.team.current == b:
		if b.loss == nil {
			b.loss = err
		}
	case b.team.current != nil:
		b.stay.After(0, func() { b.lose(err) })
	default:
		b.loss = nil
		b.team.output.trace(b.stay, "lost: %s", err)
		b.stay.Fail(err)
	}
}

// over reports whether the bot may start nothing more.
func (b *bot) over() bool { return b.stay.Ended() || b.loss != nil }

func (b *bot) hangUp() {
	if b.native != nil {
		b.native.Stop()
	} else if b.connection != nil {
		b.connection.link.Close()
		b.connection = nil
	}
}

// adviseOnSilence points at the script where the report can only say that nothing came.
func (b *bot) adviseOnSilence() {
	const whileOpen = time.Second // time enough to have connected again, or to have made sense of a message
	t := b.team
	switch {
	case b.hungUp > 0 && b.connection == nil && b.stay.Now()-b.hungUp > whileOpen:
		t.output.advise(t.file + " called bot.close and did not connect again: a bot is owed states until its stay ends")
	case b.heard && b.connection != nil && b.stay.Now()-b.connection.opened > whileOpen && (!b.joined || !b.ticked):
		missing := "bot.ticked"
		if !b.joined {
			missing = "bot.joined"
		}
		t.output.advise("messages came, but " + t.file + " did not call " + missing + ": \"arena client --script\" shows them")
	}
}

package script

import (
	"time"

	"github.com/dop251/goja"
)

// pending is a bot.fetch or bot.connect that a script waits for.
type pending struct {
	bot            *bot
	entry          string
	promise        goja.Value
	fulfil, refuse func(any) error
}

func (b *bot) newPending() *pending {
	rt := b.runtime
	promise, fulfil, refuse := rt.vm.NewPromise()
	return &pending{bot: b, entry: rt.event.entry, promise: rt.vm.ToValue(promise), fulfil: fulfil, refuse: refuse}
}

// resolve lets the script go on at once, so that it is ready before the next message.
func (p *pending) resolve(arrival time.Duration, result func() goja.Value) {
	p.bot.resume(event{handler: inAnswer, entry: p.entry, arrival: arrival}, func() error { return p.fulfil(result()) })
}

func (p *pending) reject(failure *networkError) {
	rt := p.bot.runtime
	p.bot.resume(event{handler: inAnswer, entry: p.entry, arrival: noMessage}, func() error { return p.refuse(rt.newError(failure)) })
}

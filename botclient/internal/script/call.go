package script

import (
	"fmt"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/swarm"
)

// noMessage is the arrival of a call that brings nothing from the server.
const noMessage time.Duration = -1

// event is why the script is called.
type event struct {
	handler handler
	entry   string        // the hook that set it up, for an error that has no line
	arrival time.Duration // of the server's message, or noMessage
	// failure is set when the web's globals pass on a failure of the server. An SDK throws
	// an error of its own for that, which is then no fault of the script.
	failure *networkError
}

// rejection is a promise that was rejected during this call, and has no handler so far.
type rejection struct {
	promise *goja.Promise
	bot     *bot
}

// call runs some of the script for b, and lays the blame if that goes wrong.
func (rt *Runtime) call(b *bot, e event, run func() error) {
	if rt.fault != nil {
		rt.retire(b)
		return
	}
	began := b.session.Now()
	rt.caller, rt.current, rt.event = b, b, e
	for _, f := range rt.guard(b.session, e.entry, run) {
		rt.blame(f)
	}
	rt.caller, rt.current = nil, nil
	rt.costs.add(b.session, e.handler, began)

	if rt.fault != nil {
		rt.retire(b)
	}
	rt.endSessions()
}

// guard runs JavaScript under the watchdog, and returns what went wrong.
func (rt *Runtime) guard(session *swarm.Session, entry string, run func() error) (faults []*fault) {
	rt.watchdog.begin(session, entry)
	defer func() {
		if crash := recover(); crash != nil {
			faults = append(faults, rt.explain(rt.caller, fmt.Errorf("the interpreter failed: %v", crash), entry))
		}
		stopped := rt.watchdog.end()
		if stopped != nil && !slices.ContainsFunc(faults, func(f *fault) bool { return f.fatal }) {
			faults = []*fault{rt.explain(rt.caller, stopped, entry)}
		}
	}()
	err := run()
	rejected := rt.rejected
	rt.rejected = nil
	if err != nil {
		return []*fault{rt.explain(rt.caller, err, entry)}
	}
	for _, r := range rejected {
		// A bot can end only once, so its first rejection is enough.
		if slices.ContainsFunc(faults, func(f *fault) bool { return f.bot == r.bot }) {
			continue
		}
		// Throwing the reason again recovers the stack that an Error was made with.
		faults = append(faults, rt.explain(r.bot, rt.vm.Try(func() { panic(r.promise.Result()) }), entry))
	}
	return faults
}

func (rt *Runtime) trackRejection(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
	if operation == goja.PromiseRejectionReject {
		rt.rejected = append(rt.rejected, rejection{promise, rt.actor()})
	} else {
		rt.rejected = slices.DeleteFunc(rt.rejected, func(r rejection) bool { return r.promise == promise })
	}
}

// blame holds a fault against the server or against the script.
func (rt *Runtime) blame(f *fault) {
	switch {
	case rt.fault != nil:
	case f.fatal:
		rt.fault = f
	case f.bot.loss != nil: // what a script trips over after losing its server is no fault of its own
	case f.malformed != nil && (f.bot.history.received || f.bot.history.answered): // or else the bytes were the script's own
		f.bot.violate(f)
	case f.networkError != nil:
		f.bot.lose(f.networkError)
	case rt.event.failure != nil && !f.bug:
		f.bot.lose(rt.event.failure.with(f.message))
	default:
		rt.fault = f
	}
}

// endSessions ends the sessions that were lost or finished during a call. So onStop never runs inside another hook.
func (rt *Runtime) endSessions() {
	for rt.caller == nil && len(rt.ending) > 0 {
		b := rt.ending[0]
		rt.ending = rt.ending[1:]
		b.end()
	}
}

// retire ends a session of a failed script, before its silence is held against the server.
func (rt *Runtime) retire(b *bot) {
	if rt.reported {
		b.session.Leave()
		return
	}
	rt.reported = true
	rt.output.trace(b.session, "error %s", rt.fault)
	if rt.fault.cause != "" {
		b.session.Abort(rt.fault.cause, rt.fault.Error())
		return
	}
	b.session.Abort(rt.fault.Error(), fmt.Sprintf("bot %d", b.session.Index))
}

// actor is the bot whose code is running. For the top level's code, it is the bot whose call led to it, if any.
func (rt *Runtime) actor() *bot {
	if rt.current != nil {
		return rt.current
	}
	return rt.caller
}

// ownerTracker runs each promise's continuation as the bot that awaited it. Another bot may
// be the one that resolves the promise, as when bots share a cached request.
type ownerTracker Runtime

func (t *ownerTracker) Grab() any         { return t.current }
func (t *ownerTracker) Resumed(owner any) { t.current, _ = owner.(*bot) }
func (t *ownerTracker) Exited()           { t.current = t.caller }

// Package script drives bots from JavaScript, as docs/scripts.md describes.
//
// The bots of one group on one loop are a [Runtime], and share one interpreter.
// Every way into it goes through Runtime.call, which lays the blame if that goes
// wrong: a network error on the server, and anything else on the script.
package script

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/arena/arena/botclient/internal/native"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/text/secret"
)

const maxCallDepth = 2000

// Config is what a Runtime is made from.
type Config struct {
	Program    *Program
	Token      string
	Env        map[string]string
	Log, Trace io.Writer // either may be nil
	// Native is called only for a script without onStart, whose bots speak arena's protocol.
	Native func() (*native.Factory, error)
}

// Runtime is the bots that run one script on one loop.
type Runtime struct {
	*Program
	token  string
	env    *goja.Object
	native *native.Factory // nil if the script has onStart
	output output

	vm           *goja.Runtime
	watchdog     watchdog
	methods      map[string]goja.Value // of every bot
	uint8Array   goja.Constructor
	networkError *goja.Symbol // under this key, a JavaScript error holds its *networkError

	onStart, onInput, onState, onMessage, onStop hook

	current  *bot            // whose call is running; nil at the top level
	rejected []*goja.Promise // in this call, and so far without a handler
	fault    *fault          // once set, the script runs no more
	reported bool            // the fault is in the run's measures

	arguments []goja.Value // reused
}

// hook is one of a script's top-level functions.
type hook struct {
	name string
	run  goja.Callable // nil if the script lacks it
}

// NewRuntime runs a script's top level. If that throws, the first bot reports it.
func NewRuntime(config Config) (*Runtime, error) {
	var err error
	rt := &Runtime{Program: config.Program, token: config.Token, vm: goja.New(), networkError: goja.NewSymbol("networkError")}
	rt.output = newOutput(config.Log, config.Trace, &rt.watchdog)
	rt.output.mask = secret.NewMask(config.Token, config.Env)
	rt.env = newEnv(rt.vm, config.Env)
	rt.watchdog.interrupt = func() { rt.vm.Interrupt(errOverrun) }
	rt.vm.SetMaxCallStackSize(maxCallDepth)
	rt.vm.SetParserOptions(parser.WithDisableSourceMaps)
	rt.vm.SetPromiseRejectionTracker(rt.trackRejection)
	rt.vm.SetRandSource(rt.randomSource())
	rt.defineGlobals()
	rt.defineMethods()

	switch rt.fault = rt.load(); {
	case rt.fault != nil && rt.fault.unsupported:
		return nil, rt.fault
	case rt.fault == nil && rt.onStart.run == nil:
		rt.adviseOnHooks()
		rt.native, err = config.Native()
	}
	return rt, err
}

// NewDriver returns the driver for one session.
func (rt *Runtime) NewDriver(session *swarm.Session) swarm.Driver {
	return &bot{runtime: rt, session: session}
}

// load runs the top level on a goroutine of its own, which can be left behind if it gets stuck.
func (rt *Runtime) load() *fault {
	done := make(chan *fault, 1)
	rt.watchdog.abandon = func(*swarm.Session, string) { done <- rt.stuck("") }
	go func() {
		done <- rt.guard(nil, "", func() error {
			if err := rt.runTopLevel(); err != nil {
				return err
			}
			return rt.findHooks()
		})
	}()
	result := <-done
	rt.watchdog.abandon = func(session *swarm.Session, entry string) {
		session.Abandon(rt.stuck(entry).Error(), fmt.Sprintf("bot %d", session.Index))
	}
	return result
}

func (rt *Runtime) findHooks() error {
	for name, h := range map[string]*hook{
		"onStart": &rt.onStart, "onInput": &rt.onInput, "onState": &rt.onState, "onMessage": &rt.onMessage, "onStop": &rt.onStop,
	} {
		value := rt.vm.Get(name)
		h.name = name
		if h.run, _ = goja.AssertFunction(value); h.run == nil && !absent(value) {
			return fmt.Errorf("%s must be a function, as in \"function %[1]s(bot) { … }\"", name)
		}
	}
	return nil
}

// adviseOnHooks speaks up about a script that would otherwise be ignored in silence.
func (rt *Runtime) adviseOnHooks() {
	switch {
	case rt.onMessage.run != nil:
		rt.output.advise(rt.file + " has onMessage but no onStart, so its bots speak arena's protocol and onMessage is never called")
	case rt.onInput.run == nil && rt.onState.run == nil && rt.onStop.run == nil:
		rt.output.advise(rt.file + " has none of onStart, onInput and onState at its top level, so its bots only join and stand still")
	}
}

// randomSource makes Math.random the running bot's own. The top level gets the same numbers on every worker.
func (rt *Runtime) randomSource() goja.RandSource {
	topLevel := rand.New(rand.NewPCG(0, 0))
	return func() float64 {
		if rt.current == nil {
			return topLevel.Float64()
		}
		return rt.current.session.Random.Float64()
	}
}

func (rt *Runtime) trackRejection(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
	if operation == goja.PromiseRejectionReject {
		rt.rejected = append(rt.rejected, promise)
	} else if i := slices.Index(rt.rejected, promise); i >= 0 {
		rt.rejected = slices.Delete(rt.rejected, i, i+1)
	}
}

// noMessage is the arrival of a call that brings nothing from the server.
const noMessage time.Duration = -1

// call runs some of the script for b. entry names the hook that this began in,
// and arrival is when the message that it handles came.
func (rt *Runtime) call(b *bot, entry string, arrival time.Duration, run func() error) {
	if rt.fault != nil {
		rt.retire(b)
		return
	}
	wasOver := b.session.Ended()
	rt.current, b.entry, b.arrival = b, entry, arrival
	failure := rt.guard(b.session, entry, run)
	rt.current, b.arrival = nil, noMessage

	switch lost := b.loss; {
	case failure != nil && failure.networkError == nil && (failure.fatal || lost == nil || wasOver):
		rt.fault = failure
		rt.retire(b)
	case lost != nil: // what the script tripped over after that is no fault of its own
		b.lose(lost)
	case failure != nil:
		b.lose(failure.networkError)
	}
}

// guard runs JavaScript under the watchdog, and returns what went wrong.
func (rt *Runtime) guard(session *swarm.Session, entry string, run func() error) (failure *fault) {
	rt.watchdog.begin(session, entry)
	defer func() {
		if crash := recover(); crash != nil {
			failure = rt.explain(fmt.Errorf("the interpreter failed: %v", crash), entry)
		}
		if overran := rt.watchdog.end(); overran && (failure == nil || !failure.fatal) {
			failure = rt.explain(errOverrun, entry)
		}
	}()
	err := run()
	if err == nil && len(rt.rejected) > 0 {
		// Throwing the reason again recovers the stack that an Error was made with.
		err = rt.vm.Try(func() { panic(rt.rejected[0].Result()) })
	}
	rt.rejected = nil
	if err != nil {
		return rt.explain(err, entry)
	}
	return nil
}

// retire sends a bot of a failed script home, before its silence is held against the server.
func (rt *Runtime) retire(b *bot) {
	if rt.reported {
		b.session.Leave()
		return
	}
	rt.reported = true
	rt.output.trace(b.session, "error %s", rt.fault)
	b.session.Abort(rt.fault.Error(), fmt.Sprintf("bot %d", b.session.Index))
}

var errOverrun = errors.New("the script ran for half a second without returning, and was stopped: look for an endless loop, and wait with bot.after")

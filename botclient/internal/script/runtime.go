// Package script drives bots from JavaScript, as docs/scripts.md describes.
//
// The bots of one group on one loop are a [Runtime], and share one interpreter.
// Every way into it goes through Runtime.call, which lays the blame if that goes
// wrong: a network error on the server, and anything else on the script.
package script

import (
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/arena/arena/botclient/internal/native"
	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/net/prefetch"
	"github.com/arena/arena/internal/text/secret"
)

const maxCallDepth = 2000

// Config is what a Runtime is made from.
type Config struct {
	Program    *Program
	Token      string
	Env        map[string]string
	Secrets    secret.Mask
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
	began  time.Time // performance.now counts from here

	vm           *goja.Runtime
	watchdog     watchdog
	methods      map[string]goja.Value // of every bot
	builder      *lazy.Builder
	stringify    func(goja.FunctionCall) goja.Value // JSON.stringify, which a script may replace
	networkError *goja.Symbol                       // under this key, a JavaScript error holds its *networkError or *malformedError

	onStart, onInput, onState, onMessage, onClose, onStop hook

	bots   map[*bot]struct{} // whose sessions have not ended
	timers timers
	costs  costs
	hints  hints

	fieldCodecs fieldCodecs
	offloaded   offloaded

	caller   *bot // whose call is running
	current  *bot // whose code is running in that call; nil for the top level's
	event    event
	rejected []rejection
	ending   []*bot // whose sessions end when the call returns
	fault    *fault // once set, the script runs no more
	reported bool   // the fault is in the run's measures

	secrets    secret.Mask
	lastThrown string // the message of the latest error that arena gave the script

	arguments []goja.Value // reused
}

// hook is one of a script's top-level functions.
type hook struct {
	name    string
	handler handler
	run     goja.Callable // nil if the script lacks it
}

// NewRuntime runs a script's top level. If that throws, the first bot reports it.
func NewRuntime(config Config) (*Runtime, error) {
	rt := &Runtime{
		Program: config.Program, token: config.Token, began: time.Now(),
		vm: goja.New(), networkError: goja.NewSymbol("networkError"), bots: map[*bot]struct{}{}, fieldCodecs: newFieldCodecs(),
	}
	rt.output = newOutput(config.Log, config.Trace, &rt.watchdog)
	rt.secrets = config.Secrets
	rt.env = rt.newEnv(config.Env)
	rt.timers = newTimers(rt)
	rt.costs.file = rt.file
	rt.watchdog.interrupt, rt.watchdog.memory = rt.vm.Interrupt, newMemoryBudget()
	rt.vm.SetMaxCallStackSize(maxCallDepth)
	rt.vm.SetParserOptions(parser.WithDisableSourceMaps)
	rt.vm.SetPromiseRejectionTracker(rt.trackRejection)
	rt.vm.SetAsyncContextTracker((*ownerTracker)(rt))
	rt.vm.SetRandSource(rt.randomSource())
	rt.builder = lazy.NewBuilder(rt.vm)
	rt.builder.ReplaceJSONParse()
	rt.defineMethods()
	err := rt.defineGlobals()
	if err != nil {
		return nil, err
	}

	if rt.fault = rt.load(); rt.fault == nil {
		rt.fault = rt.misspeltHook()
	}
	switch {
	case rt.fault != nil && rt.fault.unsupported:
		return nil, rt.fault
	case rt.fault == nil && rt.onStart.run == nil:
		rt.adviseOnHooks()
		rt.costs.native = true
		rt.native, err = config.Native()
	}
	return rt, err
}

// NewDriver returns the driver for one session.
func (rt *Runtime) NewDriver(session *swarm.Session) swarm.Driver {
	b := &bot{runtime: rt, session: session}
	prefetch.Add(&session.Hot, b)
	return b
}

// load runs the top level on a goroutine of its own, which can be left behind if it gets stuck.
func (rt *Runtime) load() *fault {
	done := make(chan []*fault, 1)
	rt.watchdog.abandon = func(*swarm.Session, string) { done <- []*fault{rt.stuck("")} }
	go func() {
		done <- rt.guard(nil, "", func() error {
			if err := rt.runTopLevel(); err != nil {
				return err
			}
			return rt.findHooks()
		})
	}()
	faults := <-done
	rt.watchdog.abandon = func(session *swarm.Session, entry string) {
		session.Abandon(rt.stuck(entry).Error(), fmt.Sprintf("bot %d", session.Index))
	}
	if len(faults) > 0 {
		return faults[0]
	}
	return nil
}

func (rt *Runtime) findHooks() error {
	rt.onStart = hook{name: "onStart", handler: inOnStart}
	rt.onInput = hook{name: "onInput", handler: inOnInput}
	rt.onState = hook{name: "onState", handler: inOnState}
	rt.onMessage = hook{name: "onMessage", handler: inOnMessage}
	rt.onClose = hook{name: "onClose", handler: inOnClose}
	rt.onStop = hook{name: "onStop", handler: inOnStop}
	for _, h := range []*hook{&rt.onStart, &rt.onInput, &rt.onState, &rt.onMessage, &rt.onClose, &rt.onStop} {
		value := rt.vm.Get(h.name)
		h.run, _ = goja.AssertFunction(value)
		// A script for the first release may have a variable called onClose.
		if h.run == nil && !absent(value) && h != &rt.onClose {
			return fmt.Errorf("%s must be a function, as in \"function %[1]s(bot) { … }\"", h.name)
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

// randomSource makes Math.random the running bot's own. The top level gets the same numbers on every loop.
func (rt *Runtime) randomSource() goja.RandSource {
	topLevel := rand.New(rand.NewPCG(0, 0))
	return func() float64 {
		if rt.current == nil {
			return topLevel.Float64()
		}
		return rt.current.session.Random.Float64()
	}
}

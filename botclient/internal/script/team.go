// Package script drives bots from JavaScript, as docs/scripts.md describes.
//
// The bots of one group on one worker are a [Team], and share one interpreter.
// Every way into it goes through Team.call, which lays the blame if that goes
// wrong: a refusal on the server, and anything else on the script.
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
)

const maxCallDepth = 2000

// Config is what a Team is made from.
type Config struct {
	File, Source string
	Token        string
	Log, Trace   io.Writer // either may be nil
	// Native is called only for a script without onStart, whose bots speak arena's protocol.
	Native func() (*native.Factory, error)
}

// Team is the bots that run one script on one worker.
type Team struct {
	program
	token  string
	native *native.Factory // nil if the script has onStart
	output output

	vm         *goja.Runtime
	watchdog   watchdog
	methods    map[string]goja.Value // of every bot
	uint8Array goja.Constructor
	refusal    *goja.Symbol // under this key, a JavaScript error holds its *refusal

	onStart, onInput, onState, onMessage, onStop hook

	current  *bot            // whose call is running; nil at the top level
	rejected []*goja.Promise // in this call, and so far without a handler
	fault    *fault          // once set, the script runs no more
	reported bool            // the fault is in the run's measures

	arguments []goja.Value // reused, like frame
	frame     []byte
}

// hook is one of a script's top-level functions.
type hook struct {
	name string
	run  goja.Callable // nil if the script lacks it
}

// NewTeam compiles a script and runs its top level. If that throws, the first bot reports it.
func NewTeam(config Config) (*Team, error) {
	compiled, err := compile(config.File, config.Source)
	if err != nil {
		return nil, err
	}
	t := &Team{program: compiled, token: config.Token, vm: goja.New(), refusal: goja.NewSymbol("refusal")}
	t.output = newOutput(config.Log, config.Trace, &t.watchdog)
	t.watchdog.interrupt = func() { t.vm.Interrupt(errOverrun) }
	t.vm.SetMaxCallStackSize(maxCallDepth)
	t.vm.SetParserOptions(parser.WithDisableSourceMaps)
	t.vm.SetPromiseRejectionTracker(t.trackRejection)
	t.vm.SetRandSource(t.randomSource())
	t.defineGlobals()
	t.defineMethods()

	switch t.fault = t.load(); {
	case t.fault != nil && t.fault.unsupported:
		return nil, t.fault
	case t.fault == nil && t.onStart.run == nil:
		t.adviseOnHooks()
		t.native, err = config.Native()
	}
	return t, err
}

// NewDriver returns the driver for one stay.
func (t *Team) NewDriver(stay *swarm.Session) swarm.Driver { return &bot{team: t, stay: stay} }

// load runs the top level on a goroutine of its own, which can be left behind if it gets stuck.
func (t *Team) load() *fault {
	done := make(chan *fault, 1)
	t.watchdog.abandon = func(*swarm.Session, string) { done <- t.stuck("") }
	go func() {
		done <- t.guard(nil, "", func() error {
			if _, err := t.vm.RunProgram(t.code); err != nil {
				return err
			}
			return t.findHooks()
		})
	}()
	result := <-done
	t.watchdog.abandon = func(stay *swarm.Session, entry string) {
		stay.Abandon(t.stuck(entry).Error(), fmt.Sprintf("bot %d", stay.Index))
	}
	return result
}

func (t *Team) findHooks() error {
	for name, h := range map[string]*hook{
		"onStart": &t.onStart, "onInput": &t.onInput, "onState": &t.onState, "onMessage": &t.onMessage, "onStop": &t.onStop,
	} {
		value := t.vm.Get(name)
		h.name = name
		if h.run, _ = goja.AssertFunction(value); h.run == nil && !absent(value) {
			return fmt.Errorf("%s must be a function, as in \"function %[1]s(bot) { … }\"", name)
		}
	}
	return nil
}

// adviseOnHooks speaks up about a script that would otherwise be ignored in silence.
func (t *Team) adviseOnHooks() {
	switch {
	case t.onMessage.run != nil:
		t.output.advise(t.file + " has onMessage but no onStart, so its bots speak arena's protocol and onMessage is never called")
	case t.onInput.run == nil && t.onState.run == nil && t.onStop.run == nil:
		t.output.advise(t.file + " has none of onStart, onInput and onState at its top level, so its bots only join and stand still")
	}
}

// randomSource makes Math.random the running bot's own. The top level gets the same numbers on every worker.
func (t *Team) randomSource() goja.RandSource {
	topLevel := rand.New(rand.NewPCG(0, 0))
	return func() float64 {
		if t.current == nil {
			return topLevel.Float64()
		}
		return t.current.stay.Random.Float64()
	}
}

func (t *Team) trackRejection(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
	if operation == goja.PromiseRejectionReject {
		t.rejected = append(t.rejected, promise)
	} else if i := slices.Index(t.rejected, promise); i >= 0 {
		t.rejected = slices.Delete(t.rejected, i, i+1)
	}
}

// noMessage is the arrival of a call that brings nothing from the server.
const noMessage time.Duration = -1

// call runs some of the script for b. entry names the hook that this began in,
// and arrival is when the message that it handles came.
func (t *Team) call(b *bot, entry string, arrival time.Duration, run func() error) {
	if t.fault != nil {
		t.retire(b)
		return
	}
	wasOver := b.stay.Ended()
	t.current, b.entry, b.arrival = b, entry, arrival
	failure := t.guard(b.stay, entry, run)
	t.current, b.arrival = nil, noMessage

	switch lost := b.loss; {
	case failure != nil && failure.refusal == nil && (failure.fatal || lost == nil || wasOver):
		t.fault = failure
		t.retire(b)
	case lost != nil: // what the script tripped over after that is no fault of its own
		b.lose(lost)
	case failure != nil:
		b.lose(failure.refusal)
	}
}

// guard runs JavaScript under the watchdog, and returns what went wrong.
func (t *Team) guard(stay *swarm.Session, entry string, run func() error) (failure *fault) {
	t.watchdog.begin(stay, entry)
	defer func() {
		if crash := recover(); crash != nil {
			failure = t.explain(fmt.Errorf("the interpreter failed: %v", crash), entry)
		}
		if overran := t.watchdog.end(); overran && (failure == nil || !failure.fatal) {
			failure = t.explain(errOverrun, entry)
		}
	}()
	err := run()
	if err == nil && len(t.rejected) > 0 {
		// Throwing the reason again recovers the stack that an Error was made with.
		err = t.vm.Try(func() { panic(t.rejected[0].Result()) })
	}
	t.rejected = nil
	if err != nil {
		return t.explain(err, entry)
	}
	return nil
}

// retire sends a bot of a failed script home, before its silence is held against the server.
func (t *Team) retire(b *bot) {
	if t.reported {
		b.stay.Leave()
		return
	}
	t.reported = true
	t.output.trace(b.stay, "error %s", t.fault)
	b.stay.Abort(t.fault.Error(), fmt.Sprintf("bot %d", b.stay.Index))
}

var errOverrun = errors.New("the script ran for half a second without returning, and was stopped: look for an endless loop, and wait with bot.after")

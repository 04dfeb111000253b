package script

import (
	"fmt"
	"strings"

	"github.com/dop251/goja"
)

// fault is why a call into a script went wrong.
type fault struct {
	place, problem string
	networkError   *networkError // set if the script only failed to catch this
	fatal          bool          // no script could have caught it
	unsupported    bool          // the script was written for Node or a browser
}

func (f *fault) Error() string { return f.place + ": " + f.problem }

const timerRemedy = "use bot.after(ms, fn), or onInput for what happens at the input rate"

// remedies are for the globals that people know from elsewhere.
var remedies = map[string]string{
	"require": bundleRemedy, "module": bundleRemedy, "exports": bundleRemedy,
	"setTimeout": timerRemedy, "setInterval": timerRemedy, "setImmediate": timerRemedy,
	"fetch":     "use bot.fetch(url, options)",
	"WebSocket": "use bot.connect(url)",
	"Buffer":    "use Uint8Array, DataView and TextEncoder",
	"process":   "a script cannot see its process, but bot.env holds what --env gives",
}

// explain words an error from the interpreter. That can run the script's own toString, so it needs the watchdog too.
func (rt *Runtime) explain(err error, entry string) *fault {
	f := &fault{fatal: true}
	var stack []goja.StackFrame
	switch err := err.(type) { //nolint:errorlint // unwrapping an Exception runs JavaScript
	case *goja.InterruptedError:
		f.problem, stack = errOverrun.Error(), err.Stack()
	case *goja.StackOverflowError:
		f.problem, stack = fmt.Sprintf("calls are nested over %d deep: look for endless recursion", maxCallDepth), err.Stack()
	case *goja.Exception:
		f, stack = rt.explainThrown(err.Value()), err.Stack()
	default:
		f.problem = err.Error()
	}
	f.place = rt.place(stack, entry)
	return f
}

func (rt *Runtime) explainThrown(value goja.Value) *fault {
	f := &fault{problem: "it threw a value that cannot be shown"}
	_ = rt.vm.Try(func() {
		if object, ok := value.(*goja.Object); ok {
			if mark := object.GetSymbol(rt.networkError); mark != nil {
				f.networkError, _ = mark.Export().(*networkError)
			}
		}
		f.problem = rt.show(value)
	})
	name := strings.TrimSuffix(strings.TrimPrefix(f.problem, "ReferenceError: "), " is not defined")
	if remedy, known := remedies[name]; known && name != f.problem {
		f.problem, f.unsupported = f.problem+"; "+remedy, true
	}
	return f
}

// place names the script's innermost line on a stack. Without one, it names the hook that was called.
func (rt *Runtime) place(stack []goja.StackFrame, entry string) string {
	if place := rt.locate(stack); place != "" {
		return place
	}
	switch line, declared := rt.lines[entry]; {
	case declared:
		return fmt.Sprintf("%s:%d, in %s", rt.file, line, entry)
	case entry != "":
		return rt.file + ", in " + entry
	default:
		return rt.file
	}
}

// stuck is the fault of a call that does not even answer the watchdog.
func (rt *Runtime) stuck(entry string) *fault {
	return &fault{
		place: rt.place(nil, entry), fatal: true,
		problem: "the script is stuck inside a built-in function: look for a regular expression that backtracks, or a huge array or string",
	}
}

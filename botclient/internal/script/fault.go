package script

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dop251/goja"
)

// fault is why a call into a script went wrong.
type fault struct {
	place, problem string
	refusal        *refusal // set if the script only failed to catch this
	fatal          bool     // no script could have caught it
	unsupported    bool     // the script was written for Node or a browser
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
	"process":   "a script cannot see its process, but bot.token holds ARENA_TOKEN",
}

// explain words an error from the interpreter. That can run the script's own toString, so it needs the watchdog too.
func (t *Team) explain(err error, entry string) *fault {
	f := &fault{fatal: true}
	var stack []goja.StackFrame
	switch err := err.(type) { //nolint:errorlint // unwrapping an Exception runs JavaScript
	case *goja.InterruptedError:
		f.problem, stack = errOverrun.Error(), err.Stack()
	case *goja.StackOverflowError:
		f.problem, stack = fmt.Sprintf("calls are nested over %d deep: look for endless recursion", maxCallDepth), err.Stack()
	case *goja.Exception:
		f, stack = t.explainThrown(err.Value()), err.Stack()
	default:
		f.problem = err.Error()
	}
	f.place = t.place(stack, entry)
	return f
}

func (t *Team) explainThrown(value goja.Value) *fault {
	f := &fault{problem: "it threw a value that cannot be shown"}
	_ = t.vm.Try(func() {
		if object, ok := value.(*goja.Object); ok {
			if mark := object.GetSymbol(t.refusal); mark != nil {
				f.refusal, _ = mark.Export().(*refusal)
			}
		}
		f.problem = t.show(value)
	})
	name := strings.TrimSuffix(strings.TrimPrefix(f.problem, "ReferenceError: "), " is not defined")
	if remedy, known := remedies[name]; known && name != f.problem {
		f.problem, f.unsupported = f.problem+"; "+remedy, true
	}
	return f
}

// place names the script's innermost line on a stack. Without one, it names the hook that was called.
func (t *Team) place(stack []goja.StackFrame, entry string) string {
	for _, frame := range stack {
		if position := frame.Position(); position.Filename == t.file && position.Line > 0 {
			return t.file + ":" + strconv.Itoa(position.Line)
		}
	}
	switch line, declared := t.lines[entry]; {
	case declared:
		return fmt.Sprintf("%s:%d, in %s", t.file, line, entry)
	case entry != "":
		return t.file + ", in " + entry
	default:
		return t.file
	}
}

// stuck is the fault of a call that does not even answer the watchdog.
func (t *Team) stuck(entry string) *fault {
	return &fault{
		place: t.place(nil, entry), fatal: true,
		problem: "the script is stuck inside a built-in function: look for a regular expression that backtracks, or a huge array or string",
	}
}

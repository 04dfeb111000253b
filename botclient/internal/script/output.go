package script

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/text/display"
)

const (
	linesPerSecond = 10
	linesAtOnce    = 100
	maxLineBytes   = 4000
)

// writing keeps the lines of different loops apart, since a user's Writer need not be safe for that.
var writing sync.Mutex

// output is where a runtime's lines go. Each stays one line of plain text.
type output struct {
	log, tracer io.Writer
	watchdog    *watchdog
	limiter     *rate.Limiter
	advised     map[string]bool
}

func newOutput(log, trace io.Writer, w *watchdog) output {
	limit := rate.Limit(linesPerSecond)
	if trace != nil {
		limit = rate.Inf // whoever traces wants to see it all
	}
	return output{log: log, tracer: trace, watchdog: w, limiter: rate.NewLimiter(limit, linesAtOnce), advised: map[string]bool{}}
}

// admits reports whether a script may log a line now.
func (o *output) admits() bool {
	if o.log == nil || o.limiter.Allow() {
		return o.log != nil
	}
	o.advise(fmt.Sprintf("console.log is over its limit of %d lines a second, so some are left out", linesPerSecond))
	return false
}

func (o *output) print(line string) {
	if len(line) > maxLineBytes {
		line = strings.ToValidUTF8(line[:maxLineBytes], "") + "…"
	}
	o.write(o.log, line)
}

// advise tells the script's author something, once.
func (o *output) advise(advice string) {
	if !o.advised[advice] {
		o.advised[advice] = true
		o.write(o.log, "arena: "+advice)
	}
}

// tracing lets the paths that every message takes skip the cost of trace's arguments.
func (o *output) tracing() bool { return o.tracer != nil }

// trace masks the strings that it quotes with %q. Any other text of a server or a script must come masked.
func (o *output) trace(session *swarm.Session, format string, args ...any) {
	if o.tracing() {
		o.write(o.tracer, fmt.Sprintf("%7.3fs bot %d  ", session.Now().Seconds(), session.Index)+session.Secrets.Sprintf(format, args...))
	}
}

func (o *output) traceMessage(session *swarm.Session, direction string, data []byte, text bool) {
	switch {
	case !o.tracing():
	case text:
		o.trace(session, "%s text %s", direction, session.Secrets.Hide(string(data)))
	default:
		o.trace(session, "%s %s %s", direction, display.Plural(len(data), "byte"), session.Secrets.Hide(fmt.Sprintf("% x", data)))
	}
}

func (o *output) write(to io.Writer, line string) {
	if to == nil {
		return
	}
	line = display.Printable(line)
	o.watchdog.pause(true) // a full pipe can block for as long as its reader likes
	defer o.watchdog.pause(false)
	writing.Lock()
	defer writing.Unlock()
	fmt.Fprintln(to, line)
}

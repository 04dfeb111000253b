package script

import (
	"errors"
	"sync"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
)

// The watchdog counts how often it finds the same call running, and not the time
// that has passed. So a pause of the whole process, however long, counts once.
const (
	checkInterval     = 50 * time.Millisecond
	checksToInterrupt = 10
	checksToAbandon   = 60
	// topLevelGrace is added for the top level, which holds up no bot, and where a large SDK sets itself up.
	topLevelGrace = 50
)

var (
	errOverrun = errors.New("the script ran for half a second without returning, and was stopped: " +
		"look for an endless loop, and wait with setTimeout")
	errSlowTopLevel = errors.New("the script's top level ran for 3 s, and was stopped: look for an endless loop")
)

// watchdog stops a script whose call overruns, or that eats memory. It has no goroutine, and no timer while no script runs.
type watchdog struct {
	memory    memoryBudget
	interrupt func(reason any)
	// abandon is for a call that goes on regardless: built-in functions cannot be interrupted.
	abandon func(session *swarm.Session, entry string)

	mu      sync.Mutex
	armed   bool
	running bool
	paused  bool
	checks  int
	overrun error // what to say if this call takes too long
	stopped error // why the script must run no more
	session *swarm.Session
	entry   string
}

func (w *watchdog) begin(session *swarm.Session, entry string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running, w.checks, w.session, w.entry = true, 0, session, entry
	w.overrun = errOverrun
	if session == nil {
		w.checks, w.overrun = -topLevelGrace, errSlowTopLevel
	}
	if !w.armed {
		w.armed = true
		time.AfterFunc(checkInterval, w.check)
	}
}

// end returns the reason if the script was stopped.
func (w *watchdog) end() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = false
	return w.stopped
}

// pause stops or resumes the count, around a wait that is not the script's doing.
func (w *watchdog) pause(paused bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.paused = paused
}

// stop interrupts the running call or, between calls, the next one.
func (w *watchdog) stop(reason error) {
	if reason != nil && w.stopped == nil {
		w.stopped = reason
		w.interrupt(reason)
	}
}

func (w *watchdog) check() {
	overspent := w.memory.check(0)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stop(overspent)
	w.armed = w.running
	if !w.running {
		return
	}
	if !w.paused {
		w.checks++
	}
	switch w.checks {
	case checksToInterrupt:
		w.stop(w.overrun)
	case checksToAbandon:
		w.abandon(w.session, w.entry)
		return
	}
	time.AfterFunc(checkInterval, w.check)
}

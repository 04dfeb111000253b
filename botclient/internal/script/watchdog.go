package script

import (
	"sync"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
)

// The watchdog counts how often it finds the same call running, and not the time
// that has passed. So a pause of the whole process, however long, counts once.
const (
	lookEvery    = 50 * time.Millisecond
	looksToStop  = 10
	looksToLeave = 60
)

// watchdog stops a call that overruns. It has no goroutine, and no timer while no script runs.
type watchdog struct {
	interrupt func()
	// abandon is for a call that goes on regardless: built-in functions cannot be interrupted.
	abandon func(stay *swarm.Session, entry string)

	mu      sync.Mutex
	armed   bool
	running bool
	excused bool
	looks   int
	stay    *swarm.Session
	entry   string
}

func (w *watchdog) begin(stay *swarm.Session, entry string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running, w.looks, w.stay, w.entry = true, 0, stay, entry
	if !w.armed {
		w.armed = true
		time.AfterFunc(lookEvery, w.look)
	}
}

func (w *watchdog) end() (overran bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = false
	return w.looks >= looksToStop
}

// excuse stops or resumes the count, around a wait that is not the script's doing.
func (w *watchdog) excuse(excused bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.excused = excused
}

func (w *watchdog) look() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.armed = w.running; !w.armed {
		return
	}
	if !w.excused {
		w.looks++
	}
	switch w.looks {
	case looksToStop:
		w.interrupt()
	case looksToLeave:
		w.abandon(w.stay, w.entry)
		return
	}
	time.AfterFunc(lookEvery, w.look)
}

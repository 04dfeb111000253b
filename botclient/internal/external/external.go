// Package external drives bots that a team's own client plays, in processes of its own.
//
// arena starts each process with a UDP port in ARENA_EVENTS. The process makes its own connections and times its own inputs,
// and sends a line to that port for each thing that happens. This package turns those lines into what any driver tells the judge.
// docs/engines.md has the lines.
package external

import (
	"io"
	"maps"
	"net"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/subprocess"
	"github.com/arena/arena/internal/text/secret"
)

// minStarting is the fewest processes that may be starting at once. A client takes up to 2 s of CPU to start,
// so all of them at once would starve those that already play.
const minStarting = 4

// natsCredentials are arena's own secrets, which a client has no use for.
var natsCredentials = []string{"NATS_TOKEN", "NATS_USER", "NATS_PASSWORD"}

// Config is what the processes of a run share.
type Config struct {
	System  subprocess.System
	Token   string
	Env     map[string]string
	Secrets secret.Mask
	Trace   io.Writer // gets each process's lines and output; may be nil
}

// Runner starts the processes of one run on one machine.
type Runner struct {
	Config
	starting chan struct{} // has an element for each process that has not yet sent a line
	tracing  sync.Mutex
}

// NewRunner returns a Runner that has started nothing.
func NewRunner(config Config) *Runner {
	return &Runner{Config: config, starting: make(chan struct{}, max(minStarting, runtime.GOMAXPROCS(0)))}
}

// Launcher returns what starts the processes of one group.
func (r *Runner) Launcher(command Command) swarm.Launcher {
	return func(party *swarm.Party) swarm.Program { return newProcess(r, command, party) }
}

// environment is that of a process which plays party, and reports to events.
func (r *Runner) environment(party *swarm.Party, addr string, events net.Addr) []string {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(natsCredentials, strings.ToUpper(name)) // Windows ignores a name's case
	})
	if r.Token != "" {
		env = append(env, "ARENA_TOKEN="+r.Token) // a worker has it from the coordinator
	}
	for _, name := range slices.Sorted(maps.Keys(r.Env)) {
		env = append(env, name+"="+r.Env[name])
	}
	return append(env,
		"ARENA_EVENTS="+events.String(),
		"ARENA_ADDR="+addr,
		"ARENA_INDEX="+strconv.Itoa(party.First),
		"ARENA_COUNT="+strconv.Itoa(party.Count),
		"ARENA_INPUT_RATE="+strconv.FormatFloat(party.Group.InputRate, 'f', -1, 64),
	)
}

package external

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/internal/subprocess"
)

const (
	// startTimeout is how long a process has to send its first line.
	startTimeout = 60 * time.Second
	// lastLinesTime is how long the lines that a process sent just before its exit may take to be read.
	lastLinesTime = 50 * time.Millisecond
)

// process is one run of a client, from the wait for its turn to start until it has gone.
// All but its output belongs to its party's loop.
type process struct {
	runner  *Runner
	command Command
	party   *swarm.Party
	bots    []bot
	frames  frames
	output  output

	ctx                 context.Context // ends with Stop
	cancel              context.CancelFunc
	socket              *poll.Socket
	deadline            *swarm.Timer // for the first line, and later for the last ones
	endStartup          func()       // lets another process start
	heard               bool         // it has sent a line
	firstLine, lastLine time.Duration
	exit                string // how it ended, as in "exit status 1"; empty until then
}

func newProcess(r *Runner, command Command, party *swarm.Party) *process {
	p := &process{runner: r, command: command, party: party, bots: make([]bot, party.Count), endStartup: func() {}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.deadline = party.NewTimer(p.deadlinePassed)
	p.frames.period = measure.Period(party.Group.StateRate)
	p.output.secrets = r.Secrets
	if r.Trace != nil {
		p.output.show = func(line string) { p.trace(party.Now(), "output", line) }
	}
	for i := range p.bots {
		p.bots[i].process, p.bots[i].offset = p, i
	}
	return p
}

// Start waits for the process's turn to start.
func (p *process) Start() {
	p.party.Go(func() func() {
		select {
		case p.runner.starting <- struct{}{}:
			return p.launch
		case <-p.ctx.Done():
			return p.party.Gone
		}
	})
}

func (p *process) launch() {
	p.endStartup = sync.OnceFunc(func() { <-p.runner.starting })
	if p.stopped() {
		p.exited("", nil)
		return
	}
	conn, err := p.runner.System.Listen()
	if err != nil {
		p.exited("", err)
		return
	}
	command := subprocess.Command{
		Args: p.command.args(p.party.First), Env: p.runner.environment(p.party, p.command.addr, conn.LocalAddr()), Output: &p.output,
	}
	if p.socket, err = p.party.Adopt(conn, p); err != nil {
		p.exited("", err)
		return
	}
	p.socket.OnOverflow(p.overflowed)
	p.deadline.Set(p.party.Now() + startTimeout)
	p.party.Go(func() func() {
		exit, err := p.runner.System.Run(p.ctx, command)
		p.output.flush()
		return func() { p.exited(exit, err) }
	})
}

// Stop ends the process. What it sends from now on is not read.
func (p *process) Stop() {
	p.cancel()
	p.deadline.Stop()
	if p.socket != nil {
		p.socket.Close()
	}
	if p.exit != "" {
		p.party.Gone()
	}
}

func (p *process) stopped() bool { return p.ctx.Err() != nil }

// exited notes that the process has gone or, with an error, could not be started.
func (p *process) exited(exit string, err error) {
	p.endStartup()
	switch {
	case p.stopped():
		p.party.Gone()
	case err != nil:
		p.exit = "not started"
		p.abort("a client could not be started", p.runner.Secrets.Hide(err.Error()))
	default:
		p.exit = exit
		p.deadline.Set(p.party.Now() + lastLinesTime)
	}
}

func (p *process) deadlinePassed() {
	switch {
	case p.exit == "":
		p.abort(fmt.Sprintf("a client sent arena no line within %d s", startTimeout/time.Second),
			`add the file from "arena client --reporter LANGUAGE" to it; `+p.output.summary())
	case p.party.Behind():
		p.deadline.Set(p.party.Now())
	default:
		p.judgeExit()
	}
}

// judgeExit starts the process again if all its bots were done. Any other exit is the client's fault, as far as arena can tell.
func (p *process) judgeExit() {
	p.trace(p.party.Now(), "exited", p.exit)
	switch {
	case !p.heard:
		p.abort("a client exited before its arena reporter sent anything ("+p.exit+")", p.output.summary())
	case slices.ContainsFunc(p.bots, bot.unfinished):
		p.abort(`a client exited without "finished" or "refused" (`+p.exit+")", p.output.summary())
	default:
		p.party.Restart(slices.ContainsFunc(p.bots, func(b bot) bool { return b.endedWith == refused }))
	}
}

// Closed implements poll.Handler.
func (p *process) Closed(err error) { p.abort("a client's event socket failed", err.Error()) }

func (p *process) overflowed() {
	p.abort("this machine dropped a client's lines before arena read them",
		"raise net.core.rmem_max, send several lines in a datagram, or lower --per-process")
}

// abort ends the sessions for a fault of the client's or of this machine's, which makes the run INVALID.
func (p *process) abort(cause, detail string) {
	p.begin(p.party.Now()) // only a session can report a fault
	for i := range p.bots {
		if session := p.bots[i].session; session != nil {
			session.Abort(cause, detail)
		}
	}
}

// begin starts each bot's first session, and so its join timeout.
func (p *process) begin(at time.Duration) {
	if p.heard {
		return
	}
	p.heard, p.firstLine = true, at
	p.endStartup()
	if p.exit == "" {
		p.deadline.Stop()
	}
	for i := range p.bots {
		p.bots[i].dial(at)
	}
}

package servergen

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/subprocess"
	"github.com/arena/arena/internal/testkit/pipeproc"
)

// Client is a game's own client, which plays the bots in place of the script. The zero value means that there is none.
type Client struct {
	PerProcess int
	Frame      time.Duration // it reads the network once in each
	NoFrames   bool          // it does not report them
	Startup    time.Duration // before its first line
	// These happen to the process of bot 0, so long after its first line.
	HangAt, Hang time.Duration
	CrashAt      time.Duration
}

// GenerateWithClient draws a game as [Generate] does, for a client of its own on TCP. Most of those have a flaw.
func GenerateWithClient(seed uint64) Game {
	g := Generate(seed)
	g.Transport, g.Link, g.Side, g.PauseAt, g.Pause = TCP, Link{}, "", 0, 0
	if g.Ending == ToRedial || g.Ending == ToNextZone {
		g.Ending = Endless
	}
	if g.Fault.Kind == ChatClosed {
		g.Fault = Fault{}
	}
	d := dice{rand.New(rand.NewPCG(seed, 1))}
	framesPerSecond := pick[time.Duration](d, 144, 60, 60, 60, 30, 10, 10)
	c := Client{PerProcess: pick(d, 1, 1, 2, 50), Frame: time.Second / framesPerSecond, NoFrames: d.oneIn(8)}
	switch d.IntN(6) {
	case 0:
		c.Startup = d.seconds(0.5, 20)
	case 1, 2:
		c.HangAt, c.Hang = g.Queue+d.seconds(0, 5), pick(d, d.seconds(0.02, 0.3), d.seconds(0.3, 3), time.Hour)
	case 3:
		c.CrashAt = g.Queue + d.seconds(0.1, 5)
	}
	g.Client = c
	return g
}

func (c Client) String() string {
	type fields Client // without this method
	return fmt.Sprintf("%+v", fields(c))
}

// sound reports whether arena can know all that the server does through this client, but for the wait for a frame.
// A frame of over a period can move a short round's rate by more than its tolerance.
func (c Client) sound(statePeriod time.Duration) bool {
	return c.Hang == 0 && c.CrashAt == 0 && !c.NoFrames && c.Frame <= statePeriod
}

// Clients returns the machine on which the game's Client runs. connect must lead to this server.
func (s *Server) Clients(connect dial.Func) subprocess.System {
	return &pipeproc.System{Main: func(p *pipeproc.Process) int {
		if !p.Sleep(s.game.Client.Startup) {
			return 0
		}
		var bots []*clientBot
		for i := range p.Count {
			bots = append(bots, &clientBot{server: s, process: p, index: p.First + i, connect: connect})
			defer bots[i].leave()
		}
		return s.runFrames(p, bots)
	}}
}

func (s *Server) runFrames(p *pipeproc.Process, bots []*clientBot) (exitCode int) {
	c, began := s.game.Client, s.now()
	if p.First != 0 {
		c.Hang, c.CrashAt = 0, 0
	}
	for ok := true; ok; ok = p.Sleep(c.Frame) {
		if !c.NoFrames {
			p.Report("frame")
		}
		if c.CrashAt > 0 && s.now() >= began+c.CrashAt {
			return 1
		}
		if c.Hang > 0 && s.now() >= began+c.HangAt {
			if !p.Sleep(c.Hang) {
				break
			}
			c.Hang = 0
		}
		for _, b := range bots {
			b.update()
		}
	}
	return 0
}

// clientBot does what bot.js does, but only once a frame.
type clientBot struct {
	server  *Server
	process *pipeproc.Process
	connect dial.Func
	index   int

	id       playerID
	conn     net.Conn // nil between sessions
	inbox    chan string
	playing  bool
	seq      int64
	inputDue time.Duration
	lines    []byte // of this frame. They share a datagram, as the burst after a hang would overflow the port.
}

func (b *clientBot) report(format string, args ...any) {
	b.lines = fmt.Appendf(b.lines, strconv.Itoa(b.index)+" "+format+"\n", args...)
}

func (b *clientBot) update() {
	if b.conn == nil {
		b.dial()
	}
	for len(b.inbox) > 0 && b.conn != nil {
		b.handle(strings.Split(<-b.inbox, " "))
	}
	now, period := b.server.now(), time.Duration(float64(time.Second)/b.server.game.StateRate)
	// As an engine's fixed step does, it catches up on a long frame, but not on a hang.
	for b.inputDue = max(b.inputDue, now-b.server.game.Client.Frame); b.playing && b.inputDue <= now; b.inputDue += period {
		b.seq++
		fmt.Fprintln(b.conn, b.seq)
		b.report("input %d", b.seq)
	}
	if len(b.lines) > 0 {
		b.process.Report("%s", b.lines)
		b.lines = b.lines[:0]
	}
}

func (b *clientBot) dial() {
	conn, err := b.connect(context.Background(), "tcp", "")
	if err != nil {
		return // the server is closing
	}
	b.server.locked(func() {
		for b.id = (playerID{b.index, 1}); b.server.players[b.id] != nil; {
			b.id.session++
		}
		b.server.player(b.id)
	})
	fmt.Fprintln(conn, "hello", b.index, b.id.session)
	inbox := make(chan string, 1<<12) // like a socket's buffer, it holds what comes during a hang, up to a point
	b.conn, b.inbox, b.seq = conn, inbox, 0
	go func() {
		for lines, more := bufio.NewScanner(conn), true; more; {
			more = lines.Scan()
			select {
			case inbox <- lines.Text(): // empty at the end
			default:
			}
		}
	}()
}

func (b *clientBot) handle(words []string) {
	g := b.server.game
	switch words[0] {
	case "state":
		fields := "tickMs=" + words[3]
		if !g.NoTicks {
			fields += " tick=" + words[1]
		}
		if g.Acks == AcksInStates {
			fields += " ack=" + ackOrZero(words[2])
		}
		b.report("ticked %s", fields)
	case "ack":
		b.report("ticked ack=%s", ackOrZero(words[1]))
	case "room":
		if !b.playing {
			b.playing, b.inputDue = true, b.server.now()
		}
		b.report("joined %s", words[1])
	case "wait":
		b.playing = false
		b.report("waiting")
	case "bye":
		b.report("finished")
		b.leave()
	case "":
		b.report("refused the server closed the connection")
		b.leave()
	}
}

// ackOrZero reads a missing ack as a client with typed messages does.
func ackOrZero(word string) string {
	if word == "-" {
		return "0"
	}
	return word
}

func (b *clientBot) leave() {
	if b.conn != nil {
		_ = b.conn.Close()
		b.conn, b.playing = nil, false
		b.server.locked(func() { b.server.leave(b.server.player(b.id)) })
	}
}

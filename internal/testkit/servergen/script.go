package servergen

import (
	"bytes"
	_ "embed" // for the script
	"fmt"
	"io"
	"time"
)

//go:embed bot.js
var script string

// sidePort is where second sockets go. Only [Server.ServeInMemory] serves them.
const sidePort = ":7778"

// Script returns the bots' script. The run's address must be the transport's URL, and its log must be [Server.Log].
func (g Game) Script() string {
	const settings = `const game = { scheme: %q, reliable: %t, ticks: %t, acks: %q, redials: %t, side: %q, sideAddr: %q, pauseAt: %d, ` +
		`json: %t, offload: %t };`
	return fmt.Sprintf(settings, g.Transport.Scheme, g.Transport.Reliable, !g.NoTicks, g.Acks, g.Ending == ToRedial,
		g.Side, "127.0.0.1"+sidePort, g.PauseAt.Milliseconds(), g.JSON, g.Offload) + "\n" + script
}

// Log takes the script's console, which is the one path from a bot to the server that no link delays.
//
// It tells the oracle when each session really ended. It also stalls the generator, by being slow to take the line "pause".
// All of a process's workers share one lock on the log, and a goroutine that waits for a lock stops the fake clock.
// So a game cannot have both workers and a pause.
func (s *Server) Log() io.Writer { return console{s} }

type console struct{ *Server }

func (c console) Write(line []byte) (int, error) {
	var id playerID
	var heard int
	if _, err := fmt.Sscanf(string(line), "bot %d: left %d %d", &id.bot, &id.session, &heard); err == nil {
		c.locked(func() {
			p := c.player(id)
			p.heard = heard
			c.leave(p)
		})
	} else if bytes.HasSuffix(line, []byte(": pause\n")) {
		time.Sleep(c.game.Pause)
	}
	return len(line), nil
}

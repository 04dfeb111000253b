package script_test

import (
	"bufio"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/arena/arena/reports"
)

// closing sends a state each 50 ms if a connection's first line says so, and closes it after the milliseconds that the line gives.
var closing = raw(func(conn net.Conn) {
	var states bool
	var ms time.Duration
	if _, err := fmt.Fscanln(bufio.NewReader(conn), &states, &ms); err != nil {
		return
	}
	for end := time.Now().Add(ms * time.Millisecond); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		line := "chat"
		if states {
			line = "state"
		}
		if _, err := fmt.Fprintln(conn, line); err != nil {
			return
		}
	}
})

func TestEachClosedConnectionNeedsOneOfItsOwnToReplaceIt(t *testing.T) {
	const bot = `
		async function open(bot, states, ms) {
			const c = await bot.connect("tcp://" + bot.addr, {framing: "line"});
			c.send(states + " " + ms);
			if (states) c.first = true;
			return c;
		}
		function onMessage(bot, line, from) {
			if (line != "state") return;
			if (from.first) bot.data.game = from, from.first = false;
			if (from == bot.data.game) bot.joined("r"), bot.ticked();
		}
		`
	const redials = `function onClose(bot, _, c) { if (c == bot.data.game) open(bot, true, 3000) }`
	for name, c := range map[string]struct {
		hooks   string
		dropped int
	}{
		"the game, again and again":      {`function onStart(bot) { open(bot, true, 3000) }` + redials, 0},
		"and the chat once, for good":    {`function onStart(bot) { open(bot, true, 3000); open(bot, false, 1000) }` + redials, 1},
		"both at once, and one reopened": {`function onStart(bot) { open(bot, true, 3000); open(bot, false, 3000) }` + redials, 1},
		"a zone that the states have left": {
			`function onStart(bot) { open(bot, true, 4000); bot.after(3000, () => open(bot, true, 99000)) }`, 0},
		"the game, beside a chat that stays": {`function onStart(bot) { open(bot, true, 3000); open(bot, false, 99000) }`, 1},
	} {
		want := map[int]reports.Verdict{0: reports.Pass, 1: reports.Fail}[c.dropped]
		r := trial{source: bot + c.hooks, server: closing, require: []string{"state_rate off", "arrival.p99 off"}}.run(t)
		if r.Verdict != want || r.Bots.Dropped != c.dropped {
			t.Errorf("%s:\n%s", name, r)
		}
	}
}

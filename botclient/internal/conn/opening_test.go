package conn_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"testing"
	"time"

	"github.com/arena/arena/reports"
)

func sendTicks(conn net.Conn) {
	every(period, conn, func(tick int) []byte { return fmt.Appendln(nil, tick) })
}

func TestTheWaitForARoundsFirstStateBehindALink(t *testing.T) {
	const source = `async function onStart(bot) { await bot.connect("tcp://a:1", {framing: "line"}); }
		function onInput(bot, seq) { bot.send("" + seq); }
		function onMessage(bot, data) {
			if (data !== "start") return bot.ticked({tick: +data});
			%s;
		}`
	hangs := func(hang time.Duration) server {
		return raw(func(conn net.Conn) {
			fmt.Fprintln(conn, "start")
			time.Sleep(hang)
			sendTicks(conn)
		})
	}
	waits := raw(func(conn net.Conn) {
		fmt.Fprintln(conn, "start")
		bufio.NewScanner(conn).Scan()
		sendTicks(conn)
	})
	for name, c := range map[string]struct {
		server  server
		onStart string
		want    reports.Verdict
	}{
		"no wait":                         {hangs(0), `bot.joined()`, reports.Pass},
		"a hang of a round trip":          {hangs(360 * time.Millisecond), `bot.joined()`, reports.Invalid},
		"a longer hang":                   {hangs(time.Second), `bot.joined()`, reports.Fail},
		"a wait for the first input":      {waits, `bot.joined()`, reports.Invalid},
		"a wait for an answer":            {waits, `bot.joined(); bot.send("ready")`, reports.Pass},
		"one that is sent before joining": {waits, `bot.send("ready"); bot.joined()`, reports.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			trial{server: c.server, source: fmt.Sprintf(source, c.onStart), network: "delay=150ms"}.run(t).is(c.want)
		})
	}
}

func TestAHandshakeInPlayIsNotTheServersTimeEvenIfTheBotSaysNothing(t *testing.T) {
	const source = `async function onStart(bot) { bot.joined(); await bot.connect("tcp://a:1", {framing: "line"}); }
		function onMessage(bot, data) { bot.ticked({tick: +data}); }`
	trial{server: raw(sendTicks), source: source, network: "delay=150ms"}.run(t).is(reports.Pass)
}

func TestAHandshakeExcusesASilenceOnlyIfTheServerHadNoConnectionToSendOn(t *testing.T) {
	const source = `async function onStart(bot) { (await bot.connect("tcp://a:1", {framing: "line"})).send("first"); bot.joined(); }
		async function onMessage(bot, data) {
			if (data === "move") (await bot.connect("tcp://a:1", {framing: "line"})).send("second");
			else bot.ticked({tick: +data});
		}
		function onClose() {}`
	for name, c := range map[string]struct {
		oldZone func(conn net.Conn, send func())
		want    reports.Verdict
	}{
		"the old zone goes on sending": {func(_ net.Conn, send func()) { send() }, reports.Pass},
		"it hangs up":                  {func(conn net.Conn, _ func()) { conn.Close() }, reports.Pass},
		"it falls silent":              {func(conn net.Conn, _ func()) { _, _ = io.Copy(io.Discard, conn) }, reports.Invalid},
	} {
		t.Run(name, func(t *testing.T) {
			game := raw(func(conn net.Conn) {
				send := func(states int) {
					for err := error(nil); states != 0 && err == nil; states-- {
						time.Sleep(time.Until(time.Now().Truncate(period).Add(period)))
						_, err = fmt.Fprintln(conn, time.Now().UnixNano()/int64(period))
					}
				}
				lines := bufio.NewScanner(conn)
				if lines.Scan(); lines.Text() == "second" {
					send(-1)
					return
				}
				send(40)
				fmt.Fprintln(conn, "move")
				c.oldZone(conn, func() { send(-1) })
			})
			trial{server: game, source: source, network: "delay=150ms"}.run(t).is(c.want)
		})
	}
}

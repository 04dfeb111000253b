package conn_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

var ackDelays = map[time.Duration]reports.Verdict{0: reports.Pass, 400 * time.Millisecond: reports.Fail}

func TestAcksOnAConnectionOfTheirOwnAreJudgedBehindALink(t *testing.T) {
	const source = `async function onStart(bot) {
			(await bot.connect("tcp://a:1", {framing: "line"})).send("states");
			(bot.data.control = await bot.connect("tcp://a:1", {framing: "line"})).send("acks");
			bot.joined();
		}
		function onInput(bot, seq) { bot.data.control.send("" + seq); }
		function onMessage(bot, data) { bot.ticked(JSON.parse(data)); }`
	for delay, want := range ackDelays {
		game := raw(func(conn net.Conn) {
			lines := bufio.NewScanner(conn)
			if lines.Scan(); lines.Text() == "states" {
				every(period, conn, func(tick int) []byte { return fmt.Appendf(nil, "{\"tick\":%d}\n", tick) })
			}
			for inputs := 1; lines.Scan(); inputs++ {
				seq, late := lines.Text(), delay*time.Duration(min(inputs, 40))/40 // it falls behind little by little
				time.AfterFunc(late, func() { fmt.Fprintf(conn, "{\"ack\":%s}\n", seq) })
			}
		})
		for _, network := range []string{"none", "wifi", "4g,loss=0"} {
			t.Run(fmt.Sprint(delay, " ", network), func(t *testing.T) { trial{server: game, source: source, network: network}.run(t).is(want) })
		}
	}
}

func TestInputsOverHTTPAreJudgedBehindALink(t *testing.T) {
	const source = `async function onStart(bot) {
			await bot.fetch("http://a/input?0");
			bot.joined();
			(async () => { for (;;) { const answer = await bot.fetch("http://a/poll"); bot.ticked(JSON.parse(answer.body)); } })();
		}
		function onInput(bot, seq) { bot.fetch("http://a/input?" + seq); }`
	for delay, want := range ackDelays {
		for _, network := range []string{"none", "delay=5ms", "wifi,loss=0"} {
			var ack atomic.Value
			ack.Store("0")
			game := web(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/input" {
					time.AfterFunc(delay, func() { ack.Store(r.URL.RawQuery) })
					return
				}
				next := time.Now().Truncate(period).Add(period)
				time.Sleep(time.Until(next))
				fmt.Fprintf(w, `{"tick":%d,"ack":%s}`, next.UnixNano()/int64(period), ack.Load())
			})
			t.Run(fmt.Sprint(delay, " ", network), func(t *testing.T) { trial{server: game, source: source, network: network}.run(t).is(want) })
		}
	}
}

func TestLateAcksAreSeenHoweverManyInputsTheLinkHolds(t *testing.T) {
	for delay, want := range ackDelays {
		game := raw(func(conn net.Conn) {
			var ack atomic.Value
			ack.Store("0")
			go func() {
				for lines := bufio.NewScanner(conn); lines.Scan(); {
					seq := lines.Text()
					time.AfterFunc(delay, func() { ack.Store(seq) })
				}
			}()
			for tick := 1; ; tick++ {
				if _, err := fmt.Fprintln(conn, tick, ack.Load()); err != nil {
					return
				}
				time.Sleep(period)
			}
		})
		trial{server: game, source: lineBot("tcp"), network: "delay=400ms", group: scenarios.Group{InputRate: 200}}.run(t).is(want)
	}
}

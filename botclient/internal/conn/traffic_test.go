package conn_test

import (
	"crypto/tls"
	"math"
	"net"
	"testing"
	"time"

	"github.com/gobwas/ws"

	"github.com/arena/arena/reports"
)

// plays logs in with a long message, waits for 2 s, and then sends 10 bytes for each input.
func plays(url string) string {
	return `async function onStart(bot) {
			await bot.connect("` + url + `", {framing: "u16be"});
			bot.send(new Uint8Array(9000));
			bot.waiting();
			bot.after(2000, () => bot.joined());
		}
		function onMessage(bot) { bot.ticked(); }
		function onInput(bot) { bot.send(new Uint8Array(10)); }`
}

func TestTrafficIsWhatAPlayingBotsSocketCarries(t *testing.T) {
	const state, input, tlsRecord = 100, 10, 22
	stream := raw(func(conn net.Conn) {
		every(50*time.Millisecond, conn, func(int) []byte { return append([]byte{0, state}, make([]byte, state)...) })
	})
	webSocket := raw(func(conn net.Conn) {
		_, _ = ws.Upgrade(conn)
		every(50*time.Millisecond, conn, func(int) []byte { return ws.MustCompileFrame(ws.NewBinaryFrame(make([]byte, state))) })
	})
	for url, c := range map[string]struct {
		server   server
		up, down float64
	}{
		"tcp://a:1": {stream, input + 2, state + 2},
		"ws://a":    {webSocket, input + 6, state + 2},
		"wss://a":   {secure(t, tls.VersionTLS13, webSocket), input + 6 + tlsRecord, state + 2 + tlsRecord},
	} {
		r := trial{server: c.server, source: plays(url), duration: 12 * time.Second}.run(t).is(reports.Pass)
		near := func(got, want float64) bool { return math.Abs(got/want-1) < 0.01 }
		got := r.Traffic
		if !near(got.UpBytesPerS, 20*c.up) || !near(got.DownBytesPerS, 20*c.down) || !near(got.UpMessagesPerS, 20) ||
			!near(got.DownMessagesPerS, 20) {
			t.Errorf("%s: got %+v, want 20 a second of %v and %v bytes", url, got, c.up, c.down)
		}
		if r.Timeline[0].Traffic != nil || math.Abs(r.Timeline[5].Traffic.DownBytesPerS-20*c.down) > c.down {
			t.Errorf("%s: over time, got %+v and %+v", url, r.Timeline[0].Traffic, r.Timeline[5].Traffic)
		}
	}
	for limit, want := range map[string]reports.Verdict{
		"down_bytes_per_s <= 2kB": reports.Fail, "traffic.down_bytes_per_s <= 2.1 KiB/s": reports.Pass, "up_messages_per_s < 15/s": reports.Fail,
	} {
		trial{server: stream, source: plays("tcp://a:1"), require: []string{limit}}.run(t).is(want)
	}
}

func TestARunThatAScriptCutsShortFailsNoLimitOnTraffic(t *testing.T) {
	world := lineGame(func(tick int) int { return 100_000 * (1 / tick) })
	tr := trial{server: world, source: lineBot("tcp"), require: []string{"down_bytes_per_s <= 20kB"}, duration: 10 * time.Second}
	tr.run(t).is(reports.Pass)
	tr.source += `function onInput(bot, seq) { bot.send("" + seq); if (seq > 20) throw new Error("a typo"); }`
	tr.run(t).is(reports.Invalid, "a typo")
}

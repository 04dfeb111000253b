package script_test

import (
	"net"
	"testing"

	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

func TestDatagramsThatTheGeneratorDropsAreNotHeldAgainstTheServer(t *testing.T) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	go func() {
		large := make([]byte, 50_000)
		for _, from, err := conn.ReadFrom(nil); err == nil; _, from, err = conn.ReadFrom(nil) {
			for range 100 {
				_, _ = conn.WriteTo(large, from)
			}
		}
	}()
	const slowReader = `
		async function onStart(bot) { await bot.connect("udp://" + bot.addr); bot.joined(); }
		function onMessage(bot) { bot.ticked(); }
		function onInput(bot) {
			bot.send("a burst, please");
			for (const until = Date.now() + 300; Date.now() < until; );
		}`
	runLive(t, slowReader, scenarios.Scenario{Addr: conn.LocalAddr().String()}).is(reports.Invalid, "a UDP receive buffer overflowed")
}

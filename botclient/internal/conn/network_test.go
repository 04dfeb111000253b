package conn_test

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"math"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

const period = 50 * time.Millisecond

// lineBot plays a game whose states are "tick ack", and whose inputs are their seq.
func lineBot(scheme string) string {
	return `async function onStart(bot) { await bot.connect("` + scheme + `://a:1", {framing: "line"}); bot.joined(); }
		function onInput(bot, seq) { bot.send("" + seq); }
		function onMessage(bot, data) {
			const [tick, ack] = (typeof data === "string" ? data : new TextDecoder().decode(data)).split(" ").map(Number);
			bot.ticked({tick, ack});
		}`
}

// lineGame serves lineBot on a stream. Each state has the padding that pad returns for its tick.
func lineGame(pad func(tick int) int) server {
	return raw(func(conn net.Conn) {
		var ack atomic.Value
		ack.Store("0")
		go func() {
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				ack.Store(lines.Text())
			}
			_ = conn.Close()
		}()
		ticker := time.NewTicker(period)
		defer ticker.Stop()
		for tick := 1; ; tick++ {
			if _, err := fmt.Fprintf(conn, "%d %s %s\n", tick, ack.Load(), strings.Repeat("x", pad(tick))); err != nil {
				return
			}
			<-ticker.C
		}
	})
}

var healthy = lineGame(func(int) int { return 0 })

// freezing is a lineGame that stops for a while before one tick.
func freezing(before int, freeze time.Duration, pad func(tick int) int) server {
	return lineGame(func(tick int) int {
		if tick == before {
			time.Sleep(freeze)
		}
		return pad(tick)
	})
}

func within(t *testing.T, what string, got, least, most float64) {
	t.Helper()
	if got < least || got > most || math.IsNaN(got) {
		t.Errorf("%s is %v, want from %v to %v", what, got, least, most)
	}
}

func TestPlayersFeelADelayAndTheServerIsJudgedWithoutIt(t *testing.T) {
	r := trial{server: healthy, source: lineBot("tcp"), network: "delay=200ms,jitter=20ms", duration: 20 * time.Second}.run(t).is(reports.Pass)
	within(t, "the felt ack", r.Metrics["input_ack"].P50Ms, 400, 470)
	within(t, "the felt gap", r.Metrics["arrival"].P99Ms, 75, 92)
	within(t, "the server's ack", r.Pace["input_ack"].MaxMs, 0, 56)
	within(t, "the server's gap", r.Pace["arrival"].MaxMs, 50, 52)
	within(t, "the felt ack in the timeline", r.Timeline[5].Metrics["input_ack"].P50Ms, 380, 490)
}

func TestALimitOfTheUsersIsOnWhatWasFelt(t *testing.T) {
	tr := trial{server: healthy, source: lineBot("tcp"), network: "delay=100ms", group: scenarios.Group{Name: "far away"}}
	for limit, want := range map[string]reports.Verdict{
		"input_ack.p99 <= 200ms": reports.Fail, "input_ack.p99 <= 300ms": reports.Pass, "input_ack.p50 >= 200ms": reports.Pass,
		"input_ack.p99 <= 200ms in far away": reports.Fail, "input_ack.p99 <= 300ms in far away": reports.Pass,
	} {
		tr.require = []string{limit}
		if r := tr.run(t).is(want); want == reports.Fail {
			r.is(want, "The server kept its pace", `group "far away" felt input_ack.p99`)
		}
	}
}

func TestALossOnAStreamHoldsUpWhatFollowsAndFollowsFromTheSeed(t *testing.T) {
	tr := trial{server: healthy, source: lineBot("tcp"), network: "delay=50ms,loss=3%", group: scenarios.Group{Count: 3}, duration: 20 * time.Second}
	r := tr.run(t).is(reports.Pass)
	gaps := r.Metrics["arrival"]
	within(t, "the gap of a loss", gaps.P99Ms, 345, 355) // a period, a round trip and 200 ms
	within(t, "the states", float64(gaps.Count), 1150, 1230)
	if again := tr.run(t); again.Metrics["arrival"].Histogram != gaps.Histogram {
		t.Errorf("the same seed gave\n%s%s", r, again)
	}
	tr.seed = 1
	if other := tr.run(t); other.Metrics["arrival"].Histogram == gaps.Histogram {
		t.Error("another seed gave the same gaps")
	}
}

func TestHandshakesAndRequestsCrossTheNetworkToo(t *testing.T) {
	tr := trial{server: secure(t, tls.VersionTLS13, web(login)), network: "delay=100ms", source: `async function onStart(bot) {
		let last = performance.now();
		const trips = () => { const now = performance.now(); console.log(Math.floor((now - last) / 200)); last = now; };
		await bot.fetch("https://a/"); trips();
		await bot.fetch("https://a/"); trips();
		await bot.connect("wss://a/play"); trips();
	}`}
	tr.run(t).logs("3", "1", "3")
}

func TestANarrowLinkHoldsTheServerBackAndGivesNoVerdict(t *testing.T) {
	var sent atomic.Int64
	flood := lineGame(func(int) int { sent.Add(10_000); return 10_000 })
	r := trial{server: flood, source: lineBot("tcp"), network: "rate=160kbit", duration: 30 * time.Second}.run(t)
	r.is(reports.Invalid, "rate=160kbit", "could not carry")
	within(t, "the felt gap", r.Metrics["arrival"].P50Ms, 425, 575)         // to within a segment
	within(t, "the server's bytes", float64(sent.Load()), 600_000, 800_000) // 20 kB/s and the buffers, of 6 MB
}

func TestTheDownloadOfAWorldDuringPlayIsUnknownTimeUntilTheLinkRecovers(t *testing.T) {
	world := lineGame(func(tick int) int { return 400_000 * (1 / tick) })
	r := trial{server: world, source: lineBot("tcp"), network: "3g", duration: 20 * time.Second}.run(t).is(reports.Invalid, "could not carry")
	within(t, "the unknown time", r.Unknown.LongestMs, 2000, 4000)
}

func TestTheDownloadOfAWorldHidesNoFreezeAfterIt(t *testing.T) {
	for _, freeze := range []time.Duration{8 * time.Second, 30 * time.Second} {
		world := freezing(2, freeze, func(tick int) int { return 400_000 * (1 / tick) })
		tr := trial{server: world, source: lineBot("tcp"), network: "3g,loss=0", duration: 20 * time.Second}
		within(t, "the server's gap", tr.run(t).is(reports.Fail).Pace["arrival"].MaxMs, 7000, 20_100)
	}
}

func TestWhoIsBlamedForADropOrAFailedJoin(t *testing.T) {
	kicks := raw(func(conn net.Conn) {
		time.AfterFunc(3*time.Second, func() { _ = conn.Close() })
		every(period, conn, func(tick int) []byte { return fmt.Appendln(nil, tick, 0) })
	})
	joins := `async function onStart(bot) { await bot.connect("ws://a"); bot.joined(); }`
	for name, c := range map[string]struct {
		trial
		want   reports.Verdict
		phrase string
	}{
		"a drop on a fair link":    {trial{server: kicks, source: ticked(`{framing: "line"}`), network: "4g,loss=0"}, reports.Fail, "dropped"},
		"a drop on a slow one":     {trial{server: kicks, source: ticked(`{framing: "line"}`), network: "delay=600ms"}, reports.Invalid, "the simulated link"},
		"a refusal on a fair link": {trial{server: web(http.NotFound), source: joins, network: "4g,loss=0"}, reports.Fail, "404"},
		"a join over a slow one":   {trial{server: web(login), source: joins, network: "delay=3s"}, reports.Invalid, "the simulated link"},
		"a link that is cut":       {trial{server: web(login), source: joins, network: "loss=100%"}, reports.Invalid, "the simulated link"},
	} {
		t.Run(name, func(t *testing.T) { c.run(t).is(c.want, c.phrase) })
	}
}

func TestAServerThatOnlyAnswersInputsIsNotBlamedForTheirDelays(t *testing.T) {
	answers := raw(func(conn net.Conn) {
		for tick, lines := 1, bufio.NewScanner(conn); lines.Scan(); tick++ {
			_, _ = fmt.Fprintln(conn, tick, lines.Text())
		}
	})
	for network, want := range map[string]reports.Verdict{"delay=50ms": reports.Pass, "4g": reports.Invalid, "3g": reports.Invalid} {
		tr := trial{server: answers, source: lineBot("tcp"), network: network}
		tr.group.Count = 10
		tr.run(t).is(want)
	}
}

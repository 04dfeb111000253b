package conn_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/kcp2kserver"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// udpGame serves lineBot over plain UDP or kcp2k.
type udpGame struct {
	scheme   string
	reliable bool
	period   time.Duration
	freeze   time.Duration       // from tick 100; kcp2k's own pings and resends go on
	skips    func(tick int) bool // whether a player misses that state

	mu      sync.Mutex
	players []*udpPlayer
}

type udpPlayer struct {
	addr net.Addr
	ack  string
	kcp  *kcp2kserver.Peer
}

func (g *udpGame) serve(socket net.PacketConn) {
	done := make(chan struct{})
	defer close(done)
	go g.tick(socket, done)
	known, buffer := map[net.Addr]*udpPlayer{}, make([]byte, 1500)
	for n, from, err := socket.ReadFrom(buffer); err == nil; n, from, err = socket.ReadFrom(buffer) {
		g.mu.Lock()
		if known[from] == nil {
			known[from] = g.admit(socket, from)
		}
		if p := known[from]; p.kcp != nil {
			p.kcp.Receive(buffer[:n])
		} else {
			p.ack = string(buffer[:n])
		}
		g.mu.Unlock()
	}
}

func (g *udpGame) admit(socket net.PacketConn, from net.Addr) *udpPlayer {
	p := &udpPlayer{addr: from, ack: "0"}
	if g.scheme == "kcp2k" {
		transmit := func(datagram []byte) { _, _ = socket.WriteTo(datagram, from) }
		p.kcp = kcp2kserver.NewPeer([4]byte{1}, transmit, func(input []byte, _ bool) { p.ack = string(input) })
	}
	g.players = append(g.players, p)
	return p
}

func (g *udpGame) tick(socket net.PacketConn, done <-chan struct{}) {
	const step = 10 * time.Millisecond
	tick, due := 0, time.Now()
	for {
		select {
		case <-done:
			return
		case <-time.After(step):
		}
		ticks := !time.Now().Before(due)
		if ticks {
			tick, due = tick+1, due.Add(g.period)
		}
		if ticks && tick == 100 {
			due = due.Add(g.freeze)
		}
		g.mu.Lock()
		for _, p := range g.players {
			if ticks && (g.skips == nil || !g.skips(tick)) {
				g.send(socket, p, fmt.Appendf(nil, "%d %s", tick, p.ack))
			}
			if p.kcp != nil {
				p.kcp.Update()
			}
		}
		g.mu.Unlock()
	}
}

func (g *udpGame) send(socket net.PacketConn, p *udpPlayer, state []byte) {
	if p.kcp == nil {
		_, _ = socket.WriteTo(state, p.addr)
	} else if p.kcp.Connected() {
		p.kcp.Send(state, g.reliable)
	}
}

func (g *udpGame) trial(network string) trial {
	return trial{udp: g.serve, source: lineBot(g.scheme), network: network, group: scenarios.Group{Count: 3}, duration: 12 * time.Second}
}

func TestASimulatedLossFailsNoHealthyServerAndHidesNoFault(t *testing.T) {
	for _, kind := range []string{"udp", "kcp2k", "kcp2k reliable", "udp without ticks", "kcp2k reliable without ticks"} {
		for _, network := range []string{"3g", "delay=20ms,loss=10%"} {
			t.Run(kind+" on "+network, func(t *testing.T) {
				play := func(g *udpGame) result {
					g.scheme, g.reliable = strings.Fields(kind)[0], strings.Contains(kind, "reliable")
					tr := g.trial(network)
					if strings.Contains(kind, "without ticks") {
						tr.source = strings.Replace(tr.source, "{tick, ack}", "{ack}", 1)
					}
					return tr.run(t)
				}
				play(&udpGame{period: period}).is(reports.Pass)
				play(&udpGame{period: 53 * time.Millisecond}).is(reports.Fail, "state_rate")
				play(&udpGame{period: period, freeze: 400 * time.Millisecond}).is(reports.Fail, "arrival.max")
				play(&udpGame{period: period, skips: func(tick int) bool { return tick%20 == 0 }}).is(reports.Fail, "state_rate")
			})
		}
	}
}

func TestAGroupsLostStatesAreCounted(t *testing.T) {
	r := (&udpGame{scheme: "udp", period: period}).trial("loss=10%").run(t).is(reports.Pass)
	within(t, "the simulated loss", r.Groups[0].LostShare, 0.07, 0.13)
	within(t, "the real loss", r.LostShare, 0, 0)
	within(t, "the felt gap", r.Metrics["arrival"].P99Ms, 100, 152)
}

func TestANarrowLinkDiscardsDatagrams(t *testing.T) {
	tr := (&udpGame{scheme: "udp", period: period}).trial("rate=1kbit")
	tr.duration = 30 * time.Second
	r := tr.run(t)
	if r.Verdict == reports.Fail || r.Groups[0].LostShare == 0 {
		t.Errorf("want lost states and no FAIL:\n%s", r)
	}
}

func TestRealLossIsNamedAsLoss(t *testing.T) {
	for _, share := range []float64{0.05, 0.4} {
		random := rand.New(rand.NewPCG(1, 2))
		lossy := &udpGame{scheme: "udp", period: period, skips: func(int) bool { return random.Float64() < share }}
		r := lossy.trial("none").run(t).is(reports.Fail, "of the states never arrived")
		within(t, "the loss", r.LostShare, share*0.7, share*1.3)
		if len(r.Diagnosis) != 1 || !strings.Contains(r.Diagnosis[0], "either packet loss") {
			t.Errorf("at %v, the diagnosis is %q", share, r.Diagnosis)
		}
	}
	byDesign := &udpGame{scheme: "udp", period: period, skips: func(tick int) bool { return tick%2 == 0 }}
	within(t, "the loss", byDesign.trial("none").run(t).is(reports.Fail, "If that is intended, add `--state-rate 10`").LostShare, 0, 0)
}

// nextRoomAt100 has lineBot go to another room just after the state of tick 100, whether or not it gets that.
const nextRoomAt100 = `
	const usual = onMessage;
	onMessage = (bot, data) => {
		usual(bot, data);
		const tick = parseInt(typeof data === "string" ? data : new TextDecoder().decode(data));
		if (tick > 96) bot.data.moves ??= bot.after(Math.max(0, 100 - tick) * 50 + 45, () => bot.joined("next")) ?? true;
	};`

func TestAnEarlierOrLaterLossExcusesNoFreezeAtTheStartOfARound(t *testing.T) {
	// In the long freeze, every bot loses a datagram sooner or later.
	verdicts := map[time.Duration]reports.Verdict{0: reports.Pass, 700 * time.Millisecond: reports.Fail, 4 * time.Second: reports.Fail}
	for _, scheme := range []string{"tcp", "udp", "kcp2k"} {
		for freeze, want := range verdicts {
			t.Run(fmt.Sprint(scheme, " ", freeze), func(t *testing.T) {
				tr := (&udpGame{scheme: scheme, reliable: true, period: period, freeze: freeze}).trial("delay=20ms,loss=5%")
				if scheme == "tcp" {
					tr.udp, tr.server = nil, freezing(101, freeze, func(int) int { return 0 })
				}
				tr.source += nextRoomAt100
				tr.group.Count, tr.require = 4, []string{"input_ack off", "tick_rate off"}
				tr.run(t).is(want)
			})
		}
	}
}

func TestLossesThatOverlapANewRoundFailNoHealthyServer(t *testing.T) {
	const waits = `
		const connect = onStart;
		onStart = async (bot) => { await connect(bot); bot.after(2000, () => bot.waiting()); bot.after(2500, () => bot.joined("b")); };`
	tr := (&udpGame{scheme: "kcp2k", reliable: true, period: period}).trial("delay=150ms,jitter=60ms,loss=4%")
	tr.source += waits + nextRoomAt100
	tr.group.Count, tr.duration = 40, 7*time.Second
	tr.run(t).is(reports.Pass)
}

func TestTheServerIsNotBlamedForMessagesThatTheLinkLost(t *testing.T) {
	tr := (&udpGame{scheme: "udp", period: period}).trial("loss=10%")
	tr.require = []string{"down_messages_per_s >= 19.5"}
	tr.run(t).is(reports.Fail, "The server kept its pace")
}

package script_test

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/enetserver"
	"github.com/arena/arena/internal/testkit/kcp2kserver"
	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

func onePlayer(addr string) scenarios.Scenario {
	return scenarios.Scenario{Addr: addr, JoinTimeout: time.Minute}
}

func listenUDP(t *testing.T) *net.UDPConn {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	return socket
}

// startKCP2K serves kcp2kserver's game until the test ends. left gets why the first connection ended.
func startKCP2K(t *testing.T) (addr string, left <-chan error) {
	socket, leaves := listenUDP(t), make(chan error, 1)
	game := &kcp2kserver.Game{
		Transmit: func(to netip.AddrPort, datagram []byte) { _, _ = socket.WriteToUDPAddrPort(datagram, to) },
		OnLeave: func(why error) {
			select {
			case leaves <- why:
			default:
			}
		},
	}
	go func() {
		datagram := make([]byte, 2048)
		_ = socket.SetReadDeadline(time.Now())
		for {
			n, from, err := socket.ReadFromUDPAddrPort(datagram)
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err == nil:
				game.Receive(from, datagram[:n])
			default:
				game.Update()
				_ = socket.SetReadDeadline(time.Now().Add(kcp2kserver.Frame))
			}
		}
	}()
	return socket.LocalAddr().String(), leaves
}

func expectLines(t *testing.T, server enetserver.Server, lines ...string) {
	t.Helper()
	for _, want := range lines {
		select {
		case got := <-server.Lines:
			if got != want {
				t.Fatalf("the server printed %q, want %q", got, want)
			}
		case <-time.After(time.Minute):
			t.Fatalf("the server did not print %q", want)
		}
	}
}

func TestENetCarriesMessagesAndTheLastWordsOfASession(t *testing.T) {
	t.Parallel()
	server := enetserver.Start(t, "echo")
	runLive(t, `
		async function onStart(bot) {
			await bot.connect("enet://" + bot.addr, {channels: 2, data: 4000000000});
			try { bot.send([1], {channel: 2}); } catch (e) { console.log(/no channel 2.*last is 1/.test(e.message)); }
			bot.send(new Uint8Array(50000).fill(1), {channel: 1});
		}
		function onMessage(bot, data) {
			console.log(data.length);
			if (data.length > 2) bot.send([0, 7], {reliable: false});
			else console.log("done");
		}
		function onStop(bot) { bot.send("bye"); }`, onePlayer(server.Addr)).logs("true", "50000", "2", "done")
	expectLines(t, server, "connect data=4000000000 channels=2", "bye", "disconnect")
}

func TestKCP2KCarriesMessagesAndSaysGoodbye(t *testing.T) {
	t.Parallel()
	addr, left := startKCP2K(t)
	runLive(t, `
		async function onStart(bot) {
			await bot.connect("kcp2k://" + bot.addr);
			for (const [data, options] of [[[], {}], [[1], {channel: 1}], [new Uint8Array(1195), {reliable: false}]]) {
				try { bot.send(data, options); } catch (e) { console.log(/one byte|no channel 1|at most 1194/.exec(e.message)[0]); }
			}
			bot.send(new Uint8Array(50000).fill(1));
		}
		function onMessage(bot, state) {
			if (state[4] === 1) bot.send([2], {reliable: false});
			if (state[4] === 2 && !bot.data.done) console.log(bot.data.done = "done");
		}`, onePlayer(addr)).logs("one byte", "no channel 1", "at most 1194", "done")
	if why := <-left; !errors.Is(why, kcp2kserver.ErrLeft) {
		t.Errorf("the server says %v", why)
	}
}

func TestAReliableUDPServersDisconnectReachesOnClose(t *testing.T) {
	t.Parallel()
	const source = `
		async function onStart(bot) { await bot.connect("%s://" + bot.addr); bot.joined(); bot.send("kick"); }
		function onClose(bot, {code}) { console.log(code); bot.finished(); console.log("done"); }`
	kcp2k, _ := startKCP2K(t)
	runLive(t, fmt.Sprintf(source, "kcp2k"), onePlayer(kcp2k)).says("bot 0: 1000\n")
	runLive(t, fmt.Sprintf(source, "enet"), onePlayer(enetserver.Start(t, "echo").Addr)).says("bot 0: 42\n")
}

func TestAFailedUDPHandshakeNamesItsCause(t *testing.T) {
	t.Parallel()
	const source = `async function onStart(bot) { await bot.connect("%s://" + bot.addr); }`
	closed := listenUDP(t)
	closed.Close()
	silent := scenarios.Scenario{Addr: listenUDP(t).LocalAddr().String(), JoinTimeout: time.Second}
	for scheme, name := range map[string]string{"enet": "ENet", "kcp2k": "kcp2k"} {
		t.Run(scheme+" to a closed port", func(t *testing.T) {
			testtool.NeedUDPRefusals(t)
			runLive(t, fmt.Sprintf(source, scheme), onePlayer(closed.LocalAddr().String())).says("refused")
		})
		runLive(t, fmt.Sprintf(source, scheme), silent).says("no answer to the " + name + " handshake")
	}
}

func TestAnENetServerThatArenaCannotReadIsNotBlamed(t *testing.T) {
	t.Parallel()
	const source = `
		async function onStart(bot) { await bot.connect("enet://" + bot.addr); bot.joined(); bot.send(new Uint8Array(500).fill(1)); }`
	runLive(t, source, onePlayer(enetserver.Start(t, "compress").Addr)).is(reports.Invalid, "compresses", "enet_host_compress")
	runLive(t, source, onePlayer(enetserver.Start(t, "checksum").Addr)).is(reports.Invalid, "checksum", "unset")
}

package judge_test

import (
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/servergen"
	"github.com/arena/arena/reports"
)

// The fake network never meets the poller. On real sockets the machine may hold either side up,
// but the oracle sees what the server really sent.
//
// The games take turns. A run that ends builds its report, which would hold up the bots of any other run in this process.
func TestTheMainCasesOnRealSockets(t *testing.T) {
	everyone := servergen.Fault{Room: servergen.All, Bot: servergen.All, From: time.Second, To: 4 * time.Second, Size: 0.9}
	fault := func(kind servergen.Kind, bot int) servergen.Fault {
		f := everyone
		f.Kind, f.Bot = kind, bot
		return f
	}
	for name, game := range map[string]servergen.Game{
		"a flood of other messages":   {Chatter: 200},
		"wraps, copies and echoes":    {TickBits: 8, FirstTick: 240, Copies: 3, Echo: 2},
		"rounds":                      {Ending: servergen.ToResults, Round: 2 * time.Second, Results: time.Second},
		"a freeze that repeats":       {Fault: fault(servergen.Repeat, servergen.All)},
		"a slow spell":                {Fault: fault(servergen.Slow, servergen.All)},
		"one player's inputs ignored": {Fault: fault(servergen.LateAcks, 1)},
	} {
		game.Duration, game.Bots, game.RoomSize, game.TickRate, game.StateRate = 6*time.Second, 3, 3, 5, 5
		for _, transport := range []servergen.Transport{servergen.TCP, servergen.UDP} {
			game.Transport = transport
			t.Run(fmt.Sprint(name, " over ", transport), func(t *testing.T) { playOnSockets(t, game) })
		}
	}
}

func playOnSockets(t *testing.T, game servergen.Game) {
	server := servergen.Start(game)
	var addr net.Addr
	if game.Transport == servergen.TCP {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		server.ServeStreams(listener)
		addr = listener.Addr()
	} else {
		socket, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		server.ServeDatagrams(socket)
		addr = socket.LocalAddr()
	}
	report, err := botclient.Run(t.Context(), scenarioOf(t, game, addr.String()), botclient.Options{Log: server.Log()})
	truth := server.Close()
	if err != nil {
		t.Fatal(err)
	}
	want := reports.Pass
	if game.Fault.Kind != servergen.None {
		want = reports.Fail
	} else if truth.Grade != servergen.Healthy && report.Bots.Joined == game.Bots {
		t.Skipf("the machine held the server up: %s", truth.Why)
	}
	if report.Bots.Joined != game.Bots || report.Verdict != want {
		t.Error(describe(game, report, truth))
	}
}

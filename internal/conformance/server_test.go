package conformance

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/server"
)

// expectArenaToPass checks arena's own server, which listens on listener for tcp or ws.
func expectArenaToPass(t *testing.T, config server.Config, scheme string, listener net.Listener, network dial.Func) {
	config.Logger = slog.New(slog.DiscardHandler)
	s, err := server.New(config)
	if err != nil {
		t.Fatal(err)
	}
	web := &http.Server{Handler: s.Handler()}
	serve := map[string]func(net.Listener) error{"tcp": s.Serve, "ws": web.Serve}[scheme]
	var serving sync.WaitGroup
	serving.Go(func() { _ = serve(listener) })
	defer func() {
		_, _ = web.Close(), s.Shutdown(context.Background())
		serving.Wait()
	}()
	addr := &url.URL{Scheme: scheme, Host: listener.Addr().String(), Path: "/ws"}
	expectVerdict(t.Context(), t, Target{Addr: addr, Dialer: &dial.Dialer{Network: network}}, Passed)
}

func TestArenaPassesWhateverItsSettings(t *testing.T) {
	for _, config := range []server.Config{{}, {TickRate: 7, RoomSize: 2}, {TickRate: 60, MaxPlayers: 12}} {
		for _, scheme := range []string{"tcp", "ws"} {
			synctest.Test(t, func(t *testing.T) {
				listener := pipenet.Listen()
				expectArenaToPass(t, config, scheme, listener, listener.Dial)
			})
		}
	}
}

func TestArenaPassesOnRealSockets(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	expectArenaToPass(t, server.Config{}, "tcp", listener, nil)
}

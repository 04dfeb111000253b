package service

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/arena/arena/internal/testkit/natstest"
	"github.com/arena/arena/internal/testkit/pipenet"
)

func TestIdleHTTPConnectionsAreBoundedAndANewOneIsServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener, web := pipenet.Listen(), newHTTPServer(http.NotFoundHandler())
		go web.Serve(listener) //nolint:errcheck // it ends with Close
		defer web.Close()
		var conns []net.Conn
		for i := range 2 * maxHTTPConnections {
			conn, _ := listener.Dial(t.Context(), "", "")
			defer conn.Close()
			conns = append(conns, conn)
			_, _ = conn.Write([]byte([]string{"", "GET / HT", "GET / HTTP/1.1\r\nHost: a\r\n\r\n"}[i%3]))
			synctest.Wait()
		}
		open := 0
		for _, conn := range conns {
			_ = conn.SetDeadline(time.Now().Add(time.Microsecond))
			var err error
			for err == nil {
				_, err = conn.Read(make([]byte, 1024))
			}
			if errors.Is(err, os.ErrDeadlineExceeded) {
				open++
			}
		}
		if open == 0 || open > maxHTTPConnections {
			t.Errorf("%d connections are open", open)
		}
		client := http.Client{Transport: &http.Transport{DialContext: listener.Dial, DisableKeepAlives: true}}
		response, err := client.Get("http://a/")
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		time.Sleep(time.Minute) // net/http sleeps before it closes some connections
	})
}

func TestALoweredMaxPayloadEndsTheWork(t *testing.T) {
	bus := natstest.Start(t)
	conn := bus.Connect()
	err := whileOpen(t.Context(), conn, func(ctx context.Context) error {
		bus.Reload(func(o *natsserver.Options) { o.MaxPayload = 1024 })
		_ = conn.Publish("batch", make([]byte, 4096))
		select {
		case <-ctx.Done():
		case <-time.After(time.Minute):
			t.Error("the work goes on")
		}
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "Maximum Payload") {
		t.Errorf("got %v", err)
	}
}

// Package service runs the processes that stay up until a signal: the reference server, a node and a worker.
package service

import (
	"context"
	"fmt"
	"net/http"
	"os"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/cmd/arena/internal/natsconn"
)

// Daemon is a process that waits on NATS for work: a worker or a node.
type Daemon struct {
	NATS natsconn.Options
	Name string // the host's name and the process id by default
	HTTP string // where /healthz is served, if anywhere
}

// Work runs until ctx ends.
type Work func(ctx context.Context, conn *nats.Conn, name string) error

// Run connects to NATS, and answers health probes until work returns. role begins the connection's name.
func (d Daemon) Run(ctx context.Context, c *console.Console, role string, work Work) error {
	if d.Name == "" {
		host, _ := os.Hostname()
		d.Name = fmt.Sprintf("%s/%d", host, os.Getpid())
	}
	conn, err := d.NATS.Connect(c, role+" "+d.Name)
	if err != nil {
		return err
	}
	defer conn.Close()
	if d.HTTP != "" {
		listener, err := listen("http", d.HTTP)
		if err != nil {
			return err
		}
		web := newHTTPServer(health(ctx, conn))
		defer web.Close()
		go web.Serve(listener) //nolint:errcheck // if it fails, so do the probes
		c.Logger().Info("listening", "http", "http://"+listener.Addr().String())
	}
	return whileOpen(ctx, conn, func(ctx context.Context) error { return work(ctx, conn, d.Name) })
}

// whileOpen ends work with an error if NATS closes conn for good. The client does not reconnect after
// an error that it does not know, such as a lowered max_payload, and the process would be of no more use.
func whileOpen(ctx context.Context, conn *nats.Conn, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	conn.SetClosedHandler(func(*nats.Conn) { cancel() })
	if conn.IsClosed() {
		cancel()
	}
	err := work(ctx)
	if conn.IsClosed() {
		return fmt.Errorf("NATS has closed the connection for good (%w): start this process again", conn.LastError())
	}
	return err
}

func health(ctx context.Context, conn *nats.Conn) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		switch {
		case ctx.Err() != nil:
			http.Error(w, "shutting down", http.StatusServiceUnavailable)
		case !conn.IsConnected():
			http.Error(w, "NATS is out of reach", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ok")
		}
	})
	return mux
}

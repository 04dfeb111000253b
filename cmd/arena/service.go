package main

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"
)

// serviceFlags are the flags of the verbs that wait on NATS for work: worker and node.
type serviceFlags struct {
	bus        natsFlags
	name, http string
}

// addFlags adds them all. purpose ends the help of --nats, and readers says what shows the name.
func (f *serviceFlags) addFlags(cmd *cobra.Command, purpose, readers string) {
	f.bus.addFlags(cmd, purpose)
	cmd.Flags().StringVar(&f.name, "name", "", "the `NAME` that "+readers+" show (default: the host's name and the process id)")
	cmd.Flags().StringVar(&f.http, "http", "", "serve /healthz at `ADDRESS`: 200 while NATS is in reach and no stop has begun")
}

// run settles the name, connects, and answers probes for as long as work takes.
func (f *serviceFlags) run(cmd *cobra.Command, p *process, work func(*nats.Conn) error) error {
	signal.Ignore(syscall.SIGPIPE) // a reader of the log that goes away must not end the work
	if host, _ := os.Hostname(); f.name == "" {
		f.name = fmt.Sprintf("%s/%d", host, os.Getpid())
	}
	conn, err := f.bus.connect(p, cmd.CommandPath()+" "+f.name)
	if err != nil {
		return err
	}
	defer conn.Close()
	if f.http != "" {
		listener, err := listen("http", f.http)
		if err != nil {
			return err
		}
		web := newHTTPServer(health(cmd.Context(), conn))
		defer web.Close()
		go web.Serve(listener) //nolint:errcheck // if it fails, so do the probes
		slog.New(slog.NewTextHandler(p.stderr, nil)).Info("listening", "http", "http://"+listener.Addr().String())
	}
	return work(conn)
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

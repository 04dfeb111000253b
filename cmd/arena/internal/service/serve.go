package service

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"os/signal"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/cmd/arena/internal/natsconn"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
)

const shutdownTimeout = 10 * time.Second

// ServeOptions configure the reference server's process.
type ServeOptions struct {
	Config       server.Config
	Listen, HTTP string
	OnNodes      bool // the rooms run on nodes, which NATS leads to
	NATS         natsconn.Options
	Pprof        bool
	Child        bool // another arena process started this one; see package child
}

// Serve runs the reference server until ctx ends.
func Serve(ctx context.Context, c *console.Console, o ServeOptions) error {
	if o.Child {
		ctx = untilClosed(ctx, c.Stdin)
	}
	listeners, err := listenAll(o)
	for _, l := range listeners {
		defer l.Close()
	}
	if err != nil {
		return err
	}
	if !o.OnNodes {
		return serve(ctx, c, o, listeners)
	}
	o.Config.NATS, err = o.NATS.Connect(c, "arena serve")
	if err != nil {
		return err
	}
	defer o.Config.NATS.Close()
	return whileOpen(ctx, o.Config.NATS, func(ctx context.Context) error { return serve(ctx, c, o, listeners) })
}

func serve(ctx context.Context, c *console.Console, o ServeOptions, listeners []net.Listener) error {
	logger := c.Logger()
	o.Config.Logger, o.Config.Authenticate = logger, requireSecret(c.Token())
	s, err := server.New(o.Config)
	if err != nil {
		return err
	}
	web := newHTTPServer(withProfiles(s.Handler(), o.Pprof))
	web.ErrorLog = slog.NewLogLogger(logger.Handler(), slog.LevelWarn)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.Serve(listeners[0]) })
	where := logger.With("addr", listeners[0].Addr().String())
	if o.HTTP != "" {
		group.Go(func() error { return web.Serve(listeners[1]) })
		where = where.With("http", "http://"+listeners[1].Addr().String())
	}
	if o.Child {
		for _, l := range listeners {
			fmt.Fprintln(c.Stdout, l.Addr())
		}
	}
	where.Info("listening", "tick_rate", o.Config.TickRate, "room_size", o.Config.RoomSize, "token_required", c.Token() != "")

	<-ctx.Done()
	shutdown, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	if err := errors.Join(s.Shutdown(shutdown), web.Close()); err != nil {
		return fmt.Errorf("shutting down: %w", err)
	}
	if err := group.Wait(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// listenAll returns the game's listener, and then that for HTTP if there is one.
func listenAll(o ServeOptions) ([]net.Listener, error) {
	players, err := listen("listen", o.Listen)
	if err != nil {
		return nil, err
	}
	if o.HTTP == "" {
		return []net.Listener{players}, nil
	}
	web, err := listen("http", o.HTTP)
	if err != nil {
		return []net.Listener{players}, err
	}
	return []net.Listener{players, web}, nil
}

// untilClosed ends ctx when stdin closes, which happens however the parent dies.
// Ctrl-C reaches both processes, and the parent still needs its server then.
func untilClosed(ctx context.Context, stdin io.Reader) context.Context {
	signal.Ignore(os.Interrupt)
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // on Windows, Ctrl-C ends a process that merely ignores it
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, stdin)
	}()
	return ctx
}

// requireSecret compares digests, so that the time taken tells nothing of the secret.
func requireSecret(secret string) func(context.Context, proto.Join) error {
	if secret == "" {
		return nil
	}
	want := sha256.Sum256([]byte(secret))
	return func(_ context.Context, join proto.Join) error {
		if got := sha256.Sum256([]byte(join.Token)); subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			return errors.New("wrong or missing token: send the server's ARENA_TOKEN")
		}
		return nil
	}
}

func withProfiles(handler http.Handler, on bool) http.Handler {
	if !on {
		return handler
	}
	runtime.MemProfileRate = 512 << 10 // Go's default, which main turned off
	mux := http.NewServeMux()
	mux.Handle("/", handler)
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}

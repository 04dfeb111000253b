package main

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
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
)

const shutdownLimit = 10 * time.Second

type serveOptions struct {
	config       server.Config
	bus          natsFlags
	listen, http string
	onNodes      bool
	pprof, child bool
}

func (p *process) serveCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the reference game server",
		Long: `Run the reference game server until SIGINT or SIGTERM.

If the environment has ARENA_TOKEN, only clients that send that secret may join.`,
		Example: `  arena serve
  arena serve --listen :7777 --http :8080 --db matches.db`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := refuseZero(cmd, "max-players", "max-rooms", "room-size", "tick-rate", "grace"); err != nil {
				return err
			}
			if o.pprof && o.http == "" {
				return errors.New("--pprof needs --http, such as --http 127.0.0.1:8080")
			}
			o.onNodes = natsArgs(cmd.Flags()) != nil
			return p.serve(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.listen, "listen", "127.0.0.1:7777", "take players over TCP at `ADDRESS`")
	flags.StringVar(&o.http, "http", "", "serve the browser client, /ws, /metrics and /healthz at `ADDRESS`")
	flags.IntVar(&o.config.MaxPlayers, "max-players", server.DefaultMaxPlayers, "refuse joins past this `NUMBER` of players")
	flags.IntVar(&o.config.MaxRooms, "max-rooms", 0, "refuse joins that need more than this `NUMBER` of rooms (default: no limit of its own)")
	flags.IntVar(&o.config.RoomSize, "room-size", server.DefaultRoomSize, "the `NUMBER` of players in a room")
	flags.IntVar(&o.config.TickRate, "tick-rate", server.DefaultTickRate, "`TICKS` a second")
	flags.IntVar(&o.config.ViewRadius, "view-radius", 0, "send each player only what is within this `DISTANCE` (default: the whole room)")
	flags.DurationVar(&o.config.Grace, "grace", server.DefaultGrace, "the `TIME` for which a match holds a disconnected player's seat")
	flags.Uint64Var(&o.config.Seed, "seed", 0, "the `NUMBER` that seeds the games (default: random)")
	flags.StringVar(&o.config.DB, "db", "", "keep finished matches in the SQLite `FILE`")
	flags.StringArrayVar(&o.config.Origins, "origin", nil, "let pages from `URL` use /ws too; repeatable, * for any")
	o.bus.addFlags(cmd, "whose nodes run the rooms (default: this process runs them)")
	flags.BoolVar(&o.pprof, "pprof", false, "serve Go profiles at /debug/pprof/ on --http")
	flags.BoolVar(&o.child, "child", false, "print the bound addresses, ignore SIGINT, and stop when stdin closes")
	_ = flags.MarkHidden("child")
	return cmd
}

// refuseZero is for flags whose zero would mean the default, which is not what someone who types it wants.
func refuseZero(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flag(name); flag.Changed && (flag.Value.String() == "0" || flag.Value.String() == "0s") {
			return fmt.Errorf("--%s must be above 0", name)
		}
	}
	return nil
}

func (p *process) serve(ctx context.Context, o serveOptions) error {
	signal.Ignore(syscall.SIGPIPE) // a reader of the log that goes away must not end the games
	if o.child {
		ctx = p.untilParentGoes(ctx)
	}
	logger := slog.New(slog.NewTextHandler(p.stderr, nil))
	o.config.Logger, o.config.Authenticate = logger, requireSecret(p.token())
	listeners, err := listenAll(o)
	for _, l := range listeners {
		defer l.Close()
	}
	if err != nil {
		return err
	}
	if o.onNodes {
		if o.config.NATS, err = o.bus.connect(p, "arena serve"); err != nil {
			return err
		}
		defer o.config.NATS.Close()
	}
	s, err := server.New(o.config)
	if err != nil {
		return err
	}
	web := newHTTPServer(withProfiles(s.Handler(), o.pprof))
	web.ErrorLog = slog.NewLogLogger(logger.Handler(), slog.LevelWarn)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.Serve(listeners[0]) })
	where := logger.With("addr", listeners[0].Addr().String())
	if o.http != "" {
		group.Go(func() error { return web.Serve(listeners[1]) })
		where = where.With("http", "http://"+listeners[1].Addr().String())
	}
	if o.child {
		for _, l := range listeners {
			fmt.Fprintln(p.stdout, l.Addr())
		}
	}
	where.Info("listening", "tick_rate", o.config.TickRate, "room_size", o.config.RoomSize, "token_required", p.token() != "")

	<-ctx.Done()
	patience, cancel := context.WithTimeout(context.Background(), shutdownLimit)
	defer cancel()
	if err := errors.Join(s.Shutdown(patience), web.Close()); err != nil {
		return fmt.Errorf("shutting down: %w", err)
	}
	if err := group.Wait(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// listenAll returns the game's listener, and then that for HTTP if there is one.
func listenAll(o serveOptions) ([]net.Listener, error) {
	players, err := listen("listen", o.listen)
	if err != nil {
		return nil, err
	}
	if o.http == "" {
		return []net.Listener{players}, nil
	}
	web, err := listen("http", o.http)
	if err != nil {
		return []net.Listener{players}, err
	}
	return []net.Listener{players, web}, nil
}

// untilParentGoes ends ctx when stdin closes, which happens however the parent dies.
// Ctrl-C reaches both processes, and the parent still needs its server then.
func (p *process) untilParentGoes(ctx context.Context) context.Context {
	signal.Ignore(os.Interrupt)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, p.stdin)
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
	mux := http.NewServeMux()
	mux.Handle("/", handler)
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}

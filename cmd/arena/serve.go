package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/service"
	"github.com/arena/arena/server"
)

func (p *process) serveCommand() *cobra.Command {
	var o service.ServeOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the reference game server",
		Long: `Run arena's own game server, to try the bots on or to play on. It runs until SIGINT or SIGTERM.

If ARENA_TOKEN is set in the environment, only clients that send that secret may join.`,
		Example: `  arena serve --http 127.0.0.1:8080             # then play at http://127.0.0.1:8080
  arena serve --listen :7777 --db matches.db    # let other machines in, and store matches`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := refuseZero(cmd, "max-players", "max-rooms", "room-size", "tick-rate", "grace"); err != nil {
				return err
			}
			if o.Pprof && o.HTTP == "" {
				return errors.New("--pprof needs --http, such as --http 127.0.0.1:8080")
			}
			o.OnNodes = natsArgs(cmd.Flags()) != nil
			return service.Serve(cmd.Context(), p.Console, o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Listen, "listen", "127.0.0.1:7777", "accept players over TCP at `ADDRESS`")
	flags.StringVar(&o.HTTP, "http", "", "serve the browser client, /ws, /metrics and /healthz at `ADDRESS`")
	flags.StringArrayVar(&o.Config.Origins, "origin", nil, "let web pages from `URL` connect to /ws; repeat for more, or give * for any")
	flags.BoolVar(&o.Pprof, "pprof", false, "serve Go profiles at /debug/pprof/ on --http")
	flags.BoolVar(&o.Child, "child", false, "print the bound addresses, ignore SIGINT, and stop when stdin closes")
	_ = flags.MarkHidden("child")
	groupFlags(cmd, "Network")

	flags.IntVar(&o.Config.RoomSize, "room-size", server.DefaultRoomSize, "seat up to this `NUMBER` of players in a room")
	flags.IntVar(&o.Config.TickRate, "tick-rate", server.DefaultTickRate, "run this many `TICKS` a second")
	flags.IntVar(&o.Config.ViewRadius, "view-radius", 0, "send each player only what is within this `DISTANCE` (default: the whole room)")
	flags.DurationVar(&o.Config.Grace, "grace", server.DefaultGrace, "in a match, hold a disconnected player's seat for this `TIME`")
	flags.Uint64Var(&o.Config.Seed, "seed", 0, "seed the games' random numbers with this `NUMBER` (default: random)")
	flags.StringVar(&o.Config.DB, "db", "", "keep finished matches in the SQLite `FILE`")
	groupFlags(cmd, "Game")

	flags.IntVar(&o.Config.MaxPlayers, "max-players", server.DefaultMaxPlayers, "refuse new players once the server has this `NUMBER`")
	flags.IntVar(&o.Config.MaxRooms, "max-rooms", 0,
		"open at most this `NUMBER` of rooms (default: only --max-players limits them)")
	groupFlags(cmd, "Limits")

	addNATSFlags(cmd, &o.NATS, "whose nodes run the rooms (default: this process runs them)")
	groupFlags(cmd, "Game nodes")
	return cmd
}

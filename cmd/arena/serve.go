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
		Long: `Run the reference game server until SIGINT or SIGTERM.

If the environment has ARENA_TOKEN, only clients that send that secret may join.`,
		Example: `  arena serve
  arena serve --listen :7777 --http :8080 --db matches.db`,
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
	flags.StringVar(&o.Listen, "listen", "127.0.0.1:7777", "take players over TCP at `ADDRESS`")
	flags.StringVar(&o.HTTP, "http", "", "serve the browser client, /ws, /metrics and /healthz at `ADDRESS`")
	flags.StringArrayVar(&o.Config.Origins, "origin", nil, "let pages from `URL` use /ws too; repeatable, * for any")
	flags.BoolVar(&o.Pprof, "pprof", false, "serve Go profiles at /debug/pprof/ on --http")
	flags.BoolVar(&o.Child, "child", false, "print the bound addresses, ignore SIGINT, and stop when stdin closes")
	_ = flags.MarkHidden("child")
	groupFlags(cmd, "Network")

	flags.IntVar(&o.Config.RoomSize, "room-size", server.DefaultRoomSize, "the `NUMBER` of players in a room")
	flags.IntVar(&o.Config.TickRate, "tick-rate", server.DefaultTickRate, "`TICKS` a second")
	flags.IntVar(&o.Config.ViewRadius, "view-radius", 0, "send each player only what is within this `DISTANCE` (default: the whole room)")
	flags.DurationVar(&o.Config.Grace, "grace", server.DefaultGrace, "the `TIME` for which a match holds a disconnected player's seat")
	flags.Uint64Var(&o.Config.Seed, "seed", 0, "the `NUMBER` that seeds the games (default: random)")
	flags.StringVar(&o.Config.DB, "db", "", "keep finished matches in the SQLite `FILE`")
	groupFlags(cmd, "Game")

	flags.IntVar(&o.Config.MaxPlayers, "max-players", server.DefaultMaxPlayers, "refuse joins past this `NUMBER` of players")
	flags.IntVar(&o.Config.MaxRooms, "max-rooms", 0,
		"refuse joins that need more than this `NUMBER` of rooms (default: no limit of its own)")
	groupFlags(cmd, "Limits")

	addNATSFlags(cmd, &o.NATS, "whose nodes run the rooms (default: this process runs them)")
	groupFlags(cmd, "Game nodes")
	return cmd
}

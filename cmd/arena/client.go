package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/display"
	"github.com/arena/arena/proto"
)

func (p *process) clientCommand() *cobra.Command {
	var addr string
	var duration time.Duration
	var seed uint64
	join := proto.Join{}
	cmd := &cobra.Command{
		Use:     "client",
		Short:   "Run one bot, and print the states that it receives",
		Example: "  arena client --addr 127.0.0.1:7777 --duration 5s",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			join.Token = p.token()
			client, err := botclient.Dial(cmd.Context(), addr, join)
			if err != nil {
				return withRemedy(err)
			}
			defer client.Close()
			ctx := cmd.Context()
			if duration > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, duration)
				defer cancel()
			}
			return p.printStates(ctx, client, botclient.Random(0, rand.New(rand.NewPCG(seed, 0))))
		},
	}
	cmd.Flags().StringVar(&addr, "addr", defaultAddr, "the server's `ADDRESS`: host:port, tcp://, ws:// or wss://")
	cmd.Flags().DurationVar(&duration, "duration", 0, "the `TIME` to play (default: until Ctrl-C)")
	cmd.Flags().StringVar(&join.Name, "name", "client", "the player's `NAME`")
	cmd.Flags().StringVar(&join.Room, "room", "", "the `ROOM` to join (default: any open one)")
	cmd.Flags().Uint64Var(&seed, "seed", 0, "the `NUMBER` that the bot's random choices follow from")
	return cmd
}

func (p *process) printStates(ctx context.Context, client *botclient.Client, steer botclient.Steer) error {
	fmt.Fprintf(p.stdout, "joined room %q as player %d\n", client.Welcome.Room, client.Welcome.ID)
	for {
		state, err := client.State(ctx)
		if err == nil {
			fmt.Fprintf(p.stdout, "tick %d ack %d players %v\n", state.Tick, state.Ack, state.Players)
			err = client.Press(steer(proto.Player{}, &state))
		}
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			fmt.Fprintln(p.stderr, display.Printable(err.Error()))
			return exitFail
		}
	}
}

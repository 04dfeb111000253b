package game_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net"
	"strconv"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/game"
)

// auction is a whole game: players bid, and everyone hears who leads.
type auction struct {
	names map[uint16]string
	best  int
}

func (a *auction) Step(events []game.Event, out *game.Output) {
	for _, e := range events {
		switch e.Kind {
		case game.Joined:
			a.names[e.Player] = e.Name
		case game.Left:
			delete(a.names, e.Player)
		case game.Lagged:
			out.Send(e.Player, proto.Notice(fmt.Sprintf("the best bid is %d", a.best)))
		case game.Sent:
			if bid, _ := strconv.Atoi(string(e.Message.Body)); bid > a.best {
				a.best = bid
				out.Send(game.Everyone, proto.Notice(fmt.Sprintf("%s leads with %d", a.names[e.Player], bid)))
			} else {
				out.Send(e.Player, proto.Notice(fmt.Sprintf("bid more than %d", a.best)))
			}
		}
	}
}

// A new game, hosted beside the built-in ones and played over TCP.
func Example() {
	definition := game.Definition{
		Name: "auction", TickRate: 60, EventDriven: true, Takes: []proto.Type{proto.TypeCommand},
		New: func(game.Setup) game.Game { return &auction{names: map[uint16]string{}} },
	}
	s, err := server.New(server.Config{Games: append(server.BuiltinGames(), definition), Logger: slog.New(slog.DiscardHandler)})
	check(err)
	defer func() { check(s.Shutdown(context.Background())) }()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go func() { check(s.Serve(listener)) }()

	conn, err := net.Dial("tcp", listener.Addr().String())
	check(err)
	defer conn.Close()
	for _, m := range []proto.Message{proto.Join{Name: "Ada", Room: "auction/vase"}, proto.Command("40"), proto.Command("25")} {
		_, err = conn.Write(m.Append(nil))
		check(err)
		answer, err := proto.ReadFrame(conn, proto.MaxServerFrame)
		check(err)
		if answer.Type == proto.TypeNotice {
			fmt.Println(string(answer.Body))
		}
	}
	// Output:
	// Ada leads with 40
	// bid more than 40
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

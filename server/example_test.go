package server_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
)

func Example() {
	s, err := server.New(server.Config{TickRate: 30, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		panic(err)
	}
	defer s.Shutdown(context.Background()) //nolint:errcheck // this context never ends
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	go s.Serve(listener) //nolint:errcheck // nil after Shutdown

	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		panic(err)
	}
	defer conn.Close()
	_, _ = conn.Write(proto.Join{Name: "Ada", Room: "red"}.Append(nil))
	frame, _ := proto.ReadFrame(conn, proto.MaxServerFrame)
	var welcome proto.Welcome
	fmt.Println(welcome.Decode(frame.Body), welcome.Room, welcome.TickRate)
	// Output: <nil> red 30
}

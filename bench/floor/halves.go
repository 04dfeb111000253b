//go:build linux

package main

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/sys/unix"

	"github.com/arena/arena/proto"
)

const (
	roomSize     = 20
	dialsPerBeat = 4
	inputBody    = 5 // seq and keys
)

type seat struct {
	fd      int
	welcome []byte // until it is sent
	ack     uint32
	sent    time.Time // the last state, if gaps are kept
}

// serve sends every client a full room in which nobody moves. Given a histogram, it records there
// the microseconds between two states to one client, and prints the p99 so far on each tick.
func serve(port int, gaps *hdrhistogram.Histogram) {
	listener := newSocket()
	check(unix.SetNonblock(listener, true))
	check(unix.Bind(listener, address(port)))
	check(unix.Listen(listener, unix.SOMAXCONN))

	state := proto.State{Coins: make([]proto.Coin, 10)}
	for id := range uint16(roomSize) {
		state.Players = append(state.Players, proto.Player{ID: id + 1})
	}
	var shares [beats][]seat
	var frame []byte
	buf, accepted := make([]byte, 4096), 0
	keepTime(func(tick uint32, share int) {
		state.Tick = tick
		frame = state.Append(frame[:0])
		for i := range shares[share] {
			shares[share][i].answer(buf, frame, gaps)
		}
		if gaps != nil && share == 0 {
			fmt.Println(gaps.ValueAtPercentile(99))
		}
		for ; share == 0; accepted++ {
			fd, _, err := unix.Accept(listener)
			if err != nil {
				break
			}
			room := accepted / roomSize
			welcome := proto.Welcome{ID: uint16(accepted%roomSize + 1), TickRate: tickRate, Width: 1000, Height: 1000, Room: strconv.Itoa(room)}
			shares[room%beats] = append(shares[room%beats], seat{fd: fd, welcome: welcome.Append(nil)})
		}
	})
}

// answer takes a client's first bytes for its Join, and the end of any later read for an Input.
func (s *seat) answer(buf, state []byte, gaps *hdrhistogram.Histogram) {
	switch data := receive(s.fd, buf); {
	case s.welcome != nil && len(data) == 0:
		return
	case s.welcome != nil:
		send(s.fd, s.welcome)
		s.welcome = nil
	case len(data) >= inputBody:
		s.ack = binary.BigEndian.Uint32(data[len(data)-inputBody:])
	}
	proto.SetAck(state, s.ack)
	if gaps != nil {
		now := time.Now()
		if !s.sent.IsZero() {
			check(gaps.RecordValue(now.Sub(s.sent).Microseconds()))
		}
		s.sent = now
	}
	send(s.fd, state)
}

// play joins count bots that turn twice a second and never look at what they read.
func play(port, count int) {
	var shares [beats][]int
	var frame []byte
	buf, join := make([]byte, 64<<10), proto.Join{Name: "floor"}.Append(nil)
	keepTime(func(tick uint32, share int) {
		for _, fd := range shares[share] {
			receive(fd, buf)
			turn := (int(tick)/(tickRate/2) + fd) % 4
			frame = proto.Input{Seq: tick, Keys: proto.Up << turn}.Append(frame[:0])
			send(fd, frame)
		}
		for range min(count, dialsPerBeat) {
			fd := newSocket()
			check(unix.Connect(fd, address(port)))
			send(fd, join)
			shares[share] = append(shares[share], fd)
			count--
		}
	})
}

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
	dialsPerSlot = 4
	inputBody    = 5 // seq and keys
)

type client struct {
	fd      int
	welcome []byte // until it is sent
	ack     uint32
	player
	sent time.Time // the last state, if gaps are kept
}

// serve sends every client a full room in which only its own player moves. Given a histogram, it records there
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
	var bySlot [slots][]client
	var frame []byte
	buf, accepted := make([]byte, 4096), 0
	everySlot(func(tick uint32, slot int) {
		state.Tick = tick
		frame = state.Append(frame[:0])
		for i := range bySlot[slot] {
			bySlot[slot][i].answer(buf, frame, gaps)
		}
		if gaps != nil && slot == 0 {
			fmt.Println(gaps.ValueAtPercentile(99))
		}
		for ; slot == 0; accepted++ {
			fd, _, err := unix.Accept(listener)
			if err != nil {
				break
			}
			room := accepted / roomSize
			welcome := proto.Welcome{ID: uint16(accepted%roomSize + 1), TickRate: tickRate, Width: fieldSize, Height: fieldSize}
			welcome.Room = strconv.Itoa(room)
			bySlot[room%slots] = append(bySlot[room%slots], client{fd: fd, player: newPlayer(welcome.ID), welcome: welcome.Append(nil)})
		}
	})
}

// answer takes a client's first bytes for its Join, and the end of any later read for an Input.
func (c *client) answer(buf, state []byte, gaps *hdrhistogram.Histogram) {
	switch data := receive(c.fd, buf); {
	case c.welcome != nil && len(data) == 0:
		return
	case c.welcome != nil:
		send(c.fd, c.welcome)
		c.welcome = nil
	case len(data) >= inputBody:
		c.ack = binary.BigEndian.Uint32(data[len(data)-inputBody:])
		c.keys = proto.Keys(data[len(data)-1])
	}
	proto.SetAck(state, c.ack)
	if gaps != nil {
		now := time.Now()
		if !c.sent.IsZero() {
			check(gaps.RecordValue(now.Sub(c.sent).Microseconds()))
		}
		c.sent = now
	}
	position := state[c.offset:]
	binary.BigEndian.PutUint32(position, c.move())
	send(c.fd, state)
	binary.BigEndian.PutUint32(position, 0)
}

// play joins count bots that turn twice a second and never look at what they read.
func play(port, count int) {
	var bySlot [slots][]int
	var frame []byte
	buf, join := make([]byte, 64<<10), proto.Join{Name: "floor"}.Append(nil)
	everySlot(func(tick uint32, slot int) {
		for _, fd := range bySlot[slot] {
			receive(fd, buf)
			turn := (int(tick)/(tickRate/2) + fd) % 4
			frame = proto.Input{Seq: tick, Keys: proto.Up << turn}.Append(frame[:0])
			send(fd, frame)
		}
		for range min(count, dialsPerSlot) {
			fd := newSocket()
			check(unix.Connect(fd, address(port)))
			send(fd, join)
			bySlot[slot] = append(bySlot[slot], fd)
			count--
		}
	})
}

//go:build linux

// Udp serves the benchmark's small game on loopback, over plain UDP or kcp2k.
// internal/testkit/enetserver has the same game on ENet.
//
//	udp PORT udp|kcp2k
//
// Like a game engine, each of the three reads its socket once a frame. Go's own sockets would wake the
// server for each datagram, and on loopback the sender pays for that.
package main

import (
	"encoding/binary"
	"log"
	"net/netip"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/arena/arena/internal/testkit/kcp2kserver"
)

const (
	framesPerTick = 5
	stateSize     = 200
)

type game interface {
	Receive(from netip.AddrPort, datagram []byte)
	Update()
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: udp PORT udp|kcp2k")
	}
	socket, err := listen(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	transmit := func(to netip.AddrPort, datagram []byte) {
		_ = unix.Sendto(socket, datagram, 0, &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())})
	}
	var g game = &plainGame{transmit: transmit, inputs: map[netip.AddrPort][4]byte{}}
	if os.Args[2] == "kcp2k" {
		g = &kcp2kserver.Game{Transmit: transmit}
	}
	datagram := make([]byte, 2048)
	for due := time.Now(); ; due = due.Add(kcp2kserver.Frame) {
		time.Sleep(time.Until(due))
		for {
			n, sender, err := unix.Recvfrom(socket, datagram, unix.MSG_DONTWAIT)
			if err != nil {
				break
			}
			from := sender.(*unix.SockaddrInet4)
			g.Receive(netip.AddrPortFrom(netip.AddrFrom4(from.Addr), uint16(from.Port)), datagram[:n])
		}
		g.Update()
	}
}

func listen(port string) (socket int, err error) {
	address := &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}
	if address.Port, err = strconv.Atoi(port); err != nil {
		return 0, err
	}
	if socket, err = unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0); err != nil {
		return 0, err
	}
	_ = unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_RCVBUF, 8<<20) // the kernel may give less
	return socket, unix.Bind(socket, address)
}

type plainGame struct {
	transmit func(to netip.AddrPort, datagram []byte)
	inputs   map[netip.AddrPort][4]byte
	frame    int
}

func (g *plainGame) Receive(from netip.AddrPort, datagram []byte) {
	var input [4]byte
	copy(input[:], datagram)
	g.inputs[from] = input
}

func (g *plainGame) Update() {
	g.frame++
	if g.frame%framesPerTick != 0 {
		return
	}
	var state [stateSize]byte
	binary.LittleEndian.PutUint32(state[:], uint32(g.frame/framesPerTick))
	for to, input := range g.inputs {
		copy(state[4:], input[:])
		g.transmit(to, state[:])
	}
}

package kcp2kserver

import (
	"encoding/binary"
	"net/netip"
	"time"
)

// Frame is how often a Game is updated.
const Frame = 10 * time.Millisecond

const (
	framesPerTick = 5
	stateSize     = 200
)

// Game is what enetserver plays in its mode "game".
type Game struct {
	Transmit func(to netip.AddrPort, datagram []byte)
	// OnLeave, if set, hears why each connection ended.
	OnLeave func(why error)

	players map[netip.AddrPort]*player
	frame   int
}

type player struct {
	*Peer
	input    [4]byte
	reliable bool
}

// Receive takes a datagram from any client.
func (g *Game) Receive(from netip.AddrPort, datagram []byte) {
	if g.players[from] == nil && len(datagram) > 0 && datagram[0] == reliableChannel {
		g.add(from)
	}
	if p := g.players[from]; p != nil {
		p.Receive(datagram)
	}
}

func (g *Game) add(address netip.AddrPort) {
	p := &player{reliable: true}
	transmit := func(datagram []byte) { g.Transmit(address, datagram) }
	p.Peer = NewPeer([4]byte{1, 2, 3, byte(address.Port())}, transmit, func(message []byte, reliable bool) {
		if string(message) == "kick" {
			p.Kick()
		}
		copy(p.input[:], message)
		p.reliable = reliable
	})
	if g.players == nil {
		g.players = map[netip.AddrPort]*player{}
	}
	g.players[address] = p
}

// Update plays one frame.
func (g *Game) Update() {
	g.frame++
	var state [stateSize]byte
	binary.LittleEndian.PutUint32(state[:], uint32(g.frame/framesPerTick))
	for address, p := range g.players {
		if p.Connected() && g.frame%framesPerTick == 0 {
			copy(state[4:], p.input[:])
			p.Send(state[:], p.reliable)
		}
		p.Update()
		if p.Err == nil {
			continue
		}
		delete(g.players, address)
		if g.OnLeave != nil {
			g.OnLeave(p.Err)
		}
	}
}

// Package kcp2kserver is a server's side of kcp2k, for tests and the benchmark. The real one is C# and is not packaged.
// This one follows its rules, and ends a connection for all that it would.
package kcp2kserver

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/xtaci/kcp-go/v5"
)

const (
	reliableChannel, unreliableChannel = 1, 2

	hello, ping, reliableData, pong = 1, 2, 3, 4
	unreliableData, disconnect      = 4, 5

	mtu     = 1200
	timeout = 10 * time.Second
)

// ErrLeft means that the client said goodbye.
var ErrLeft = errors.New("the client disconnected")

// Peer is one client, as the server sees it.
type Peer struct {
	// TimedPings makes it a version after 1.41, whose pings have a timestamp and get a pong.
	TimedPings bool
	Pongs      int
	// Err says why the connection is over, once it is.
	Err error

	transmit  func(datagram []byte)
	onMessage func(message []byte, reliable bool)
	cookie    []byte
	core      *kcp.KCP
	greeted   bool
	heard     time.Time
	pinged    time.Time
}

// NewPeer returns a peer that awaits the client's hello.
func NewPeer(cookie [4]byte, transmit func(datagram []byte), onMessage func(message []byte, reliable bool)) *Peer {
	p := &Peer{transmit: transmit, onMessage: onMessage, cookie: cookie[:], heard: time.Now(), pinged: time.Now()}
	p.core = kcp.NewKCP(0, func(segments []byte, size int) {
		transmit(slices.Concat([]byte{reliableChannel}, p.cookie, segments[:size]))
	})
	p.core.SetMtu(mtu - 5)
	p.core.NoDelay(1, 10, 0, 1)
	p.core.WndSize(32, 128)
	return p
}

// SetSendWindow sets how many segments may be unacknowledged. kcp2k's default is 32, and Mirror's 4,096.
func (p *Peer) SetSendWindow(segments int) { p.core.WndSize(segments, 0) }

// Connected reports whether the handshake is done and the connection not yet over.
func (p *Peer) Connected() bool { return p.greeted && p.Err == nil }

// Receive takes a datagram from the client.
func (p *Peer) Receive(datagram []byte) {
	switch {
	case p.Err != nil || len(datagram) <= 5:
	case len(datagram) > mtu:
		p.Err = fmt.Errorf("a datagram of %d bytes", len(datagram))
	case p.greeted && !bytes.Equal(datagram[1:5], p.cookie):
	case datagram[0] == reliableChannel:
		p.core.Input(datagram[5:], kcp.IKCP_PACKET_REGULAR, false)
		for size := p.core.PeekSize(); size > 0 && p.Err == nil; size = p.core.PeekSize() {
			message := make([]byte, size)
			p.core.Recv(message)
			p.receiveReliable(message[0], message[1:])
		}
	case datagram[0] != unreliableChannel:
	case datagram[5] == disconnect:
		p.Err = ErrLeft
	case datagram[5] != unreliableData:
		p.Err = fmt.Errorf("an unreliable message of kind %d", datagram[5])
	case p.greeted:
		p.heard = time.Now()
		p.onMessage(datagram[6:], false)
	}
}

func (p *Peer) receiveReliable(kind byte, body []byte) {
	p.heard = time.Now()
	switch {
	case kind == hello && !p.greeted:
		p.greeted = true
		p.core.Send([]byte{hello})
	case kind == reliableData && p.greeted && len(body) > 0:
		p.onMessage(body, true)
	case kind == ping:
	case kind == pong && p.TimedPings && string(body) == "time":
		p.Pongs++
	default:
		p.Err = fmt.Errorf("a reliable message of kind %d and %d bytes", kind, len(body))
	}
}

// Send sends a message. A reliable one leaves with the next Update.
func (p *Peer) Send(message []byte, reliable bool) {
	if reliable {
		p.core.Send(append([]byte{reliableData}, message...))
	} else {
		p.transmit(slices.Concat([]byte{unreliableChannel}, p.cookie, []byte{unreliableData}, message))
	}
}

// Update is due every 10 ms.
func (p *Peer) Update() {
	if p.Err == nil && time.Since(p.heard) >= timeout {
		p.Err = errors.New("the client timed out")
	}
	if p.Err != nil {
		return
	}
	if time.Since(p.pinged) >= time.Second {
		p.pinged = time.Now()
		message := []byte{ping}
		if p.TimedPings {
			message = append(message, "time"...)
		}
		p.core.Send(message)
	}
	p.core.Update()
}

// Kick ends the connection.
func (p *Peer) Kick() {
	p.Err = errors.New("kicked")
	for range 5 {
		p.transmit(slices.Concat([]byte{unreliableChannel}, p.cookie, []byte{disconnect}))
	}
}

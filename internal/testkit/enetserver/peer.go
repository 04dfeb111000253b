package enetserver

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"
)

// The part of ENet 1.3's wire that a Peer speaks. Every number is big-endian.
const (
	acknowledge, connect, verifyConnect, disconnect, ping, sendReliable, sendUnreliable = 1, 2, 3, 4, 5, 6, 7

	kindMask       = 0x0F
	wantsAck       = 0x80 // in a command's first byte
	hasSentTime    = 0x80 // in a datagram's first byte
	controlChannel = 0xFF
	mtu            = 1400

	pingInterval = 500 * time.Millisecond
)

// commandSizes leave out the payload, whose length is in the last two bytes of a command that has one.
var commandSizes = [kindMask + 1]int{acknowledge: 8, connect: 48, disconnect: 8, ping: 4, sendReliable: 6, sendUnreliable: 8}

var order = binary.BigEndian

// Peer is a server's side of one ENet connection, in Go, so that it can run on a fake clock. It resends and pings as libenet does.
// It has one channel and no send window, and a message must fit in a datagram.
type Peer struct {
	// Closed is set once either side has disconnected, and nothing remains to be sent.
	Closed bool

	transmit  func(datagram []byte)
	onMessage func(message []byte)
	accepted  bool
	kicked    bool
	acked     time.Time

	roundTrip, deviation time.Duration
	control              uint16 // the latest sequence number on the control channel
	sent, delivered      counters
	early                map[uint16][]byte // reliable messages that overtook another
	unacked              []*outgoing
}

// counters are a channel's sequence numbers. Unreliable messages count from 1 again after each reliable one.
type counters struct{ reliable, unreliable uint16 }

type outgoing struct {
	command []byte
	sent    time.Time
	timeout time.Duration
}

// NewPeer returns a peer that awaits the client's connect.
func NewPeer(transmit func(datagram []byte), onMessage func(message []byte)) *Peer {
	return &Peer{transmit: transmit, onMessage: onMessage, roundTrip: 500 * time.Millisecond, early: map[uint16][]byte{}}
}

// Receive takes a datagram from the client. It ignores all that follows a command which it does not know.
func (p *Peer) Receive(datagram []byte) {
	if p.Closed || len(datagram) < 4 {
		return
	}
	sentTime, rest := []byte{0, 0}, datagram[2:]
	if datagram[0]&hasSentTime != 0 {
		sentTime, rest = rest[:2], rest[2:]
	}
	var acks []byte
	for command := firstCommand(rest); command != nil; command = firstCommand(rest) {
		rest = rest[len(command):]
		if kind := command[0] & kindMask; kind == connect {
			p.accept(command)
			continue // the answer serves as its acknowledgement
		}
		if command[0]&wantsAck != 0 {
			acks = slices.Concat(acks, []byte{acknowledge}, command[1:4], command[2:4], sentTime)
		}
		p.handle(command)
	}
	p.flush(acks)
}

func firstCommand(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	kind := data[0] & kindMask
	size := commandSizes[kind]
	if size <= len(data) && (kind == sendReliable || kind == sendUnreliable) {
		size += int(order.Uint16(data[size-2:]))
	}
	if size == 0 || size > len(data) {
		return nil
	}
	return data[:size]
}

// accept grants all that the client asks for: the answer repeats the request's fields, from the MTU to the connection's id.
func (p *Peer) accept(request []byte) {
	if !p.accepted {
		p.accepted, p.acked = true, time.Now()
		p.sendControl(verifyConnect, slices.Concat([]byte{0, 0, 0, 0}, request[8:44]))
	}
}

func (p *Peer) handle(command []byte) {
	kind, sequence := command[0]&kindMask, order.Uint16(command[2:])
	switch {
	case kind == acknowledge:
		p.acknowledged(command[1], command[4:6], order.Uint16(command[6:]))
	case kind == disconnect:
		p.Closed = true
	case p.kicked:
	case kind == sendReliable && int16(sequence-p.delivered.reliable) > 0:
		p.early[sequence] = bytes.Clone(command[6:])
		for next := p.delivered.reliable + 1; p.early[next] != nil; next++ {
			p.delivered = counters{reliable: next}
			p.onMessage(p.early[next])
			delete(p.early, next)
		}
	case kind == sendUnreliable && sequence == p.delivered.reliable && order.Uint16(command[4:]) > p.delivered.unreliable:
		p.delivered.unreliable = order.Uint16(command[4:])
		p.onMessage(command[8:])
	}
}

func (p *Peer) acknowledged(channel byte, sequence []byte, sentTime uint16) {
	sample := time.Duration(wireTime()-sentTime) * time.Millisecond
	p.deviation += ((sample - p.roundTrip).Abs() - p.deviation) / 4
	p.roundTrip += (sample - p.roundTrip) / 8
	p.acked = time.Now()
	p.unacked = slices.DeleteFunc(p.unacked, func(o *outgoing) bool {
		return o.command[1] == channel && bytes.Equal(o.command[2:4], sequence)
	})
	p.Closed = p.kicked && len(p.unacked) == 0
}

// Send sends a message at once.
func (p *Peer) Send(message []byte, reliable bool) {
	length := order.AppendUint16(nil, uint16(len(message)))
	switch {
	case p.Closed || p.kicked:
	case reliable:
		p.sent = counters{reliable: p.sent.reliable + 1}
		p.sendReliably(slices.Concat(commandStart(sendReliable|wantsAck, 0, p.sent.reliable), length, message))
	default:
		p.sent.unreliable++
		p.flush(slices.Concat(order.AppendUint16(commandStart(sendUnreliable, 0, p.sent.reliable), p.sent.unreliable), length, message))
	}
}

// Kick is enet_peer_disconnect: it gives up on all that is unacknowledged, and tells the client.
func (p *Peer) Kick() {
	if !p.Closed && !p.kicked {
		p.kicked, p.unacked = true, nil
		p.sendControl(disconnect, []byte{0, 0, 0, 0})
	}
}

// Update resends what is overdue, or pings. It is due every few milliseconds.
func (p *Peer) Update() {
	if p.Closed || !p.accepted {
		return
	}
	if len(p.unacked) == 0 && time.Since(p.acked) >= pingInterval {
		p.sendControl(ping, nil)
	}
	var commands []byte
	for _, o := range p.unacked {
		if time.Since(o.sent) >= o.timeout && len(commands)+len(o.command) <= mtu-4 {
			o.sent, o.timeout = time.Now(), 2*o.timeout
			commands = append(commands, o.command...)
		}
	}
	p.flush(commands)
}

func (p *Peer) sendControl(kind byte, body []byte) {
	p.control++
	p.sendReliably(append(commandStart(kind|wantsAck, controlChannel, p.control), body...))
}

func (p *Peer) sendReliably(command []byte) {
	p.unacked = append(p.unacked, &outgoing{command, time.Now(), max(time.Millisecond, p.roundTrip+4*p.deviation)})
	p.flush(command)
}

func (p *Peer) flush(commands []byte) {
	if len(commands) > 0 {
		p.transmit(append(order.AppendUint16([]byte{hasSentTime, 0}, wireTime()), commands...))
	}
}

func commandStart(kind, channel byte, sequence uint16) []byte {
	return order.AppendUint16([]byte{kind, channel}, sequence)
}

func wireTime() uint16 { return uint16(time.Now().UnixMilli()) }

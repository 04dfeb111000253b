package enet

import (
	"math"
	"slices"
	"time"

	"github.com/arena/arena/botclient/internal/conn/delayedack"
)

const (
	connectSequence = 1 // the first command on the control channel

	// A client may be this far ahead of its oldest unacknowledged command. ENet accepts six times as many commands.
	maxQueued      = 4096
	maxQueuedBytes = 4 * MaxMessage
	maxSpare       = 16

	// A server that misses the disconnect keeps the peer's place for up to 30 s.
	disconnectCopies = 3
)

// outgoing is a reliable command that waits for room in the window, or for its acknowledgement.
type outgoing struct {
	command  command // nil once it is acknowledged
	timeout  time.Duration
	resendAt time.Duration
}

// counters number what a channel sends. Unreliable messages count from 1 again after each reliable command.
type counters struct{ reliable, unreliable uint16 }

// sender numbers commands, packs them into datagrams and resends the reliable ones.
type sender struct {
	handler  Handler
	datagram []byte        // being filled; it always has room for the header
	sendAt   time.Duration // when the datagram must leave
	inputs   delayedack.Predictor
	address  uint16 // the header's peer and session
	control  uint16 // the control channel's last sequence number
	mtu      int
	window   int // the most bytes in flight
	channels []counters

	queue       []outgoing // oldest first
	sent        int        // how many of the queue have left
	queuedBytes int
	inFlight    int           // bytes
	resendAt    time.Duration // the earliest in the queue
	spare       [][]byte      // so that the steady state allocates nothing
	rtt         roundTrip
}

func newSender(handler Handler) sender {
	return sender{
		handler: handler, address: noPeer, control: connectSequence,
		mtu: maxMTU, window: maxWindow, sendAt: never, resendAt: never,
	}
}

func (s *sender) idle() bool        { return len(s.queue) == 0 }
func (s *sender) hasDatagram() bool { return len(s.datagram) > headerSize }

func (s *sender) hasMessages() bool {
	return slices.ContainsFunc(s.queue, func(o outgoing) bool { return o.command != nil && o.command.channel() != controlChannel })
}

func (s *sender) send(message []byte, channel uint8, reliable bool, now time.Duration) error {
	if len(message) > MaxMessage {
		return ErrTooLarge
	}
	s.inputs.Sent(now)
	for int(channel) >= len(s.channels) {
		s.channels = append(s.channels, counters{})
	}
	// Unreliable numbers do not wrap. When they run out, one reliable message starts them again.
	if reliable || s.channels[channel].unreliable == math.MaxUint16 {
		return s.sendReliable(message, channel)
	}
	s.sendUnreliable(message, channel, now)
	return nil
}

// fragmentSize is the most of a message that goes in one command.
func (s *sender) fragmentSize() int { return s.mtu - headerSize - layouts[kindFragment].size }

func (s *sender) firstFragment(message []byte) fragment {
	size := s.fragmentSize()
	return fragment{count: uint32((len(message) + size - 1) / size), total: uint32(len(message))}
}

func (f *fragment) advance(payload []byte) {
	f.index++
	f.offset += uint32(len(payload))
}

func (s *sender) sendReliable(message []byte, channel uint8) error {
	f := s.firstFragment(message)
	if len(s.queue)+int(f.count) >= maxQueued || s.queuedBytes+len(message) > maxQueuedBytes {
		return ErrBacklog
	}
	n := &s.channels[channel]
	n.unreliable = 0
	if f.count <= 1 {
		n.reliable++
		b := appendCommand(s.buffer(), kindReliable, flagAcknowledge, channel, n.reliable)
		s.enqueue(append(order.AppendUint16(b, uint16(len(message))), message...))
		return nil
	}
	first := n.reliable + 1
	for payload := range slices.Chunk(message, s.fragmentSize()) {
		n.reliable++
		b := appendCommand(s.buffer(), kindFragment, flagAcknowledge, channel, n.reliable)
		s.enqueue(appendFragment(b, first, f, payload))
		f.advance(payload)
	}
	return nil
}

func (s *sender) sendUnreliable(message []byte, channel uint8, now time.Duration) {
	n := &s.channels[channel]
	n.unreliable++
	f := s.firstFragment(message)
	if f.count <= 1 {
		s.makeRoom(layouts[kindUnreliable].size+len(message), now)
		b := appendCommand(s.datagram, kindUnreliable, 0, channel, n.reliable)
		s.datagram = append(appendUint16s(b, n.unreliable, uint16(len(message))), message...)
		return
	}
	for payload := range slices.Chunk(message, s.fragmentSize()) {
		s.makeRoom(layouts[kindUnreliableFragment].size+len(payload), now)
		b := appendCommand(s.datagram, kindUnreliableFragment, 0, channel, n.reliable)
		s.datagram = appendFragment(b, n.unreliable, f, payload)
		f.advance(payload)
	}
}

func (s *sender) ping() {
	s.control++
	s.enqueue(appendCommand(s.buffer(), kindPing, flagAcknowledge, controlChannel, s.control))
}

func (s *sender) acknowledge(cmd command, sentTime uint16, now time.Duration) {
	s.makeRoom(layouts[kindAcknowledge].size, now)
	b := appendCommand(s.datagram, kindAcknowledge, 0, cmd.channel(), cmd.sequence())
	s.datagram = appendUint16s(b, cmd.sequence(), sentTime)
	s.sendAt = min(s.sendAt, s.inputs.Deadline(now))
	if len(s.datagram) > headerSize+delayedack.MaxCount*layouts[kindAcknowledge].size {
		s.sendAt = now
	}
}

func (s *sender) disconnect(now time.Duration) {
	for range disconnectCopies {
		s.makeRoom(layouts[kindDisconnect].size, now)
		s.datagram = order.AppendUint32(appendCommand(s.datagram, kindDisconnect, flagUnsequenced, controlChannel, 0), 0)
		s.transmit(now)
	}
}

func (s *sender) buffer() []byte {
	last := len(s.spare) - 1
	if last < 0 {
		return nil
	}
	b := s.spare[last]
	s.spare = s.spare[:last]
	return b
}

func (s *sender) enqueue(cmd command) {
	s.queue = append(s.queue, outgoing{command: cmd})
	s.queuedBytes += len(cmd)
}

func (s *sender) flush(now time.Duration) {
	s.flushQueue(now)
	s.transmit(now)
}

// flushQueue packs the commands that the window has room for.
func (s *sender) flushQueue(now time.Duration) {
	for s.sent < len(s.queue) && s.inFlight+len(s.queue[s.sent].command) <= s.window {
		o := &s.queue[s.sent]
		s.sent++
		s.inFlight += len(o.command)
		o.timeout = s.rtt.timeout()
		s.pack(o, now)
		s.resendAt = min(s.resendAt, o.resendAt)
	}
}

func (s *sender) resend(now time.Duration) {
	for i := range s.sent {
		if o := &s.queue[i]; o.command != nil && o.resendAt <= now {
			o.timeout = s.rtt.backOff(o.timeout)
			s.pack(o, now)
		}
	}
	s.settle()
}

func (s *sender) pack(o *outgoing, now time.Duration) {
	s.makeRoom(len(o.command), now)
	s.datagram = append(s.datagram, o.command...)
	s.sendAt, o.resendAt = now, now+o.timeout
}

func (s *sender) makeRoom(size int, now time.Duration) {
	if len(s.datagram)+size > s.mtu {
		s.transmit(now)
	}
}

func (s *sender) transmit(now time.Duration) {
	if s.hasDatagram() {
		order.PutUint16(s.datagram, flagSentTime|s.address)
		order.PutUint16(s.datagram[2:], wireTime(now))
		s.handler.Transmit(s.datagram)
		s.datagram, s.sendAt = s.datagram[:headerSize], never
	}
}

func (s *sender) acknowledged(ack command, at time.Duration) {
	sequence, sentTime := ack.acknowledged()
	if elapsed := int16(wireTime(at) - sentTime); elapsed >= 0 {
		s.rtt.observe(time.Duration(elapsed) * time.Millisecond)
	}
	for i := range s.sent {
		o := &s.queue[i]
		if o.command != nil && o.command.kind() != kindConnect && o.command.sequence() == sequence && o.command.channel() == ack.channel() {
			s.release(o)
			return
		}
	}
}

// connectAnswered takes the server's terms as the connect's acknowledgement. It reports whether they came for the first time.
func (s *sender) connectAnswered() bool {
	if s.idle() || s.queue[0].command == nil || s.queue[0].command.kind() != kindConnect {
		return false
	}
	s.release(&s.queue[0])
	return true
}

func (s *sender) release(o *outgoing) {
	s.inFlight -= len(o.command)
	s.queuedBytes -= len(o.command)
	if len(s.spare) < maxSpare {
		s.spare = append(s.spare, o.command[:0])
	}
	o.command = nil
}

// settle drops the acknowledged start of the queue, and finds the next resend.
func (s *sender) settle() {
	done := 0
	for done < s.sent && s.queue[done].command == nil {
		done++
	}
	s.queue = slices.Delete(s.queue, 0, done)
	s.sent -= done
	s.resendAt = never
	for _, o := range s.queue[:s.sent] {
		if o.command != nil {
			s.resendAt = min(s.resendAt, o.resendAt)
		}
	}
}

func wireTime(t time.Duration) uint16 { return uint16(t.Milliseconds()) }

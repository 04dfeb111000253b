package enet

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/lossy"
)

const (
	ms               = time.Millisecond
	handshakeTimeout = 5 * time.Second
)

var testConfig = Config{Channels: 3, Data: 7, ID: 0xC0FFEE}

// end is a client with a record of its output.
type end struct {
	*Client
	transmit  func([]byte)
	connected int
	messages  [][]byte
	arrivals  []time.Duration
	onMessage func([]byte)
}

func newEnd(transmit func([]byte)) *end {
	e := &end{transmit: transmit}
	e.Client = NewClient(testConfig, e)
	return e
}

func (e *end) Transmit(datagram []byte) { e.transmit(datagram) }
func (e *end) Connected()               { e.connected++ }

func (e *end) Deliver(message []byte, _ bool, at time.Duration) {
	if e.onMessage != nil {
		e.onMessage(message)
		return
	}
	e.messages = append(e.messages, bytes.Clone(message))
	e.arrivals = append(e.arrivals, at)
}

// fromServer is a datagram for the client's id and session 0.
func fromServer(commands ...[]byte) []byte {
	return append(appendUint16s(nil, flagSentTime|ownPeerID, 0), bytes.Join(commands, nil)...)
}

func verifyConnect(id uint32) []byte {
	b := appendCommand(nil, kindVerifyConnect, flagAcknowledge, controlChannel, 1)
	b = append(appendUint16s(b, ownPeerID), 0, 0)
	return appendUint32s(b, maxMTU, maxWindow, 3, 0, 0, throttleInterval, throttleAcceleration, throttleDeceleration, id)
}

func reliable(sequence uint16, text string) []byte {
	b := appendCommand(nil, kindReliable, flagAcknowledge, 0, sequence)
	return append(appendUint16s(b, uint16(len(text))), text...)
}

func unreliable(k kind, follows, number uint16, text string) []byte {
	return append(appendUint16s(appendCommand(nil, k, 0, 0, follows), number, uint16(len(text))), text...)
}

func fragmentOf(k kind, sequence, number uint16, f fragment, text string) []byte {
	return appendFragment(appendCommand(nil, k, 0, 0, sequence), number, f, []byte(text))
}

// connectedEnd has finished its handshake at time 0.
func connectedEnd(t testing.TB, transmit func([]byte)) *end {
	e := newEnd(func([]byte) {})
	e.Connect(0, handshakeTimeout)
	must(t, e.Receive(fromServer(verifyConnect(testConfig.ID)), 0))
	e.transmit = transmit
	return e
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pair is two ends on a fake clock. After the handshake, ENet is the same in both directions.
type pair struct {
	t              *testing.T
	now            time.Duration
	client, server *end
	up, down       lossy.Path
}

func newPair(t *testing.T, path lossy.Path, seed uint64) *pair {
	path.Random = rand.New(rand.NewPCG(seed, 0))
	p := &pair{t: t, up: path, down: path}
	p.client = connectedEnd(t, func(datagram []byte) { p.up.Send(datagram, p.now) })
	p.server = connectedEnd(t, func(datagram []byte) { p.down.Send(datagram, p.now) })
	return p
}

func (p *pair) run(d time.Duration) {
	for end := p.now + d; p.now < end; {
		p.now = max(p.now, min(end, p.up.Next(), p.down.Next(), p.client.Deadline(), p.server.Deadline()))
		for p.up.Next() <= p.now {
			must(p.t, p.server.Receive(p.up.Receive(), p.now))
		}
		for p.down.Next() <= p.now {
			must(p.t, p.client.Receive(p.down.Receive(), p.now))
		}
		must(p.t, p.client.Wake(p.now))
		must(p.t, p.server.Wake(p.now))
	}
}

// numberedMessage begins with two bytes of the test's own. Its number follows, and decides the rest.
func numberedMessage(first, second byte, n, size int) []byte {
	message := order.AppendUint32([]byte{first, second}, uint32(n))
	for i := range size {
		message = append(message, byte(n+i*31+i>>8))
	}
	return message
}

func numberOf(t *testing.T, message []byte) int {
	t.Helper()
	n := int(order.Uint32(message[2:]))
	if !bytes.Equal(message, numberedMessage(message[0], message[1], n, len(message)-6)) {
		t.Fatalf("message %d is corrupt", n)
	}
	return n
}

package enet

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/lossy"
)

func discard([]byte) {}

func TestMessagesSurviveABadPath(t *testing.T) {
	const count = 600
	for seed := range uint64(20) {
		p := newPair(t, lossy.Path{Loss: 0.15, Duplication: 0.1, Delay: 40 * ms, Jitter: 30 * ms}, seed)
		var wantReliable [3]int
		for n := range count {
			channel, isReliable, size := n%3, p.up.Random.IntN(2), p.up.Random.IntN(100)
			if n%10 == 0 {
				size = p.up.Random.IntN(5000)
			}
			wantReliable[channel] += isReliable
			must(t, p.client.Send(numberedMessage(byte(channel), byte(isReliable), n, size), uint8(channel), isReliable == 1, p.now))
			p.run(10 * ms)
		}
		p.run(20 * time.Second)

		var gotReliable [3]int
		last := [3]int{-1, -1, -1}
		for _, message := range p.server.messages {
			channel, n := message[0], numberOf(t, message)
			if n <= last[channel] {
				t.Fatalf("seed %d: message %d came after %d", seed, n, last[channel])
			}
			last[channel] = n
			gotReliable[channel] += int(message[1])
		}
		if gotReliable != wantReliable || len(p.server.messages) < count*3/4 || p.client.Unacknowledged() {
			t.Errorf("seed %d: %d messages came, with %v of the %v reliable ones", seed, len(p.server.messages), gotReliable, wantReliable)
		}
		if in := &p.server.in; in.held != 0 || in.heldBytes != 0 || in.assembling != 0 {
			t.Errorf("seed %d: the receiver still counts %d held, %d bytes and %d being joined", seed, in.held, in.heldBytes, in.assembling)
		}
	}
}

func TestTheLargestMessageKeepsToTheWindowAndTheMTU(t *testing.T) {
	p := newPair(t, lossy.Path{Delay: 10 * ms}, 1)
	transmit, burst := p.client.transmit, 0
	p.client.transmit = func(datagram []byte) {
		if len(datagram) > maxMTU {
			t.Errorf("a datagram has %d bytes", len(datagram))
		}
		burst += len(datagram) - headerSize
		transmit(datagram)
	}
	message := numberedMessage(0, 0, 1, MaxMessage-6)
	must(t, p.client.Send(message, 0, true, 0))
	if burst > maxWindow || burst < maxWindow/2 {
		t.Errorf("%d bytes left before any acknowledgement", burst)
	}
	p.run(time.Second)
	if len(p.server.messages) != 1 || !bytes.Equal(p.server.messages[0], message) {
		t.Errorf("got %d messages, and not the one sent", len(p.server.messages))
	}
}

func TestDelivery(t *testing.T) {
	const u, s, rf, uf = kindUnreliable, kindUnsequenced, kindFragment, kindUnreliableFragment
	first, second := fragment{count: 2, total: 2}, fragment{count: 2, index: 1, total: 2, offset: 1}
	for name, test := range map[string]struct {
		commands [][]byte // the nth arrives at n ms
		want     string   // each message and its time
	}{
		"an early one waits":           {[][]byte{reliable(2, "b"), reliable(2, "b"), reliable(1, "a"), reliable(1, "a")}, "a@2ms b@2ms"},
		"an overtaken one is dropped":  {[][]byte{unreliable(u, 0, 2, "b"), unreliable(u, 0, 1, "a"), unreliable(u, 0, 2, "b")}, "b@0s"},
		"unreliable waits on reliable": {[][]byte{unreliable(u, 1, 2, "c"), unreliable(u, 1, 1, "b"), reliable(1, "a")}, "a@2ms b@2ms c@2ms"},
		"reliable overtakes":           {[][]byte{reliable(1, "b"), unreliable(u, 0, 1, "a")}, "b@0s"},
		"unsequenced come once":        {[][]byte{unreliable(s, 0, 2, "b"), unreliable(s, 0, 1, "a"), unreliable(s, 0, 2, "b")}, "b@0s a@1ms"},
		"reliable fragments":           {[][]byte{fragmentOf(rf, 2, 1, second, "b"), fragmentOf(rf, 1, 1, first, "a")}, "ab@1ms"},
		"interleaved unreliable fragments": {[][]byte{
			fragmentOf(uf, 0, 1, second, "b"), fragmentOf(uf, 0, 2, first, "c"), fragmentOf(uf, 0, 1, second, "b"),
			fragmentOf(uf, 0, 1, first, "a"), fragmentOf(uf, 0, 2, second, "d"),
		}, "ab@3ms cd@4ms"},
	} {
		e := connectedEnd(t, discard)
		for i, cmd := range test.commands {
			must(t, e.Receive(fromServer(cmd), time.Duration(i)*ms))
		}
		var got []string
		for i, message := range e.messages {
			got = append(got, string(message)+"@"+e.arrivals[i].String())
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %v, want %s", name, got, test.want)
		}
	}
}

func TestWhatEndsAConnection(t *testing.T) {
	huge := fragment{count: 1000, total: MaxMessage + 1}
	for want, datagram := range map[error][]byte{
		Disconnect{Data: 9}: fromServer(appendUint32s(appendCommand(nil, kindDisconnect, flagUnsequenced, controlChannel, 0), 9)),
		ErrCompressed:       appendUint16s(nil, flagCompressed, 1, 2),
		ErrTooLarge:         fromServer(fragmentOf(kindFragment, 1, 1, huge, "a")),
		ErrFragment:         fromServer(fragmentOf(kindUnreliableFragment, 0, 1, fragment{count: 1, total: 1, offset: math.MaxUint32}, "a")),
	} {
		if err := connectedEnd(t, discard).Receive(datagram, 0); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

// wakeUntilError returns the error that ends a client which hears only what the function gives it at each Wake.
func wakeUntilError(e *end, hear func(now time.Duration)) (time.Duration, error) {
	for {
		now := e.Deadline()
		hear(now)
		if err := e.Wake(now); err != nil {
			return now, err
		}
	}
}

func TestHandshakeTimeouts(t *testing.T) {
	for want, answer := range map[error][]byte{ErrNoAnswer: fromServer(verifyConnect(1)), ErrNotENet: []byte("hello")} {
		e := newEnd(discard)
		e.Connect(0, handshakeTimeout)
		at, err := wakeUntilError(e, func(now time.Duration) { must(t, e.Receive(answer, now)) })
		if !errors.Is(err, want) || at != handshakeTimeout || e.connected != 0 {
			t.Errorf("got %v at %v, want %v", err, at, want)
		}
	}
}

func TestTimeouts(t *testing.T) {
	at, err := wakeUntilError(connectedEnd(t, discard), func(time.Duration) {})
	if !errors.Is(err, ErrSilent) || at < silenceTimeout || at > silenceTimeout+maxBackOff {
		t.Errorf("a silent server: got %v at %v", err, at)
	}
	e := connectedEnd(t, discard)
	at, err = wakeUntilError(e, func(now time.Duration) { must(t, e.Receive(fromServer(reliable(1, "a")), now)) })
	if !errors.Is(err, ErrNoAcks) || at < ackTimeout || at > ackTimeout+maxBackOff {
		t.Errorf("a deaf server: got %v at %v", err, at)
	}
}

func TestRepeatedTermsAreAcknowledgedAndConnectOnce(t *testing.T) {
	var acks int
	e := connectedEnd(t, func([]byte) { acks++ })
	must(t, e.Receive(fromServer(verifyConnect(testConfig.ID)), ms))
	if acks != 1 || e.connected != 1 {
		t.Errorf("%d acknowledgements and %d connects", acks, e.connected)
	}
}

func TestResendsFollowTheRoundTrip(t *testing.T) {
	for _, delay := range []time.Duration{ms, 75 * ms, 400 * ms} {
		p := newPair(t, lossy.Path{Delay: delay}, 1)
		for range 100 {
			must(t, p.client.Send([]byte("a"), 0, true, p.now))
			p.run(50 * ms)
		}
		p.run(time.Second)
		p.up.Loss = 1
		must(t, p.client.Send([]byte("lost"), 0, true, p.now))
		p.up.Loss = 0
		sent := p.now
		p.run(5 * time.Second)
		if took := p.server.arrivals[100] - sent; took != 3*delay+minMargin {
			t.Errorf("with a delay of %v, a lost message took %v", delay, took)
		}
	}
}

func TestAnAcknowledgementWaitsForANearInputAndNoLonger(t *testing.T) {
	var sent [][]byte
	e := connectedEnd(t, func(datagram []byte) { sent = append(sent, bytes.Clone(datagram)) })
	must(t, e.Send([]byte("a"), 0, false, 50*ms))
	must(t, e.Receive(fromServer(reliable(1, "state")), 80*ms))
	must(t, e.Send([]byte("b"), 0, false, 100*ms))
	if first, _ := cutCommand(sent[1][headerSize:]); len(sent) != 2 || first.kind() != kindAcknowledge {
		t.Fatalf("sent %x", sent)
	}
	must(t, e.Receive(fromServer(reliable(2, "state")), 130*ms))
	due := e.Deadline()
	must(t, e.Wake(due))
	if len(sent) != 3 || due != 152*ms || len(sent[2]) != headerSize+layouts[kindAcknowledge].size {
		t.Errorf("without an input, sent %x at %v", sent[2:], due)
	}
}

func TestBuffersAreBounded(t *testing.T) {
	acks := 0
	e := connectedEnd(t, func([]byte) { acks++ })
	for sequence := range uint16(2 * maxHeld) {
		must(t, e.Receive(fromServer(reliable(sequence+2, "a")), 0))
	}
	must(t, e.Receive(fromServer(reliable(1, "a")), 0))
	if acks != maxHeld+1 || len(e.messages) != acks {
		t.Errorf("%d commands were acknowledged and %d delivered", acks, len(e.messages))
	}

	var err error
	for range maxQueued {
		err = e.Send([]byte("a"), 0, true, 0)
	}
	if !errors.Is(err, ErrBacklog) {
		t.Errorf("a full queue: got %v", err)
	}
}

func TestAHandlerMayDisconnect(t *testing.T) {
	e, got := connectedEnd(t, discard), 0
	e.onMessage = func([]byte) {
		got++
		e.Disconnect(0)
	}
	must(t, e.Receive(fromServer(reliable(2, "b"), reliable(1, "a"), reliable(3, "c")), 0))
	if got != 1 || e.Deadline() != never {
		t.Errorf("%d messages were delivered, and the deadline is %v", got, e.Deadline())
	}
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	var up, down []byte
	client := connectedEnd(t, func(datagram []byte) { up = append(up[:0], datagram...) })
	server := connectedEnd(t, func(datagram []byte) { down = append(down[:0], datagram...) })
	client.onMessage, server.onMessage = discard, discard
	message, now := make([]byte, 200), time.Duration(0)
	tick := func() {
		for _, isReliable := range []bool{true, false} {
			now += 25 * ms
			must(t, client.Send(message, 1, isReliable, now))
			must(t, server.Receive(up, now))
			must(t, client.Receive(down, now))
		}
	}
	if allocations := testing.AllocsPerRun(1000, tick); allocations != 0 || client.Unacknowledged() {
		t.Errorf("a tick allocates %v times", allocations)
	}
}

func FuzzReceive(f *testing.F) {
	separator := []byte("|||")
	half := fragment{count: 2, total: 2}
	f.Add(true, slices.Concat(fromServer(reliable(2, "b"), unreliable(kindUnreliable, 1, 1, "c")), separator, fromServer(reliable(1, "a"))))
	f.Add(true, fromServer(fragmentOf(kindFragment, 1, 1, half, "a"), fragmentOf(kindUnreliableFragment, 1, 1, half, "a")))
	f.Add(true, fromServer(unreliable(kindUnsequenced, 0, 1, "a"), appendUint16s(appendCommand(nil, kindAcknowledge, 0, 0, 1), 1, 0)))
	f.Add(false, fromServer(verifyConnect(testConfig.ID), reliable(1, "a")))
	f.Fuzz(func(t *testing.T, handshakeDone bool, datagrams []byte) {
		transmit := func(datagram []byte) {
			if len(datagram) > maxMTU {
				t.Fatalf("sent %d bytes", len(datagram))
			}
		}
		e := connectedEnd(t, transmit)
		if !handshakeDone {
			e = newEnd(transmit)
			e.Connect(0, handshakeTimeout)
		}
		e.onMessage = func(message []byte) { _ = e.Send(message, 0, true, 0) }
		var now time.Duration
		for datagram := range bytes.SplitSeq(datagrams, separator) {
			now += 300 * ms
			if e.Receive(datagram, now) != nil || e.Wake(now) != nil {
				break
			}
			if e.in.held > maxHeld || e.in.heldBytes > maxHeldBytes || e.out.inFlight < 0 || e.Deadline() <= now {
				t.Fatalf("%d held in %d bytes, %d in flight, and the deadline is %v", e.in.held, e.in.heldBytes, e.out.inFlight, e.Deadline())
			}
		}
		e.Disconnect(now)
	})
}

// The stand-in follows ENet-CSharp's enet.h: it answers only a connect whose time flag is bit 14, and sets that bit itself.
func TestENetCSharpIsNamed(t *testing.T) {
	var answer []byte
	e := newEnd(func(datagram []byte) {
		if cmd, _ := cutCommand(datagram[headerSize:]); order.Uint16(datagram) == 0x4FFF && cmd != nil && cmd.kind() == kindConnect {
			answer = append(appendUint16s(nil, 0x4000|ownPeerID, 0), verifyConnect(testConfig.ID)...)
		}
	})
	e.Connect(0, handshakeTimeout)
	for answer == nil {
		must(t, e.Wake(e.Deadline()))
	}
	if err := e.Receive(answer, 2*time.Second); !errors.Is(err, ErrFork) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAServerThatSendsNothingAfterItsTermsHasIgnoredTheClient(t *testing.T) {
	e := connectedEnd(t, discard)
	if e.Ignored(time.Second) || !e.Ignored(2*time.Second) {
		t.Error("want it ignored once a ping has gone unanswered, and no sooner")
	}
	if must(t, e.Receive(fromServer(reliable(1, "a")), ms)); e.Ignored(time.Minute) {
		t.Error("a server that fell silent later had taken the client up")
	}
}

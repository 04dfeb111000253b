package kcp2k

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/internal/testkit/kcp2kserver"
	"github.com/arena/arena/internal/testkit/lossy"
)

const (
	ms               = time.Millisecond
	handshakeTimeout = 5 * time.Second
)

var cookie = [4]byte{1, 2, 3, 4}

// recorder keeps a client's output.
type recorder struct {
	transmit  func([]byte)
	connected bool
	messages  [][]byte
	arrivals  []time.Duration
}

func (r *recorder) Connected() { r.connected = true }

func (r *recorder) Transmit(datagram []byte) {
	if r.transmit != nil {
		r.transmit(datagram)
	}
}

func (r *recorder) Deliver(message []byte, _ bool, at time.Duration) {
	r.messages = append(r.messages, bytes.Clone(message))
	r.arrivals = append(r.arrivals, at)
}

// pair is a client and a server that echoes. It needs synctest's clock, which kcp-go reads too.
type pair struct {
	recorder
	client   *Client
	server   *kcp2kserver.Peer
	up, down lossy.Path
	began    time.Time
	updateAt time.Duration
	wakes    int
}

func newPair(path lossy.Path, seed uint64) *pair {
	path.Random = rand.New(rand.NewPCG(seed, 0))
	p := &pair{up: path, down: path, began: time.Now()}
	p.transmit = func(datagram []byte) { p.up.Send(datagram, p.now()) }
	echo := func(message []byte, reliable bool) { p.server.Send(message, reliable) }
	p.server = kcp2kserver.NewPeer(cookie, func(datagram []byte) { p.down.Send(datagram, p.now()) }, echo)
	p.client = NewClient(p)
	p.client.Connect(0, handshakeTimeout)
	return p
}

func (p *pair) now() time.Duration { return time.Since(p.began) }

func (p *pair) run(d time.Duration) error {
	for end := p.now() + d; p.now() < end; {
		time.Sleep(min(end, p.up.Next(), p.down.Next(), p.client.Deadline(), p.updateAt) - p.now())
		now := p.now()
		var err error
		switch {
		case p.up.Next() <= now:
			p.server.Receive(p.up.Receive())
		case p.down.Next() <= now:
			err = p.client.Receive(p.down.Receive(), now)
		case p.updateAt <= now:
			p.updateAt += 10 * ms
			p.server.Update()
		case p.client.Deadline() <= now:
			p.wakes++
			err = p.client.Wake(now)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestMessagesSurviveABadPath(t *testing.T) {
	for seed := range uint64(10) {
		synctest.Test(t, func(t *testing.T) {
			p := newPair(lossy.Path{Loss: 0.1, Duplication: 0.1, Delay: 40 * ms, Jitter: 30 * ms}, seed)
			must(t, p.run(3*time.Second))
			var want [][]byte
			for n := range 300 {
				message := fmt.Appendf(nil, "reliable %d", n)
				if n == 100 {
					message = bytes.Repeat(message, MaxReliable)[:MaxReliable]
				}
				want = append(want, message)
				must(t, p.client.Send(message, true, p.now()))
				must(t, p.client.Send(make([]byte, MaxUnreliable), false, p.now()))
				must(t, p.run(20*ms))
			}
			must(t, p.run(20*time.Second))
			all := len(p.messages)
			got := slices.DeleteFunc(p.messages, func(message []byte) bool { return message[0] == 0 })
			if !slices.EqualFunc(got, want, bytes.Equal) || all-len(got) < 200 || p.server.Err != nil {
				t.Errorf("seed %d: %d messages, %d of them reliable; the server says %v", seed, all, len(got), p.server.Err)
			}
		})
	}
}

func TestAnIdleClientStaysConnectedAndWakesOnlyToPing(t *testing.T) {
	for _, timedPings := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			p := newPair(lossy.Path{Delay: 2 * ms}, 1)
			p.server.TimedPings = timedPings
			must(t, p.run(time.Minute))
			if !p.server.Connected() || timedPings != (p.server.Pongs >= 59) || !timedPings && p.wakes > 60 {
				t.Errorf("%d pongs and %d wakes; the server says %v", p.server.Pongs, p.wakes, p.server.Err)
			}
		})
	}
}

func TestAReliableMessageWaitsForOneFlushAtMost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(lossy.Path{Delay: 100 * ms}, 1)
		must(t, p.run(500*ms))
		var sent []byte
		p.transmit = func(datagram []byte) { sent = append(sent, datagram...) }
		must(t, p.client.Send([]byte("first"), true, p.now()))
		if !bytes.Contains(sent, []byte("first")) {
			t.Error("the first message waited")
		}
		must(t, p.client.Send([]byte("second"), true, p.now()))
		must(t, p.run(flushInterval+1))
		if !bytes.Contains(sent, []byte("second")) {
			t.Error("the second message still waits")
		}
	})
}

func TestAnAcknowledgementWaitsForANearInputAndNoLonger(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(lossy.Path{Delay: 12 * ms}, 1)
		must(t, p.run(100*ms))
		transmit, datagrams := p.transmit, 0
		p.transmit = func(datagram []byte) {
			datagrams++
			transmit(datagram)
		}
		for range 15 {
			datagrams = 0
			must(t, p.client.Send([]byte("input"), true, p.now()))
			must(t, p.run(50*ms))
		}
		if datagrams != 1 {
			t.Errorf("the last input and its echo took %d datagrams", datagrams)
		}
		must(t, p.run(3*ms))
		if datagrams != 2 {
			t.Errorf("%d datagrams had left when the next input was overdue", datagrams)
		}
	})
}

func TestEndings(t *testing.T) {
	for name, test := range map[string]struct {
		act            func(*pair)
		client, server error
	}{
		"the server kicks":     {func(p *pair) { p.server.Kick() }, ErrDisconnected, nil},
		"the server is silent": {func(p *pair) { p.down.Loss = 1 }, ErrSilent, nil},
		"the client leaves":    {func(p *pair) { p.client.Disconnect() }, nil, kcp2kserver.ErrLeft},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := newPair(lossy.Path{Delay: ms}, 1)
			must(t, p.run(time.Second))
			test.act(p)
			err := p.run(silenceTimeout + ms)
			if !errors.Is(err, test.client) || test.server != nil && !errors.Is(p.server.Err, test.server) {
				t.Errorf("%s: the client says %v, and the server %v", name, err, p.server.Err)
			}
		})
	}
}

func TestHandshakeTimeouts(t *testing.T) {
	for want, answer := range map[error][]byte{ErrNoAnswer: nil, ErrNotKCP2K: []byte("who is there?")} {
		synctest.Test(t, func(t *testing.T) {
			p := newPair(lossy.Path{Loss: 1}, 1)
			if answer != nil {
				must(t, p.client.Receive(answer, 0))
			}
			if err := p.run(time.Minute); !errors.Is(err, want) || p.now() != handshakeTimeout {
				t.Errorf("got %v at %v, want %v", err, p.now(), want)
			}
		})
	}
}

// push is a datagram with one KCP segment that is a whole message.
func push(sequence uint32, message ...byte) []byte {
	const command, window = 81, 128
	b := append(slices.Concat([]byte{channelReliable}, cookie[:]), 0, 0, 0, 0, command, 0, window, 0)
	for _, field := range []uint32{0, sequence, 0, uint32(len(message))} {
		b = binary.LittleEndian.AppendUint32(b, field)
	}
	return append(b, message...)
}

func unreliable(cookie [4]byte, message ...byte) []byte {
	return slices.Concat([]byte{channelUnreliable}, cookie[:], message)
}

func receiveAll(datagrams ...[]byte) (*Client, *recorder, error) {
	r := &recorder{}
	c := NewClient(r)
	c.Connect(0, handshakeTimeout)
	for i, datagram := range datagrams {
		if err := c.Receive(datagram, time.Duration(i)); err != nil {
			return c, r, err
		}
	}
	return c, r, nil
}

func TestAMessageArrivesWithTheDatagramThatFreesIt(t *testing.T) {
	_, r, err := receiveAll(
		unreliable(cookie, unreliableData, 'x'), // before the hello
		push(0, reliableHello), push(2, reliableData, 'b'),
		unreliable([4]byte{9}, unreliableDisconnect), // with another cookie
		push(1, reliableData, 'a'),
	)
	if got := fmt.Sprintf("%s %d %v", r.messages, r.arrivals, err); got != "[a b] [4 4] <nil>" {
		t.Errorf("got %s", got)
	}
}

func TestOtherVersionsAndSettingsAreNamed(t *testing.T) {
	hello := push(0, reliableHello)
	for name, test := range map[string]struct {
		datagrams [][]byte
		want      error
	}{
		"a cookie in the hello":      {[][]byte{push(0, reliableHello, 1, 2, 3, 4)}, ErrVersion},
		"unreliable data of no kind": {[][]byte{hello, unreliable(cookie, 0x77, 1)}, ErrVersion},
		"a reliable disconnect":      {[][]byte{hello, push(1, 4)}, ErrVersion},
		"a large MTU":                {[][]byte{hello, push(1, make([]byte, 2000)...)}, ErrMTU},
	} {
		if _, _, err := receiveAll(test.datagrams...); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheSendQueueIsBounded(t *testing.T) {
	c, _, err := receiveAll(push(0, reliableHello))
	for range maxQueued {
		must(t, err)
		err = c.Send([]byte("a"), true, 0)
	}
	if !errors.Is(err, ErrBacklog) {
		t.Errorf("got %v", err)
	}
}

func FuzzReceive(f *testing.F) {
	separator := []byte("|||")
	f.Add(bytes.Join([][]byte{push(0, reliableHello), push(2, reliableData, 1), push(1, reliablePing, 1, 2, 3, 4)}, separator))
	f.Add(bytes.Join([][]byte{push(0, reliableHello), unreliable(cookie, unreliableData, 1), unreliable(cookie, 5)}, separator))
	f.Fuzz(func(t *testing.T, datagrams []byte) {
		c, r, _ := receiveAll(bytes.Split(datagrams, separator)...)
		c.Disconnect()
		if size := len(bytes.Join(r.messages, nil)); size > len(datagrams) || len(r.messages) > 0 && !r.connected {
			t.Errorf("delivered %d bytes from %d, and connected is %v", size, len(datagrams), r.connected)
		}
	})
}

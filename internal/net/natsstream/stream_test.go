package natsstream

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/internal/testkit/natspipe"
)

var timeouts = Timeouts{Silence: 2 * time.Second, Outage: 5 * time.Second}

func listen(t *testing.T, bus *natspipe.Server) *Stream {
	s, err := Endpoint{bus.Connect(), "test.", timeouts}.newStream()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	synctest.Wait()
	return s
}

func withStream(t *testing.T, test func(t *testing.T, bus *natspipe.Server, a, b *Stream)) {
	synctest.Test(t, func(t *testing.T) {
		bus := natspipe.Start(t)
		a, b := listen(t, bus), listen(t, bus)
		a.connect(b.subscription.Subject)
		b.connect(a.subscription.Subject)
		test(t, bus, a, b)
	})
}

func TestTheHandshake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		endpoint := Endpoint{natspipe.Start(t).Connect(), "test.", timeouts}
		var accepted *Stream
		_, _ = endpoint.Listen("once", func(s *Stream) bool {
			accepted = cmp.Or(accepted, s)
			return accepted == s
		})
		answer, err := endpoint.Conn.Request("once", []byte("v0.0.1 test.X"), time.Second)
		if err != nil || len(answer.Data) > 0 {
			t.Fatalf("another version got %v, %v", answer, err)
		}
		dialled, err := endpoint.Dial(t.Context(), "once")
		if err != nil {
			t.Fatal(err)
		}
		defer dialled.Close()
		if _, err := endpoint.Dial(t.Context(), "once"); !errors.Is(err, ErrRefused) {
			t.Errorf("the second dial gives %v", err)
		}
		defer accepted.Close()
		_, _ = dialled.Write([]byte("hello"))
		wantRead(t, accepted, []byte("hello"))
	})
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func wantRead(t *testing.T, s *Stream, want []byte) {
	t.Helper()
	got := make([]byte, len(want))
	if n, err := io.ReadFull(s, got); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%d of %d bytes came, equal: %v, and then %v", n, len(want), bytes.Equal(got, want), err)
	}
}

func TestDataFarOverThePayloadLimitWaitsForNoHeartbeat(t *testing.T) {
	withStream(t, func(t *testing.T, _ *natspipe.Server, a, b *Stream) {
		data, start := noise(3*window), time.Now()
		_, _ = a.Write(data)
		wantRead(t, b, data)
		if took := time.Since(start); took >= heartbeat {
			t.Errorf("it took %v", took)
		}
	})
}

func TestAShortOutageLosesNothing(t *testing.T) {
	withStream(t, func(t *testing.T, bus *natspipe.Server, a, b *Stream) {
		data := noise(100_000)
		_, _ = a.Write(data[:10])
		bus.SetOut(true)
		_, _ = a.Write(data[10:50_000])
		time.Sleep(timeouts.Outage - time.Second)
		bus.SetOut(false)
		_, _ = a.Write(data[50_000:])
		wantRead(t, b, data)
	})
}

func TestLostAndRepeatedPacketsChangeNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus := natspipe.Start(t)
		a, b, relay, dice := listen(t, bus), listen(t, bus), bus.Connect(), rand.New(rand.NewPCG(1, 2))
		_, _ = relay.Subscribe("relay", func(m *nats.Msg) {
			for range []int{0, 1, 1, 1, 1, 1, 1, 2}[dice.IntN(8)] {
				_ = relay.Publish(b.subscription.Subject, m.Data)
			}
		})
		synctest.Wait()
		a.connect("relay")
		b.connect(a.subscription.Subject)
		data := noise(500_000)
		_, _ = a.Write(data)
		wantRead(t, b, data)
	})
}

func TestAReaderThatFallsBehindHoldsTheWriterBack(t *testing.T) {
	withStream(t, func(t *testing.T, _ *natspipe.Server, a, b *Stream) {
		data := noise(maxUnread + 2*window)
		_, _ = a.Write(data)
		time.Sleep(time.Second)
		b.mu.Lock()
		held := b.unread.Len()
		b.mu.Unlock()
		if held > maxUnread+maxChunk {
			t.Errorf("%d bytes are held for the reader", held)
		}
		wantRead(t, b, data)
	})
}

func TestAStreamEndsWithItsCause(t *testing.T) {
	for _, c := range []struct {
		cause string
		after time.Duration
		end   func(bus *natspipe.Server, peer *Stream)
	}{
		{ErrHungUp.Error(), 0, func(_ *natspipe.Server, peer *Stream) { peer.Close() }},
		{"silent for 2 s", timeouts.Silence, func(_ *natspipe.Server, peer *Stream) { peer.conn.Close() }},
		{"out of reach for 5 s", timeouts.Outage, func(bus *natspipe.Server, _ *Stream) { bus.SetOut(true) }},
	} {
		withStream(t, func(t *testing.T, bus *natspipe.Server, a, b *Stream) {
			time.Sleep(time.Minute + heartbeat/2) // a quiet stream lasts
			start := time.Now()
			c.end(bus, b)
			_, err := a.Read(make([]byte, 1))
			if took := time.Since(start); !strings.Contains(err.Error(), c.cause) || (took-c.after).Abs() > heartbeat {
				t.Errorf("%v after %v; want %q after %v", err, took, c.cause, c.after)
			}
			if _, writeErr := a.Write([]byte{1}); !errors.Is(writeErr, err) {
				t.Errorf("a later Write gives %v", writeErr)
			}
		})
	}
}

func FuzzPackets(f *testing.F) {
	f.Add(append(make([]byte, headerSize), "data"...), []byte("\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x03data"))
	f.Add(bytes.Repeat([]byte{0xff}, headerSize+1), []byte{})
	f.Fuzz(func(t *testing.T, first, second []byte) {
		s := &Stream{wake: make(chan struct{}, 1)}
		written, _ := s.Write([]byte("some data"))
		for _, packet := range [][]byte{first, second} {
			s.receive(&nats.Msg{Data: packet})
			s.packets(4)
		}
		if s.received != uint64(s.unread.Len()) || s.acked+uint64(len(s.unacked)) != uint64(written) {
			t.Errorf("%d bytes counted and %d kept; %d acknowledged and %d not", s.received, s.unread.Len(), s.acked, len(s.unacked))
		}
	})
}

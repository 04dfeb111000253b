package enet

import (
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/enetserver"
	"github.com/arena/arena/internal/testkit/lossy"
)

// libenet's packet flags. The server's echo takes them from a message's first byte.
const (
	echoUnreliable = 0
	echoReliable   = 1
	echoUnordered  = 2
	echoFragmented = 8
)

// live is a client of the real libenet, behind a path that the test can spoil.
type live struct {
	*end
	t        *testing.T
	server   enetserver.Server
	socket   net.Conn
	began    time.Time
	up, down lossy.Path
	buffer   [4096]byte
}

func dialLibenet(t *testing.T, mode string) *live {
	t.Parallel()
	l := &live{t: t, server: enetserver.Start(t, mode), began: time.Now()}
	l.up.Random = rand.New(rand.NewPCG(1, 0))
	l.down.Random = l.up.Random
	socket, err := net.Dial("udp", l.server.Addr)
	must(t, err)
	t.Cleanup(func() { socket.Close() })
	l.socket = socket
	l.end = newEnd(func(datagram []byte) { l.up.Send(datagram, l.now()) })
	l.Connect(0, time.Minute)
	return l
}

func (l *live) now() time.Duration { return time.Since(l.began) }

func (l *live) spoil(loss float64, jitter time.Duration) {
	l.up.Loss, l.up.Duplication, l.up.Jitter = loss, loss, jitter
	l.down.Loss, l.down.Duplication, l.down.Jitter = loss, loss, jitter
}

func (l *live) until(done func() bool) error {
	for !done() {
		if l.now() > 3*time.Minute {
			return errors.New("the test took too long")
		}
		for l.up.Next() <= l.now() {
			_, _ = l.socket.Write(l.up.Receive())
		}
		_ = l.socket.SetReadDeadline(time.Now().Add(ms))
		n, err := l.socket.Read(l.buffer[:])
		if err == nil {
			l.down.Send(l.buffer[:n], l.now())
		} else if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		for l.down.Next() <= l.now() {
			if err := l.Receive(l.down.Receive(), l.now()); err != nil {
				return err
			}
		}
		if err := l.Wake(l.now()); err != nil {
			return err
		}
	}
	return nil
}

func (l *live) awaitLine(want string) {
	l.t.Helper()
	must(l.t, l.until(func() bool { return len(l.server.Lines) > 0 }))
	if got := <-l.server.Lines; got != want {
		l.t.Fatalf("the server printed %q, want %q", got, want)
	}
}

func (l *live) awaitConnect() { l.awaitLine("connect data=7 channels=3") }

func forever() bool { return false }

func TestLibenetEchoesReliableMessagesPastTheWrap(t *testing.T) {
	const count, ahead = 68_000, 200
	l := dialLibenet(t, "echo")
	l.spoil(0.05, 2*ms)
	l.awaitConnect()
	got := 0
	l.onMessage = func(message []byte) {
		if n := numberOf(t, message); n != got {
			t.Fatalf("got message %d, want %d", n, got)
		}
		got++
	}
	for n := range count {
		// Each loss costs real time, so most of them go where the numbers begin and where they wrap.
		switch n {
		case 1500, 66_000:
			l.spoil(0.0002, 0)
		case 64_000:
			l.spoil(0.05, 2*ms)
		}
		size := n % 20
		if n%500 == 0 {
			size = 5000
		}
		must(t, l.Send(numberedMessage(echoReliable, 0, n, size), 2, true, l.now()))
		// Echoes go on while an acknowledgement is lost, so they alone would let the sender's queue fill up.
		must(t, l.until(func() bool { return n-got < ahead && (n%2000 > 0 || !l.Unacknowledged()) }))
	}
	must(t, l.until(func() bool { return got == count && !l.Unacknowledged() }))
	l.spoil(0, 0)
	l.Disconnect(l.now())
	l.awaitLine("disconnect")
}

func TestLibenetEchoesUnreliableMessagesPastTheWrap(t *testing.T) {
	for name, flags := range map[string]byte{"sequenced": echoUnreliable, "unsequenced": echoUnordered} {
		t.Run(name, func(t *testing.T) {
			const count, ahead = 68_000, 100
			l := dialLibenet(t, "echo")
			l.awaitConnect()
			seen, newest := map[int]bool{}, -1
			l.onMessage = func(message []byte) {
				n := numberOf(t, message)
				if seen[n] || flags == echoUnreliable && n < newest {
					t.Fatalf("message %d came twice, or after %d", n, newest)
				}
				seen[n], newest = true, max(n, newest)
			}
			l.spoil(0.01, 0)
			for n := 0; len(seen) < count; n++ {
				if n > 2*count {
					t.Fatalf("only %d of %d messages came back", len(seen), n)
				}
				must(t, l.Send(numberedMessage(flags, 0, n, 0), 1, false, l.now()))
				giveUp := l.now() + 20*ms
				must(t, l.until(func() bool { return n-newest < ahead || l.now() > giveUp }))
			}
		})
	}
}

func TestLibenetJoinsAndSplitsUnreliableFragments(t *testing.T) {
	l := dialLibenet(t, "echo")
	l.awaitConnect()
	l.spoil(0.03, 2*ms)
	for n := 0; len(l.messages) < 20; n++ {
		must(t, l.Send(numberedMessage(echoFragmented, 0, n, 6000), 0, false, l.now()))
		next := l.now() + 10*ms
		must(t, l.until(func() bool { return l.now() > next }))
	}
	for _, message := range l.messages {
		if n := numberOf(t, message); len(message) != 6006 {
			t.Errorf("message %d has %d bytes", n, len(message))
		}
	}
	if l.in.channels[0].delivered.reliable != 0 {
		t.Error("the server sent them reliably")
	}
}

func TestLibenetDisconnects(t *testing.T) {
	l := dialLibenet(t, "echo")
	l.awaitConnect()
	must(t, l.Send([]byte("kick"), 0, true, l.now()))
	if err := l.until(forever); !errors.Is(err, Disconnect{Data: 42}) {
		t.Fatalf("got %v", err)
	}
	l.awaitLine("disconnect") // which it prints once the client has acknowledged
}

func TestLibenetWithCompressionOrChecksumsIsNamed(t *testing.T) {
	for mode, want := range map[string]error{"compress": ErrCompressed, "checksum": ErrChecksum} {
		t.Run(mode, func(t *testing.T) {
			l := dialLibenet(t, mode)
			err := l.until(func() bool { return l.connected > 0 })
			if err == nil { // a datagram is compressed only if that makes it shorter
				must(t, l.Send(append([]byte{echoReliable}, make([]byte, 500)...), 0, true, l.now()))
				err = l.until(forever)
			}
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		})
	}
}

func TestLibenetWithoutChecksumsIgnoresTheProbe(t *testing.T) {
	l := dialLibenet(t, "echo")
	l.up.Receive() // the plain connect is lost
	for id := range uint32(100) {
		l.config.ID = id
		l.probeChecksum(0)
	}
	l.config.ID = testConfig.ID
	l.awaitConnect() // there is room for 8 peers, so the probes took none
}

package poll

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const timeout = 20 * time.Second

// A wrapper hides a socket's type, which makes the poller serve it the portable way.
type (
	portableTCP struct{ *net.TCPConn }
	portableUDP struct{ *net.UDPConn }
)

type connect func(*testing.T) (ours, peer net.Conn)

var streams = map[string]connect{
	"native": tcpPair,
	"portable": func(t *testing.T) (net.Conn, net.Conn) {
		ours, peer := tcpPair(t)
		return portableTCP{ours.(*net.TCPConn)}, peer
	},
	"tls": func(t *testing.T) (net.Conn, net.Conn) {
		issuer := httptest.NewTLSServer(nil) // only for its certificate
		issuer.Close()
		a, b := tcpPair(t)
		ours, peer := tls.Server(a, issuer.TLS), tls.Client(b, &tls.Config{InsecureSkipVerify: true})
		go func() { _ = ours.Handshake() }()
		check(t, peer.Handshake())
		return ours, peer
	},
}

var datagrams = map[string]connect{
	"native": udpPair,
	"portable": func(t *testing.T) (net.Conn, net.Conn) {
		ours, peer := udpPair(t)
		return portableUDP{ours.(*net.UDPConn)}, peer
	},
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tcpPair(t *testing.T) (ours, peer net.Conn) { return streamPair(t, "tcp", "127.0.0.1:0") }

func streamPair(t *testing.T, network, address string) (ours, peer net.Conn) {
	listener, err := net.Listen(network, address)
	check(t, err)
	defer listener.Close()
	peer, err = net.Dial(network, listener.Addr().String())
	check(t, err)
	ours, err = listener.Accept()
	check(t, err)
	return ours, peer
}

// udpPeer is an unconnected socket that writes to one address.
type udpPeer struct {
	*net.UDPConn
	to net.Addr
}

func (p udpPeer) Write(data []byte) (int, error) { return p.WriteTo(data, p.to) }

func udpPair(t *testing.T) (ours, peer net.Conn) {
	listener, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	ours, err = net.Dial("udp", listener.LocalAddr().String())
	check(t, err)
	return ours, udpPeer{listener, ours.LocalAddr()}
}

// rig is a poller with one socket, that socket's handler, and its peer.
type rig struct {
	*testing.T
	poller *Poller
	socket *Socket
	peer   net.Conn
	frozen time.Time // if set, what the poller is told the time is

	reads []string
	at    time.Time
	times []time.Time
	ends  []error
}

func (r *rig) Received(data []byte, at time.Time) {
	r.reads, r.at = append(r.reads, string(data)), at
	r.times = append(r.times, at)
}

func (r *rig) Closed(err error) { r.ends = append(r.ends, err) }

func newRig(t *testing.T, connect connect, timestamps bool) *rig {
	ours, peer := connect(t)
	r := &rig{T: t, poller: New(Options{Timestamps: timestamps, MaxBacklog: 1 << 20}), peer: peer}
	t.Cleanup(func() { r.poller.Close(); peer.Close() })
	check(t, peer.SetDeadline(time.Now().Add(timeout)))
	var err error
	r.socket, err = r.poller.Add(ours, r)
	check(t, err)
	return r
}

// each runs test over each kind of socket, and over both ways that the kernel is read.
func each(t *testing.T, kinds map[string]connect, test func(*rig)) {
	for name, connect := range kinds {
		t.Run(name, func(t *testing.T) { test(newRig(t, connect, false)) })
	}
	t.Run("stamped", func(t *testing.T) { test(newRig(t, kinds["native"], true)) })
}

func (r *rig) pollUntil(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(timeout); !done(); time.Sleep(time.Millisecond) {
		now := time.Now()
		if now.After(deadline) {
			r.Fatalf("gave up waiting for %s", what)
		}
		if !r.frozen.IsZero() {
			now = r.frozen
		}
		r.poller.Poll(now)
	}
}

func (r *rig) peerSends(text string) {
	_, err := io.WriteString(r.peer, text)
	check(r.T, err)
}

// peerExpects polls while the peer reads want and then a clean end of the stream.
func (r *rig) peerExpects(want []byte) {
	r.Helper()
	var got []byte
	done := make(chan error, 1)
	go func() {
		var err error
		got, err = io.ReadAll(r.peer)
		done <- err
	}()
	r.pollUntil("the end of the stream", func() bool { return len(done) > 0 })
	if err := <-done; err != nil || !bytes.Equal(got, want) {
		r.Fatalf("the peer read %d bytes and then %v; want the %d that were written", len(got), err, len(want))
	}
}

func TestDataAndThenTheEndReachTheHandler(t *testing.T) {
	each(t, streams, func(r *rig) {
		r.peerSends("hello")
		r.peer.Close()
		r.pollUntil("the end", func() bool { return len(r.ends) > 0 })
		check(r.T, r.socket.Write([]byte("discarded")))
		r.poller.Poll(time.Now())
		if !slices.Equal(r.reads, []string{"hello"}) || !slices.Equal(r.ends, []error{io.EOF}) || r.poller.Len() != 0 {
			r.Errorf("read %q, ended with %v, and %d sockets remain", r.reads, r.ends, r.poller.Len())
		}
	})
}

func TestTheOwnersCloseIsNotReportedBack(t *testing.T) {
	each(t, streams, func(r *rig) {
		r.socket.Close()
		_, err := r.peer.Read(make([]byte, 1))
		r.poller.Poll(time.Now())
		if err == nil || errors.Is(err, os.ErrDeadlineExceeded) || len(r.ends) > 0 || r.poller.Len() != 0 {
			r.Errorf("the peer read %v, the handler heard %v, and %d sockets remain", err, r.ends, r.poller.Len())
		}
	})
}

func TestABacklogIsBoundedAndKeepsItsOrder(t *testing.T) {
	each(t, streams, func(r *rig) {
		var taken []byte
		chunk, random := make([]byte, 50_000), rand.NewChaCha8([32]byte{})
		for {
			_, _ = random.Read(chunk)
			if err := r.socket.Write(chunk); errors.Is(err, ErrBacklog) {
				break
			}
			if taken = append(taken, chunk...); len(taken) > 64<<20 {
				r.Fatal("the backlog has no bound")
			}
		}
		r.frozen = time.Now() // so that Linger cannot cut the flush short
		r.socket.Shutdown([]byte("bye"))
		r.peerExpects(append(taken, "bye"...))
	})
}

func TestAFinalMessageSurvivesUnreadInput(t *testing.T) {
	each(t, streams, func(r *rig) {
		r.peerSends("never read")
		r.frozen = time.Now()
		r.socket.Shutdown([]byte("bye"))
		r.peerSends("nor this")
		r.peerExpects([]byte("bye"))
		r.peer.Close()
		r.pollUntil("the release", func() bool { return r.poller.Len() == 0 })
		if len(r.reads)+len(r.ends) > 0 {
			r.Errorf("after Shutdown the handler heard %q and %v", r.reads, r.ends)
		}
	})
}

func TestShutdownWaitsForLingerAndNoLonger(t *testing.T) {
	each(t, streams, func(r *rig) {
		start := time.Now()
		r.socket.Shutdown(nil)
		r.poller.Poll(start.Add(Linger - time.Millisecond))
		before := r.poller.Len()
		if r.poller.Poll(time.Now().Add(Linger)); before != 1 || r.poller.Len() != 0 {
			r.Errorf("%d sockets before Linger and %d after; want 1 and 0", before, r.poller.Len())
		}
	})
}

func TestDatagramsKeepTheirBounds(t *testing.T) {
	each(t, datagrams, func(r *rig) {
		large := string(make([]byte, 8000))
		for _, text := range []string{"one", "", large} {
			r.peerSends(text)
		}
		r.pollUntil("three datagrams", func() bool { return len(r.reads) == 3 })
		check(r.T, r.socket.Write([]byte("back")))
		buf := make([]byte, 16)
		n, err := r.peer.Read(buf)
		if !slices.Equal(r.reads, []string{"one", "", large}) || len(r.ends) > 0 || string(buf[:n]) != "back" {
			r.Errorf("read %.9q and ended with %v; the peer read %q, %v", r.reads, r.ends, buf[:n], err)
		}
	})
}

func TestALateReadKeepsTheArrivalTime(t *testing.T) {
	for name, connect := range streams {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, connect, true)
			// The kernel may leave its first packets unstamped, and a busy machine may hold a reader up.
			r.pollUntil("a time from before the read", func() bool {
				r.reads = nil
				sent := time.Now()
				r.peerSends("x")
				time.Sleep(50 * time.Millisecond)
				late := time.Now()
				r.pollUntil("the byte", func() bool { return len(r.reads) > 0 })
				return r.at.After(sent.Add(-time.Millisecond)) && r.at.Before(late)
			})
		})
	}
}

func TestAFinalMessageReachesAPeerThatHasHalfClosed(t *testing.T) {
	each(t, streams, func(r *rig) {
		check(r.T, r.peer.(interface{ CloseWrite() error }).CloseWrite())
		for _, waits := r.socket.io.(*portable); waits && len(r.poller.arrivals) == 0; {
			time.Sleep(time.Millisecond)
		}
		r.socket.Shutdown([]byte("bye"))
		r.poller.Poll(time.Now())
		r.peerExpects([]byte("bye"))
	})
}

func TestAClosedPortIsReportedWhenASendMeetsIt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Go turns these errors off on Windows")
	}
	each(t, datagrams, func(r *rig) {
		r.peer.Close()
		check(r.T, r.socket.Write([]byte("is refused")))
		time.Sleep(10 * time.Millisecond)
		check(r.T, r.socket.Write([]byte("takes the error")))
		r.pollUntil("the refusal", func() bool { return len(r.ends) > 0 })
		if len(r.ends) != 1 || !errors.Is(r.ends[0], syscall.ECONNREFUSED) || r.poller.Len() != 0 {
			r.Errorf("ended with %v, and %d sockets remain", r.ends, r.poller.Len())
		}
	})
}

func TestAUnixSocketIsAStream(t *testing.T) {
	r := newRig(t, func(t *testing.T) (net.Conn, net.Conn) {
		return streamPair(t, "unix", filepath.Join(t.TempDir(), "s"))
	}, false)
	r.frozen = time.Now()
	r.socket.Shutdown([]byte("bye"))
	r.peerExpects([]byte("bye"))
}

func TestAPausedSocketIsNotReadUntilItResumes(t *testing.T) {
	each(t, streams, func(r *rig) {
		const size = 4 * streamReadSize
		r.socket.SetPaused(true)
		r.peerSends(string(make([]byte, size)))
		r.peer.Close()
		for range 10 {
			time.Sleep(Interval)
			r.poller.Poll(time.Now())
		}
		// A portable socket may have been inside one read already.
		if got := len(strings.Join(r.reads, "")); got > streamReadSize || len(r.ends) > 0 || r.poller.Behind() {
			r.Fatalf("while paused, it read %d bytes and ended with %v", got, r.ends)
		}
		r.socket.SetPaused(false)
		r.pollUntil("the end", func() bool { return len(r.ends) > 0 })
		if got := len(strings.Join(r.reads, "")); got != size {
			r.Errorf("read %d of %d bytes", got, size)
		}
	})
}

func TestShutdownResumesAPausedSocket(t *testing.T) {
	each(t, streams, func(r *rig) {
		r.socket.SetPaused(true)
		r.peerSends("never read")
		r.frozen = time.Now()
		r.socket.Shutdown(nil)
		r.peer.Close()
		r.pollUntil("the release", func() bool { return r.poller.Len() == 0 })
	})
}

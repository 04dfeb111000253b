package poll

import (
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/internal/net/errno"
)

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
		if len(r.ends) != 1 || !errors.Is(r.ends[0], errno.ConnRefused) || r.poller.Len() != 0 {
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

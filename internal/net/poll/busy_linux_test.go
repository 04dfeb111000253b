package poll

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// makeBusy has data waiting at each Poll until the socket leaves the epoll set.
func (r *rig) makeBusy() {
	r.Helper()
	for range busyAfter + 1 {
		r.peerSends("x")
		for ready := 0; ready <= 0; {
			ready, _ = unix.Poll([]unix.PollFd{{Fd: int32(r.socket.descriptor.fd), Events: unix.POLLIN}}, -1)
		}
		r.poller.Poll(time.Now())
	}
	if len(r.poller.kernel.busy) != 1 || len(r.reads) != busyAfter+1 {
		r.Fatalf("%d sockets are busy after %d reads", len(r.poller.kernel.busy), len(r.reads))
	}
	r.reads = nil
}

func TestABusySocketIsStillHeardAfterItFallsIdle(t *testing.T) {
	for _, connect := range []connect{tcpPair, udpPair} {
		r := newRig(t, connect, true)
		r.makeBusy()
		for range idleAfter + 1 {
			r.poller.Poll(time.Now())
		}
		if len(r.poller.kernel.busy) > 0 {
			t.Error("an idle socket is still read at each Poll")
		}
		r.peerSends("again")
		r.pollUntil("the message", func() bool { return strings.Join(r.reads, "") == "again" })
	}
}

func TestABusySocketCanPauseAndEnd(t *testing.T) {
	r := newRig(t, tcpPair, false)
	r.makeBusy()
	r.socket.SetPaused(true)
	r.peerSends("held")
	r.poller.Poll(time.Now())
	if len(r.reads) > 0 {
		t.Errorf("while paused, it read %q", r.reads)
	}
	r.socket.SetPaused(false)
	r.pollUntil("the held message", func() bool { return len(r.reads) > 0 })
	r.reads = nil
	r.poller.Poll(time.Now())

	r.makeBusy()
	r.peerSends("last")
	r.peer.Close()
	r.pollUntil("the end", func() bool { return len(r.ends) > 0 })
	if strings.Join(r.reads, "") != "last" || !errors.Is(r.ends[0], io.EOF) || len(r.poller.kernel.busy) > 0 {
		t.Errorf("read %q and ended with %v; %d sockets are busy", r.reads, r.ends, len(r.poller.kernel.busy))
	}
}

func TestPollQuietLeavesABusySocketToPoll(t *testing.T) {
	r := newRig(t, tcpPair, false)
	r.makeBusy()
	r.peerSends("x")
	for range 2 * idleAfter {
		r.poller.PollQuiet()
	}
	if len(r.reads) > 0 || len(r.poller.kernel.busy) != 1 {
		t.Errorf("it read %q, and %d sockets are busy", r.reads, len(r.poller.kernel.busy))
	}
	r.pollUntil("the message", func() bool { return len(r.reads) > 0 })
}

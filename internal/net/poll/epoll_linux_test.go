package poll

import (
	"errors"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAStepOfTheWallClockIsNoGap(t *testing.T) {
	now := time.Now()
	previous := now.Add(-Interval)
	for stampAge, want := range map[time.Duration]time.Duration{
		Interval / 2: Interval / 2,
		time.Hour:    Interval, // stepped forward since the stamp
		-time.Hour:   0,        // stepped back
	} {
		if got := now.Sub(arrivalTime(now.Add(-stampAge).UnixNano(), previous, now)); got != want {
			t.Errorf("a stamp that looks %v old gives an arrival %v ago, want %v", stampAge, got, want)
		}
	}
}

func TestPlainSocketsAreReadFromEpoll(t *testing.T) {
	for _, connect := range []connect{tcpPair, udpPair} {
		if _, ok := newRig(t, connect, false).socket.io.(*descriptor); !ok {
			t.Error("a plain socket got goroutines of its own")
		}
	}
}

// awaitStamps returns once the kernel stamps packets, which it starts to do a moment after it is first asked.
func (r *rig) awaitStamps() {
	r.pollUntil("a stamp", func() bool {
		r.reads = nil
		r.peerSends("x")
		time.Sleep(5 * time.Millisecond)
		late := time.Now()
		r.pollUntil("the byte", func() bool { return len(r.reads) > 0 })
		return r.at.Before(late)
	})
	r.reads, r.times = nil, nil
}

func TestQueuedDatagramsKeepTheirOwnTimesPastTheBound(t *testing.T) {
	r := newRig(t, udpPair, true)
	r.awaitStamps()
	var sent []time.Time
	for range maxReadsPerSocket + 10 {
		sent = append(sent, time.Now())
		r.peerSends("x")
		time.Sleep(time.Millisecond)
	}
	sent = append(sent, time.Now())
	r.poller.Poll(time.Now())
	if len(r.reads) != maxReadsPerSocket || !r.poller.Behind() {
		t.Fatalf("the first Poll read %d datagrams, and Behind is %v", len(r.reads), r.poller.Behind())
	}
	r.poller.Poll(time.Now())
	if len(r.reads) != len(sent)-1 || r.poller.Behind() {
		t.Fatalf("two Polls read %d datagrams, and Behind is %v", len(r.reads), r.poller.Behind())
	}
	for i, at := range r.times {
		if at.Before(sent[i].Add(-time.Millisecond)) || at.After(sent[i+1].Add(time.Millisecond)) {
			t.Errorf("datagram %d seems to have come %v after it was sent", i, at.Sub(sent[i]))
		}
	}
}

func TestOnePollDrainsAStream(t *testing.T) {
	r := newRig(t, tcpPair, true)
	check(t, syscall.SetsockoptInt(r.socket.descriptor.fd, syscall.SOL_SOCKET, syscall.SO_RCVBUF, 1<<20))
	const size = maxReadSize + 1000
	r.peerSends(string(make([]byte, size)))
	for queued, deadline := 0, time.Now().Add(timeout); queued < size && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		queued, _, _ = syscall.Recvfrom(r.socket.descriptor.fd, make([]byte, size), syscall.MSG_PEEK)
	}
	r.poller.Poll(time.Now())
	if got := len(strings.Join(r.reads, "")); got != size || r.poller.Behind() {
		t.Errorf("one Poll read %d of %d bytes, and Behind is %v", got, size, r.poller.Behind())
	}
}

func TestDatagramsComeBeforeTheErrorThatFollowedThem(t *testing.T) {
	r := newRig(t, udpPair, true)
	r.peerSends("goodbye")
	r.peer.Close()
	check(t, r.socket.Write([]byte("is refused")))
	r.pollUntil("the refusal", func() bool { return len(r.ends) > 0 })
	if !slices.Equal(r.reads, []string{"goodbye"}) || !errors.Is(r.ends[0], syscall.ECONNREFUSED) {
		t.Errorf("read %q and ended with %v", r.reads, r.ends)
	}
}

func TestAnOverflowIsReportedAndABurstIsNot(t *testing.T) {
	each(t, datagrams, func(r *rig) {
		overflows := 0
		r.socket.OnOverflow(func() { overflows++ })
		for range 50 {
			r.peerSends("x")
		}
		r.pollUntil("the burst", func() bool { return len(r.reads) == 50 })
		if overflows > 0 {
			r.Fatal("a burst that fitted was called an overflow")
		}
		for range maxArrivals + 5000 {
			r.peerSends("x")
		}
		r.pollUntil("the overflow", func() bool { return overflows > 0 })
	})
}

func TestBytesBehindUrgentDataAreRead(t *testing.T) {
	r := newRig(t, tcpPair, false)
	raw, err := r.peer.(syscall.Conn).SyscallConn()
	check(t, err)
	r.peerSends("before")
	check(t, raw.Control(func(fd uintptr) { check(t, syscall.Sendto(int(fd), []byte("!"), syscall.MSG_OOB, nil)) }))
	r.peerSends("after")
	r.pollUntil("both parts", func() bool { return strings.Join(r.reads, "") == "beforeafter" })
}

func TestAFloodDoesNotStarveAnotherSocket(t *testing.T) {
	flooded := newRig(t, udpPair, true)
	ours, peer := udpPair(t)
	defer peer.Close()
	quiet := &rig{T: t, poller: flooded.poller, peer: peer}
	_, err := flooded.poller.Add(ours, quiet)
	check(t, err)
	for range 3 * maxReadsPerSocket {
		flooded.peerSends("x")
	}
	quiet.peerSends("heard")
	quiet.pollUntil("the quiet socket", func() bool { return len(quiet.reads) > 0 })
	if len(flooded.reads) == 3*maxReadsPerSocket {
		t.Error("the quiet socket had to wait for the whole flood")
	}
	flooded.pollUntil("the rest of the flood", func() bool { return len(flooded.reads) == 3*maxReadsPerSocket })
}

package poll

import (
	"io"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/arena/arena/internal/net/prefetch"
)

const (
	// maxReadsPerSocket bounds one Poll. It lets a socket take 32,000 datagrams a second.
	maxReadsPerSocket = 64
	// maxBatch reads are made in a row before any is delivered. Each system call pushes
	// the handlers' code out of the processor's caches, so they are cheaper in a row too.
	maxBatch = 64
	// readToEnd are the events after which a short read does not prove that a stream is
	// empty: its end, an error or urgent data may stand behind the bytes.
	readToEnd = unix.EPOLLRDHUP | unix.EPOLLHUP | unix.EPOLLERR | unix.EPOLLPRI
)

// readBuffers are what the pollers of one goroutine can share.
type readBuffers struct {
	watched []watched // by descriptor
	batch   []read
	data    []byte
	control struct {
		header unix.Cmsghdr
		stamp  unix.Timespec
	}
	vector  unix.Iovec
	message unix.Msghdr
}

// watched holds all that a read needs, so that it does not wait for the Socket to come from memory.
type watched struct {
	socket *Socket
	needs  *prefetch.List
	activity
}

// read is the result of one read, before it is delivered.
type read struct {
	socket *Socket
	event  unix.EpollEvent
	data   []byte
	stamp  int64 // 0 if there is none
	errno  unix.Errno
}

func (b *readBuffers) allocate() {
	if b.data == nil {
		b.data = make([]byte, 2*maxReadSize)
		b.batch = make([]read, 0, maxBatch)
		b.vector.SetLen(maxReadSize)
		b.message = unix.Msghdr{Iov: &b.vector, Iovlen: 1, Control: (*byte)(unsafe.Pointer(&b.control))}
	}
}

// drain reads the ready sockets until they are empty, and returns those that met the
// bound first. Each pass reads each of them once, so that a flood cannot starve the others.
func (k *kernel) drain(ready []unix.EpollEvent, drained time.Time, stamps bool) (unread []unix.EpollEvent) {
	for pass := 0; pass < maxReadsPerSocket && len(ready) > 0; pass++ {
		again := ready[:0]
		for len(ready) > 0 {
			ready = k.readBatch(ready, stamps)
			now := time.Now()
			for i := range k.batch {
				r := &k.batch[i]
				r.deliver(drained, now)
				if r.mayLeaveMore() {
					again = append(again, r.event)
				}
			}
			clear(k.batch)
			k.batch = k.batch[:0]
		}
		ready = again
	}
	return ready
}

// readBatch fills k.batch, and returns the events that are left.
func (k *kernel) readBatch(events []unix.EpollEvent, stamps bool) []unix.EpollEvent {
	for free := k.data; len(events) > 0 && len(k.batch) < maxBatch && len(free) >= maxReadSize; events = events[1:] {
		next := &k.watched[events[0].Fd]
		if next.socket == nil {
			continue // a handler has closed it since
		}
		var afterNext *prefetch.List
		if len(events) > 1 {
			afterNext = k.watched[events[1].Fd].needs
		}
		prefetch.Ahead(next.needs, afterNext)
		r := read{socket: next.socket, event: events[0]}
		k.read(&r, free, stamps)
		if r.errno == 0 {
			next.noteRead(k.polls)
		}
		free = free[len(r.data):]
		k.batch = append(k.batch, r)
	}
	return events
}

func (b *readBuffers) read(r *read, into []byte, stamps bool) {
	var n uintptr
	fd := uintptr(r.event.Fd)
	if stamps {
		b.vector.Base = &into[0]
		b.message.SetControllen(int(unsafe.Sizeof(b.control)))
		n, _, r.errno = unix.RawSyscall(unix.SYS_RECVMSG, fd, uintptr(unsafe.Pointer(&b.message)), 0)
	} else {
		n, _, r.errno = unix.RawSyscall6(unix.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(&into[0])), maxReadSize, 0, 0, 0)
	}
	if r.errno != 0 {
		return
	}
	r.data = into[:n:n]
	if b.message.Controllen > 0 && b.control.header.Type == unix.SCM_TIMESTAMPNS {
		r.stamp = b.control.stamp.Nano()
	}
}

// mayLeaveMore tells whether the socket must be read again, since epoll names it only once for what it holds now.
func (r *read) mayLeaveMore() bool {
	s := r.socket
	if r.errno == unix.EAGAIN || s.phase == closed || s.paused {
		return false
	}
	return s.datagrams || len(r.data) == maxReadSize || r.errno == unix.EINTR || r.event.Events&readToEnd != 0
}

func (r *read) deliver(drained, now time.Time) {
	switch {
	case r.errno == unix.EAGAIN || r.errno == unix.EINTR:
	case r.errno != 0 && r.socket.datagrams:
		r.socket.fail(r.errno) // the kernel gives the error ahead of the datagrams that came before it
	case r.errno != 0:
		r.socket.deliver(nil, now, r.errno)
	case len(r.data) == 0 && !r.socket.datagrams:
		r.socket.deliver(nil, now, io.EOF)
	case r.stamp != 0:
		r.socket.deliver(r.data, arrivalTime(r.stamp, drained, now), nil)
	default:
		r.socket.deliver(r.data, now, nil)
	}
}

// arrivalTime moves a kernel stamp, which is wall-clock time, onto the
// monotonic clock by its age. The packet came after the sockets were last
// drained, so a step of the wall clock can move it no further back than that.
func arrivalTime(stamp int64, drained, now time.Time) time.Time {
	age := time.Duration(now.UnixNano() - stamp)
	return now.Add(-max(0, min(age, now.Sub(drained))))
}

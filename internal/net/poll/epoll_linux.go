package poll

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/arena/arena/internal/prefetch"
)

// kernel reads sockets straight from a level-triggered epoll. None of its
// system calls can block, so the frequent ones are raw: telling Go's scheduler
// about a call wakes its monitor thread, which costs more than the call.
type kernel struct {
	epoll  int // open while there are sockets
	count  int
	events []unix.EpollEvent // one for each socket, so that one call takes all
	*readBuffers
}

// readBuffers are what the pollers of one goroutine can share.
type readBuffers struct {
	watched []watched // by descriptor
	reads   []read
	buf     []byte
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
}

// read is the result of one read, before it is delivered.
type read struct {
	socket *Socket
	data   []byte
	stamp  int64 // 0 if there is none
	errno  unix.Errno
}

// maxReadsPerSocket bounds one Poll. It lets a socket take 32,000 datagrams a second.
const maxReadsPerSocket = 64

// maxReads are made in a row before any is delivered. Each system call pushes
// the handlers' code out of the processor's caches, so they are cheaper in a row too.
const maxReads = 64

// adopt moves a plain socket from Go's poller to this one. It returns nil for any other conn.
func (k *kernel) adopt(conn net.Conn, s *Socket) (socketIO, error) {
	switch conn.(type) {
	case *net.TCPConn, *net.UDPConn:
	default:
		return nil, nil
	}
	defer conn.Close()
	if err := k.open(); err != nil {
		return nil, err
	}
	defer k.closeIfEmpty()
	fd, err := duplicate(conn.(syscall.Conn))
	if err != nil {
		return nil, err
	}
	if s.poller.options.Timestamps {
		// Where the kernel gives no stamps, the time of the read stands in.
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1)
	}
	if err := k.change(unix.EPOLL_CTL_ADD, fd); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	k.watched = append(k.watched, make([]watched, max(0, fd+1-len(k.watched)))...)
	k.watched[fd] = watched{socket: s}
	if k.count++; len(k.events) < k.count {
		k.events = append(k.events, unix.EpollEvent{})
	}
	s.descriptor = descriptor{kernel: k, fd: fd}
	return &s.descriptor, nil
}

func (k *kernel) open() (err error) {
	if k.count > 0 {
		return nil
	}
	if k.epoll, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err != nil {
		return os.NewSyscallError("epoll_create1", err)
	}
	if k.buf == nil {
		k.buf = make([]byte, 2*maxReadSize)
		k.vector.SetLen(maxReadSize)
		k.message = unix.Msghdr{Iov: &k.vector, Iovlen: 1, Control: (*byte)(unsafe.Pointer(&k.control))}
	}
	return nil
}

// change adds fd to the epoll set, or takes it out.
func (k *kernel) change(op, fd int) error {
	return os.NewSyscallError("epoll_ctl", unix.EpollCtl(k.epoll, op, fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(fd)}))
}

func duplicate(conn syscall.Conn) (fd int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	controlErr := raw.Control(func(original uintptr) { fd, err = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0) })
	return fd, errors.Join(controlErr, os.NewSyscallError("fcntl", err))
}

// poll reads until the sockets hold nothing from before it began, and reports
// whether it had to stop short of that. Each pass reads each ready socket once,
// so that a flood cannot starve the others.
func (k *kernel) poll(drained time.Time, stamps bool) (behind bool) {
	began := time.Now().UnixNano()
	for range maxReadsPerSocket {
		if !k.readReady(drained, began, stamps) {
			return false
		}
	}
	return true
}

// readReady makes one pass, and reports whether a socket may hold more from before began.
func (k *kernel) readReady(drained time.Time, began int64, stamps bool) (more bool) {
	if k.count == 0 {
		return false
	}
	ready, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(k.epoll),
		uintptr(unsafe.Pointer(&k.events[0])), uintptr(len(k.events)), 0, 0, 0)
	if errno != 0 {
		return true // interrupted; the sockets stay ready for the next pass
	}
	for events := k.events[:ready]; len(events) > 0; {
		events = k.readSome(events, stamps)
		now := time.Now()
		for _, r := range k.reads {
			more = more || (r.mayLeaveMore() && r.stamp < began)
			r.deliver(drained, now)
		}
		clear(k.reads)
		k.reads = k.reads[:0]
	}
	return more
}

// readSome fills k.reads, and returns the events that are left.
func (k *kernel) readSome(events []unix.EpollEvent, stamps bool) []unix.EpollEvent {
	for free := k.buf; len(events) > 0 && len(k.reads) < maxReads && len(free) >= maxReadSize; events = events[1:] {
		next := k.watched[events[0].Fd]
		if next.socket == nil {
			continue // a handler has closed it since
		}
		var afterNext *prefetch.List
		if len(events) > 1 {
			afterNext = k.watched[events[1].Fd].needs
		}
		prefetch.Ahead(next.needs, afterNext)
		r := k.read(uintptr(events[0].Fd), free, stamps)
		r.socket, free = next.socket, free[len(r.data):]
		k.reads = append(k.reads, r)
	}
	return events
}

func (k *kernel) read(fd uintptr, into []byte, stamps bool) (r read) {
	var n uintptr
	if stamps {
		k.vector.Base = &into[0]
		k.message.SetControllen(int(unsafe.Sizeof(k.control)))
		n, _, r.errno = unix.RawSyscall(unix.SYS_RECVMSG, fd, uintptr(unsafe.Pointer(&k.message)), 0)
	} else {
		n, _, r.errno = unix.RawSyscall6(unix.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(&into[0])), maxReadSize, 0, 0, 0)
	}
	if r.errno != 0 {
		return r
	}
	r.data = into[:n:n]
	if k.message.Controllen > 0 && k.control.header.Type == unix.SCM_TIMESTAMPNS {
		r.stamp = k.control.stamp.Nano()
	}
	return r
}

func (r read) mayLeaveMore() bool {
	return len(r.data) == maxReadSize || (r.socket.datagrams && r.errno != unix.EAGAIN)
}

func (r read) deliver(drained, now time.Time) {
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

// closeIfEmpty keeps an idle poller from holding a descriptor.
func (k *kernel) closeIfEmpty() {
	if k.count == 0 {
		_ = unix.Close(k.epoll)
	}
}

// descriptor is the socketIO of a socket in the epoll set.
type descriptor struct {
	kernel *kernel
	fd     int
}

func (d *descriptor) write(data []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(d.fd),
		uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)), unix.MSG_NOSIGNAL, 0, 0)
	switch errno {
	case 0:
		return int(n), nil
	case unix.EAGAIN, unix.EINTR, unix.ENOBUFS, unix.ENOMEM:
		return 0, nil
	default:
		return 0, errno
	}
}

func (d *descriptor) prefetch(needs *prefetch.List) { d.kernel.watched[d.fd].needs = needs }

func (d *descriptor) window() (size, unit int) { return peerWindow(uintptr(d.fd)) }

func (d *descriptor) dropped() uint32 { return droppedDatagrams(uintptr(d.fd)) }

func (d *descriptor) setPaused(paused bool) error {
	if paused {
		return d.kernel.change(unix.EPOLL_CTL_DEL, d.fd)
	}
	return d.kernel.change(unix.EPOLL_CTL_ADD, d.fd)
}

func (d *descriptor) closeWrite(time.Time) { _ = unix.Shutdown(d.fd, unix.SHUT_WR) }

func (d *descriptor) close() {
	// A child between fork and exec shares the socket, which would keep it in the set.
	_ = d.kernel.change(unix.EPOLL_CTL_DEL, d.fd)
	_ = unix.Close(d.fd)
	d.kernel.watched[d.fd] = watched{}
	d.kernel.count--
	d.kernel.closeIfEmpty()
}

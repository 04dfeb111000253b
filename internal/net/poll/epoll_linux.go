package poll

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/cpu"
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
	if err := unix.EpollCtl(k.epoll, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(fd)}); err != nil {
		_ = unix.Close(fd)
		return nil, os.NewSyscallError("epoll_ctl", err)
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

func duplicate(conn syscall.Conn) (fd int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	controlErr := raw.Control(func(original uintptr) { fd, err = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0) })
	return fd, errors.Join(controlErr, os.NewSyscallError("fcntl", err))
}

// poll reads each ready socket once, so that a flood cannot starve the others.
func (k *kernel) poll(previous time.Time, stamps bool) {
	if k.count == 0 {
		return
	}
	ready, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(k.epoll),
		uintptr(unsafe.Pointer(&k.events[0])), uintptr(len(k.events)), 0, 0, 0)
	if errno != 0 {
		return // interrupted; the sockets stay ready for the next poll
	}
	for events := k.events[:ready]; len(events) > 0; {
		events = k.readSome(events, stamps)
		now := time.Now()
		for _, r := range k.reads {
			r.deliver(previous, now)
		}
		clear(k.reads)
		k.reads = k.reads[:0]
	}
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

func (r read) deliver(previous, now time.Time) {
	switch {
	case r.errno == unix.EAGAIN || r.errno == unix.EINTR:
	case r.errno != 0:
		r.socket.deliver(nil, now, r.errno)
	case len(r.data) == 0 && !r.socket.datagrams:
		r.socket.deliver(nil, now, io.EOF)
	case r.stamp != 0:
		r.socket.deliver(r.data, arrivalTime(r.stamp, previous, now), nil)
	default:
		r.socket.deliver(r.data, now, nil)
	}
}

// arrivalTime moves a kernel stamp, which is wall-clock time, onto the
// monotonic clock by its age. The packet came between the previous poll and
// now, so a step of the wall clock can move it no further than that.
func arrivalTime(stamp int64, previous, now time.Time) time.Time {
	age := time.Duration(now.UnixNano() - stamp)
	return now.Add(-max(0, min(age, now.Sub(previous))))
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

func (d *descriptor) write(data []byte) int {
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(d.fd),
		uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)), unix.MSG_NOSIGNAL, 0, 0)
	switch errno {
	case 0:
		return int(n)
	case unix.EAGAIN, unix.EINTR, unix.ENOBUFS, unix.ENOMEM:
		return 0
	default:
		return len(data)
	}
}

func (d *descriptor) prefetch(needs *prefetch.List) { d.kernel.watched[d.fd].needs = needs }

func (d *descriptor) window() (size, unit int) {
	var info unix.TCPInfo
	length := uint32(unsafe.Sizeof(info))
	_, _, errno := unix.RawSyscall6(unix.SYS_GETSOCKOPT, uintptr(d.fd), unix.IPPROTO_TCP, unix.TCP_INFO,
		uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&length)), 0)
	if errno != 0 || uintptr(length) <= unsafe.Offsetof(info.Snd_wnd) {
		return 0, 0 // not TCP, or a kernel before 5.4
	}
	// The peer's scale is the first bit field after Options, which TCPInfo leaves as padding.
	scales := *(*uint8)(unsafe.Add(unsafe.Pointer(&info), unsafe.Offsetof(info.Options)+1))
	if cpu.IsBigEndian {
		scales >>= 4
	}
	return int(info.Snd_wnd), 1 << (scales & 0xf)
}

func (d *descriptor) closeWrite(time.Time) { _ = unix.Shutdown(d.fd, unix.SHUT_WR) }

func (d *descriptor) close() {
	// A child between fork and exec shares the socket, which would keep it in the set.
	_ = unix.EpollCtl(d.kernel.epoll, unix.EPOLL_CTL_DEL, d.fd, nil)
	_ = unix.Close(d.fd)
	d.kernel.watched[d.fd] = watched{}
	d.kernel.count--
	d.kernel.closeIfEmpty()
}

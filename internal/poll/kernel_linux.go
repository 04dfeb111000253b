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
	epoll   int
	sockets map[int32]*Socket // nil until the first one comes
	events  []unix.EpollEvent // one for each socket, so that one call takes all
	ready   []*Socket
	buf     []byte
	control struct {
		header unix.Cmsghdr
		stamp  unix.Timespec
	}
	vector  unix.Iovec
	message unix.Msghdr
}

// adopt moves a plain socket from Go's poller to this one. It returns no link for any other conn.
func (k *kernel) adopt(conn net.Conn, s *Socket) (link, error) {
	switch conn.(type) {
	case *net.TCPConn, *net.UDPConn:
	default:
		return nil, nil
	}
	defer conn.Close()
	if err := k.open(); err != nil {
		return nil, err
	}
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
	k.sockets[int32(fd)] = s
	if len(k.events) < len(k.sockets) {
		k.events = append(k.events, unix.EpollEvent{})
	}
	s.descriptor = descriptor{kernel: k, fd: fd}
	return &s.descriptor, nil
}

func (k *kernel) open() (err error) {
	if k.sockets != nil {
		return nil
	}
	if k.epoll, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err != nil {
		return os.NewSyscallError("epoll_create1", err)
	}
	k.sockets, k.buf = map[int32]*Socket{}, make([]byte, maxReadSize)
	k.vector.Base = &k.buf[0]
	k.vector.SetLen(len(k.buf))
	k.message = unix.Msghdr{Iov: &k.vector, Iovlen: 1, Control: (*byte)(unsafe.Pointer(&k.control))}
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
func (k *kernel) poll(previous time.Time) {
	if len(k.sockets) == 0 {
		return
	}
	ready, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(k.epoll),
		uintptr(unsafe.Pointer(&k.events[0])), uintptr(len(k.events)), 0, 0, 0)
	if errno != 0 {
		return // interrupted; the sockets stay ready for the next poll
	}
	k.ready = k.ready[:0]
	for _, event := range k.events[:ready] {
		k.ready = append(k.ready, k.sockets[event.Fd])
	}
	for i, s := range k.ready {
		if i+2 < len(k.ready) {
			prefetch.Ahead(k.ready[i+1].needs, k.ready[i+2].needs)
		}
		if s.phase != closed { // a handler may have closed it since
			k.read(uintptr(k.events[i].Fd), s, previous)
		}
	}
	clear(k.ready)
}

func (k *kernel) read(fd uintptr, s *Socket, previous time.Time) {
	var n uintptr
	var errno unix.Errno
	if s.poller.options.Timestamps {
		k.message.SetControllen(int(unsafe.Sizeof(k.control)))
		n, _, errno = unix.RawSyscall(unix.SYS_RECVMSG, fd, uintptr(unsafe.Pointer(&k.message)), 0)
	} else {
		n, _, errno = unix.RawSyscall6(unix.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(&k.buf[0])), uintptr(len(k.buf)), 0, 0, 0)
	}
	at := time.Now()
	switch {
	case errno == unix.EAGAIN || errno == unix.EINTR:
	case errno != 0:
		s.deliver(nil, at, errno)
	case n == 0 && !s.datagrams:
		s.deliver(nil, at, io.EOF)
	default:
		if k.message.Controllen > 0 && k.control.header.Type == unix.SCM_TIMESTAMPNS {
			at = arrivalTime(k.control.stamp.Nano(), previous, at)
		}
		s.deliver(k.buf[:n], at, nil)
	}
}

// arrivalTime moves a kernel stamp, which is wall-clock time, onto the
// monotonic clock by its age. The packet came between the previous poll and
// now, so a step of the wall clock can move it no further than that.
func arrivalTime(stamp int64, previous, now time.Time) time.Time {
	age := time.Duration(now.UnixNano() - stamp)
	return now.Add(-max(0, min(age, now.Sub(previous))))
}

func (k *kernel) close() {
	if k.sockets != nil {
		_ = unix.Close(k.epoll)
		k.sockets = nil
	}
}

// descriptor is the link of a socket in the epoll set.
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
	delete(d.kernel.sockets, int32(d.fd))
}

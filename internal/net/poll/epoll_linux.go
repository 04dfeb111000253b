package poll

import (
	"errors"
	"net"
	"os"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/arena/arena/internal/net/prefetch"
)

// kernel reads sockets straight from epoll. That is edge-triggered, which saves the
// kernel a second look at each socket after it has been read. None of the system
// calls can block, so the frequent ones are raw: telling Go's scheduler about a
// call wakes its monitor thread, which costs more than the call.
type kernel struct {
	epoll  int    // open while there are sockets
	alarm  *alarm // likewise, once the loop has slept
	count  int
	events []unix.EpollEvent // one for each socket, so that one call takes all
	busy   []int32           // the sockets that are read at each Poll, and are not in the set
	polls  uint32
	*readBuffers
}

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
	k.count++
	if len(k.events) < k.count {
		k.events = append(k.events, unix.EpollEvent{})
		k.busy = slices.Grow(k.busy, k.count-len(k.busy)) // so that no Poll allocates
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
	k.allocate()
	return nil
}

// change adds fd to the epoll set, renews it there, or takes it out.
func (k *kernel) change(op, fd int) error {
	event := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLET | readToEnd, Fd: int32(fd)}
	return os.NewSyscallError("epoll_ctl", unix.EpollCtl(k.epoll, op, fd, &event))
}

func duplicate(conn syscall.Conn) (fd int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	controlErr := raw.Control(func(original uintptr) { fd, err = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0) })
	return fd, errors.Join(controlErr, os.NewSyscallError("fcntl", err))
}

// poll drains the sockets, and reports whether it had to stop short of that.
func (k *kernel) poll(drained time.Time, stamps, busyToo bool) (behind bool) {
	if k.count == 0 {
		return false
	}
	count, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(k.epoll),
		uintptr(unsafe.Pointer(&k.events[0])), uintptr(len(k.events)), 0, 0, 0)
	if errno != 0 {
		return true // interrupted; the sockets stay ready for the next poll
	}
	ready := k.events[:count]
	if busyToo {
		k.polls++
		ready = k.withBusy(ready)
	}
	unread := k.drain(ready, drained, stamps)
	for _, event := range unread {
		// This has epoll name the socket again. It fails only for one that is not in the set.
		_ = k.change(unix.EPOLL_CTL_MOD, int(event.Fd))
	}
	return len(unread) > 0
}

// closeIfEmpty keeps an idle poller from holding a descriptor.
func (k *kernel) closeIfEmpty() {
	if k.count > 0 {
		return
	}
	_ = unix.Close(k.epoll)
	if k.alarm != nil {
		_ = k.alarm.file.Close()
		k.alarm = nil
	}
}

// descriptor is the socketIO of a plain TCP or UDP socket.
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
		return d.kernel.unwatch(d.fd)
	}
	return d.kernel.change(unix.EPOLL_CTL_ADD, d.fd)
}

func (d *descriptor) closeWrite(time.Time) { _ = unix.Shutdown(d.fd, unix.SHUT_WR) }

func (d *descriptor) close() {
	// A child between fork and exec shares the socket, which would keep it in the set.
	_ = d.kernel.unwatch(d.fd)
	_ = unix.Close(d.fd)
	d.kernel.watched[d.fd] = watched{}
	d.kernel.count--
	d.kernel.closeIfEmpty()
}

//go:build linux

// Floor makes the system calls that arena's traffic needs and nothing else: one
// read and one write for each player and tick, with no game and no measuring.
// It speaks enough of the wire to stand opposite either half of arena.
//
//	floor serve PORT
//	floor bots PORT COUNT
//	floor timed PORT       # serve, and print how steady its own sending is
//
// All use loopback, and run until they are stopped.
package main

import (
	"log"
	"os"
	"strconv"
	"time"
	"unsafe"

	"github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/sys/unix"
)

const (
	tickRate   = 20
	slots      = 25 // in a tick; each serves its part of the sockets
	slotLength = time.Second / tickRate / slots
)

func main() {
	log.SetFlags(0)
	switch args := os.Args; {
	case len(args) == 3 && args[1] == "serve":
		serve(must(strconv.Atoi(args[2])), nil)
	case len(args) == 3 && args[1] == "timed":
		serve(must(strconv.Atoi(args[2])), hdrhistogram.New(1, time.Hour.Microseconds(), 3))
	case len(args) == 4 && args[1] == "bots":
		play(must(strconv.Atoi(args[2])), must(strconv.Atoi(args[3])))
	default:
		log.Fatal("usage: floor serve PORT, floor timed PORT, or floor bots PORT COUNT")
	}
}

// everySlot calls work in each slot, for ever. It sleeps in the kernel, because
// Go's timers are a millisecond coarse and would cost extra wake-ups.
func everySlot(work func(tick uint32, slot int)) {
	var now unix.Timespec
	check(unix.ClockGettime(unix.CLOCK_MONOTONIC, &now))
	for n, next := 0, now.Nano(); ; n, next = n+1, next+int64(slotLength) {
		deadline := unix.NsecToTimespec(next)
		for errno := unix.EINTR; errno == unix.EINTR; {
			_, _, errno = unix.RawSyscall6(unix.SYS_CLOCK_NANOSLEEP, unix.CLOCK_MONOTONIC, unix.TIMER_ABSTIME,
				uintptr(unsafe.Pointer(&deadline)), 0, 0, 0)
		}
		work(uint32(n/slots+1), n%slots)
	}
}

// receive returns what has arrived, which may be nothing.
func receive(fd int, buf []byte) []byte {
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(fd),
		uintptr(unsafe.Pointer(&buf[0])), uintptr(len(buf)), unix.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return nil
	}
	return buf[:n]
}

// send ignores failure: the benchmark counts the segments that were really sent.
func send(fd int, frame []byte) {
	_, _, _ = unix.RawSyscall6(unix.SYS_SENDTO, uintptr(fd),
		uintptr(unsafe.Pointer(&frame[0])), uintptr(len(frame)), unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL, 0, 0)
}

func newSocket() int {
	fd := must(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0))
	check(unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)) // accepted sockets inherit it
	return fd
}

func address(port int) unix.Sockaddr {
	return &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}
}

func must(n int, err error) int {
	check(err)
	return n
}

func check(err error) {
	if err != nil {
		log.Fatal("floor: ", err)
	}
}

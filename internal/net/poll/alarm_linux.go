package poll

import (
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// alarm is one of the kernel's timers. Go waits for its own timers in whole milliseconds,
// so a sleep of 1.7 ms wakes the process twice, and ends up to a millisecond late.
type alarm struct {
	fd    uintptr
	file  *os.File // the same timerfd, in Go's poller
	rings chan struct{}
}

// sleep reports false, without waiting, if the poller has no socket of the kernel's or no descriptor is left for an alarm.
func (k *kernel) sleep(wait time.Duration) bool {
	if k.count > 0 && k.alarm == nil {
		k.alarm = newAlarm()
	}
	if k.alarm == nil {
		return false
	}
	k.alarm.sleep(wait)
	return true
}

func newAlarm() *alarm {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil
	}
	a := &alarm{fd: uintptr(fd), file: os.NewFile(uintptr(fd), "timerfd"), rings: make(chan struct{}, 1)}
	go a.listen()
	<-a.rings // listen rings once as it starts
	return a
}

// listen rings each time that the timer expires, until the file is closed. Nothing reads the timer, because setting it also clears it.
//
// The loop does not wait on the file itself. A goroutine that Go's poller wakes keeps that thread, and the other loops' alarms
// would go unheard meanwhile. One that a channel wakes sends another thread to the poller.
func (a *alarm) listen() {
	defer close(a.rings)
	raw, _ := a.file.SyscallConn() // only a nil file has none
	_ = raw.Read(func(uintptr) (done bool) {
		select {
		case a.rings <- struct{}{}:
		default:
		}
		return false
	})
}

func (a *alarm) sleep(wait time.Duration) {
	setting := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(wait))}
	_, _, _ = unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, a.fd, 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
	if _, listening := <-a.rings; !listening { // Go's poller did not take the file
		time.Sleep(wait)
	}
}

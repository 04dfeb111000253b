package poll

import (
	"slices"

	"golang.org/x/sys/unix"
)

// A busy socket has something to read at nearly every Poll, as a player's has on a server
// that polls once a tick. It is taken out of the epoll set and read without asking, since
// epoll would charge for each packet, and say nothing new.
const (
	busyAfter = 8 // Polls in a row with data
	idleAfter = 4 // Polls in a row without
)

// activity is how often a socket has lately had data.
type activity struct {
	lastRead uint32 // the number of the latest Poll at which it had
	streak   uint32 // the Polls in a row, up to that one
}

func (a *activity) noteRead(poll uint32) {
	switch poll - a.lastRead {
	case 0:
	case 1:
		a.streak++
	default:
		a.streak = 1
	}
	a.lastRead = poll
}

// withBusy adds the busy sockets to those that epoll has named. It also moves
// sockets out of the set as they get busy, and back in as they fall idle.
func (k *kernel) withBusy(ready []unix.EpollEvent) []unix.EpollEvent {
	named := len(ready)
	k.busy = slices.DeleteFunc(k.busy, func(fd int32) bool {
		ready = append(ready, unix.EpollEvent{Fd: fd})
		return k.polls-k.watched[fd].lastRead > idleAfter && k.change(unix.EPOLL_CTL_ADD, int(fd)) == nil
	})
	for _, event := range ready[:named] {
		w := &k.watched[event.Fd]
		if w.streak >= busyAfter && w.lastRead == k.polls-1 && k.change(unix.EPOLL_CTL_DEL, int(event.Fd)) == nil {
			k.busy = append(k.busy, event.Fd)
		}
	}
	return ready
}

// unwatch stops the reading of a socket, whether it is busy or in the set.
func (k *kernel) unwatch(fd int) error {
	if i := slices.Index(k.busy, int32(fd)); i >= 0 {
		k.busy = slices.Delete(k.busy, i, i+1)
		return nil
	}
	return k.change(unix.EPOLL_CTL_DEL, fd)
}

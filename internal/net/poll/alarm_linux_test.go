package poll

import (
	"testing"
	"time"
)

func TestSleepNeverEndsEarlyAndItsAlarmGoesWithTheLastSocket(t *testing.T) {
	r := newRig(t, tcpPair, false)
	p := r.socket.poller
	sleeps := func() {
		for _, wait := range []time.Duration{1700 * time.Microsecond, 0, 1, -time.Second, 300 * time.Microsecond, 3 * time.Millisecond} {
			began := time.Now()
			if p.Sleep(wait); time.Since(began) < wait {
				t.Errorf("a sleep of %s ended after %s", wait, time.Since(began))
			}
		}
	}
	if sleeps(); p.kernel.alarm == nil {
		t.Error("a poller with a socket slept on Go's timer")
	}
	r.socket.Close()
	if sleeps(); p.kernel.alarm != nil {
		t.Error("a poller without sockets holds a descriptor")
	}
}

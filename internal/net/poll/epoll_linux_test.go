package poll

import (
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

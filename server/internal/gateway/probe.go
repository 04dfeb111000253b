package gateway

import (
	"time"

	"github.com/arena/arena/proto"
)

const (
	probeInterval = 7 * time.Second
	probeStep     = 300 * time.Millisecond // enough for an acknowledgement from anywhere
	maxPadding    = 32 << 10
)

// probe detects a client that has stopped reading. Its kernel rounds the receive
// window up to a whole unit after each small segment, so states alone may never
// close the window, and megabytes can pile up there with no backlog here.
//
// So now and then a client gets one unit of padding. A reader's window recovers.
// While the window shrinks instead, the padding doubles, until there is a backlog.
type probe struct {
	due     time.Duration // on the awake clock
	window  int           // before the latest padding
	padding int           // its size; 0 between probes
}

// step is called when the probe is due. It may add Padding to frames.
func (p *probe) step(frames []byte, now time.Duration, socket interface{ Window() (size, unit int) }) []byte {
	window, unit := socket.Window()
	recovered := p.padding > 0 && window >= p.window && window >= unit
	if unit == 0 || recovered {
		*p = probe{due: now + probeInterval}
		return frames
	}
	*p = probe{due: now + probeStep, window: window, padding: min(max(unit, 2*p.padding), maxPadding)}
	return proto.Padding{Size: p.padding}.Append(frames)
}

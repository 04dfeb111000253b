// Package poll serves many sockets from one goroutine, in batches. The server
// and the bots both use it: their loop wakes on its own schedule, calls Poll to
// take whatever has arrived, and writes without ever blocking.
//
// On Linux, TCP and UDP sockets are read straight from epoll. Any other
// net.Conn, such as a tls.Conn, and every socket on other systems, gets two goroutines
// behind the same interface.
//
// gnet and nbio do not fit. Both own the loop and block in epoll_wait, so they
// wake for each packet, and that wake-up is the cost to be saved. Neither reads
// with recvmsg, so neither can tell when the kernel received a packet.
//
// io_uring gains too little to be worth a second backend: docs/architecture.md says why.
package poll

import (
	"net"
	"time"
)

// Interval is how often a busy loop should poll: long enough to share one
// wake-up among many sockets, and short against a tick.
const Interval = 2 * time.Millisecond

// Handler hears about one socket, and only ever from inside Poll or PollQuiet.
type Handler interface {
	// Received gets the next bytes of a stream, or one datagram, which may be
	// empty. They are valid only during the call, and all arrived by at.
	Received(data []byte, at time.Time)
	// Closed reports that the peer closed (io.EOF) or the connection failed.
	// The socket is released. It does not follow the owner's Close or Shutdown.
	Closed(err error)
}

// Options set up a Poller.
type Options struct {
	// Timestamps asks for the kernel's receive times, where it has them, so
	// that a late read does not look like a late packet.
	Timestamps bool
	// MaxBacklog is how many bytes a socket may queue beyond the kernel's buffer.
	MaxBacklog int
}

// Poller owns a set of sockets. It and they belong to one goroutine.
type Poller struct {
	options  Options
	kernel   kernel
	arrivals chan arrival // from the sockets that have goroutines
	sockets  map[*Socket]struct{}
	waiting  []*Socket // those that have a backlog, have failed, or are shutting down
	spare    []*Socket // takes turns with waiting, so that Poll allocates nothing
	now      time.Time // of the latest Poll
	drained  time.Time // of the latest Poll that left nothing unread
	polls    uint64
	behind   bool
}

// New returns an empty Poller. It holds nothing of the system's while it has no sockets.
func New(options Options) *Poller { return newPoller(options, new(readBuffers)) }

// Sibling returns another empty Poller for the same goroutine, which shares p's buffers.
func (p *Poller) Sibling() *Poller { return newPoller(p.options, p.kernel.readBuffers) }

func newPoller(options Options, shared *readBuffers) *Poller {
	now := time.Now()
	return &Poller{options: options, kernel: kernel{readBuffers: shared}, sockets: map[*Socket]struct{}{}, now: now, drained: now}
}

// Add takes conn over. The caller must not use conn again, even after an error.
func (p *Poller) Add(conn net.Conn, handler Handler) (*Socket, error) {
	datagrams := carriesDatagrams(conn)
	if datagrams {
		enlargeReceiveBuffer(conn)
	}
	s := &Socket{poller: p, handler: handler, datagrams: datagrams}
	io, err := p.kernel.adopt(conn, s)
	if err != nil {
		return nil, err
	}
	if io == nil {
		if p.arrivals == nil {
			p.arrivals = make(chan arrival, maxArrivals)
		}
		io = startPortable(conn, s, p.arrivals)
	}
	s.io = io
	p.sockets[s] = struct{}{}
	return s, nil
}

// Poll hands what has arrived to the handlers, and sends what was waiting for
// room. It never blocks. now is the current time.
func (p *Poller) Poll(now time.Time) {
	p.now = now
	p.polls++
	p.behind = p.kernel.poll(p.drained, p.options.Timestamps, true) || len(p.arrivals) == maxArrivals
	if !p.behind {
		p.drained = now
	}
	p.deliverArrivals()
	// A handler that hears of a failure may add to the list.
	waiting := p.waiting
	p.waiting = p.spare
	for _, s := range waiting {
		s.listed = false
		s.advance()
	}
	clear(waiting)
	p.spare = waiting[:0]
}

// PollQuiet is a cheap extra look between two Polls. It hands over what has arrived, but may skip
// the sockets that have had data at each recent Poll, since asking those costs a system call each.
func (p *Poller) PollQuiet() {
	p.kernel.poll(p.drained, p.options.Timestamps, false)
	p.deliverArrivals()
}

func (p *Poller) deliverArrivals() {
	for range len(p.arrivals) {
		a := <-p.arrivals
		a.socket.deliver(a.data, a.at, a.err)
	}
}

// Sleep is time.Sleep for the wait between two Polls. With real sockets on Linux it is cheaper and more exact.
// But while many goroutines are ready to run it ends only after them, so a loop that has started such work should use a timer.
func (p *Poller) Sleep(wait time.Duration) {
	if wait > 0 && !p.kernel.sleep(wait) {
		time.Sleep(wait)
	}
}

// Behind reports whether the latest Poll met its bound on reads, and so may
// have left some of what had arrived for the next one.
func (p *Poller) Behind() bool { return p.behind }

// Len counts the open sockets, with those that are still shutting down.
func (p *Poller) Len() int { return len(p.sockets) }

// Close cuts every socket.
func (p *Poller) Close() {
	for s := range p.sockets {
		s.Close()
	}
}

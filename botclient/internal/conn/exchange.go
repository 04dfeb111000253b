package conn

import (
	"context"
	"iter"
	"net"
	"os"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
)

// errWouldBlock is a timeout, because that is the one error after which crypto/tls can read on.
var errWouldBlock = os.ErrDeadlineExceeded

// buffers is a net.Conn in memory, for libraries that need one.
type buffers struct {
	in   []byte
	end  error // follows in
	out  []byte
	wait func(struct{}) bool // blocks until in or end has changed; nil if a read must not block
}

func (b *buffers) Read(into []byte) (int, error) {
	for len(b.in) == 0 {
		switch {
		case b.end != nil:
			return 0, b.end
		case b.wait == nil:
			return 0, errWouldBlock
		case !b.wait(struct{}{}):
			return 0, net.ErrClosed
		}
	}
	n := copy(into, b.in)
	b.in = b.in[n:]
	return n, nil
}

func (b *buffers) Write(data []byte) (int, error) {
	b.out = append(b.out, data...)
	return len(data), nil
}

func (*buffers) Close() error                     { return nil }
func (*buffers) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (*buffers) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (*buffers) SetDeadline(time.Time) error      { return nil }
func (*buffers) SetReadDeadline(time.Time) error  { return nil }
func (*buffers) SetWriteDeadline(time.Time) error { return nil }

// flush sends what has been written.
func (b *buffers) flush(to sender) {
	if out := b.out; len(out) > 0 {
		b.out = reusable(out)
		to.Send(Message{Data: out})
	}
}

// reusable empties a buffer, or drops it if it is too large for each bot to keep.
func reusable(buffer []byte) []byte {
	const maxKept = 16 << 10
	if cap(buffer) > maxKept {
		return nil
	}
	return buffer[:0]
}

// exchange runs code that blocks, a handshake or an HTTP request, over the layers below it, so that they
// count and delay its bytes too. The code is a coroutine. Each of its steps runs off the loop, until it needs more input.
type exchange struct {
	session *swarm.Session
	below   sender
	buffers *buffers // the coroutine's, while a step runs
	done    func(rest Message, end error)

	resume    func() (struct{}, bool)
	stop      func()
	running   bool
	cancelled bool

	arrived Message // since the latest step began
	end     error
}

// start runs work, which reads and writes e.buffers. Then it calls e.done on the loop,
// with the input that work did not read and with the error that ended the input, if any.
func (e *exchange) start(work func()) {
	e.resume, e.stop = iter.Pull(func(yield func(struct{}) bool) {
		e.buffers.wait = yield
		work()
		e.buffers.wait = nil
	})
	e.step()
}

func (e *exchange) received(m Message) {
	m.Data = append(e.arrived.Data, m.Data...)
	e.arrived = m
	e.step()
}

func (e *exchange) closed(err error) {
	e.end = err
	e.step()
}

// cancel ends the work without a call of done.
func (e *exchange) cancel() {
	e.cancelled = true
	if !e.running {
		e.stop()
	}
}

func (e *exchange) step() {
	if e.running || e.cancelled {
		return
	}
	e.running = true
	e.buffers.in, e.buffers.end = e.arrived.Data, e.end
	e.arrived.Data = nil
	e.session.Go(func(context.Context) func() {
		_, waiting := e.resume()
		return func() { e.stepped(waiting) }
	})
}

func (e *exchange) stepped(waiting bool) {
	if !e.cancelled {
		e.buffers.flush(e.below)
	}
	e.running = false
	switch {
	case e.cancelled:
		e.stop()
	case !waiting:
		rest := e.arrived
		rest.Data = append(e.buffers.in, rest.Data...)
		e.buffers.in, e.buffers.end = nil, nil
		e.done(rest, e.end)
	case len(e.arrived.Data) > 0 || e.end != nil:
		e.step()
	}
}

// handshaker is what the layers with a blocking handshake share.
type handshaker struct {
	passthrough
	handshake   *exchange // while it runs
	established bool
}

// shake runs a handshake. If that succeeds, it opens the layer above and gives self the bytes that came after it.
func (h *handshaker) shake(self Handler, b *buffers, work func(), result func() (early []byte, err error)) {
	h.handshake = &exchange{session: h.conn.session, below: h.below, buffers: b}
	h.handshake.done = func(rest Message, end error) {
		h.handshake = nil
		early, err := result()
		if err != nil {
			h.above.Closed(err)
			return
		}
		h.established = true
		h.above.Opened()
		rest.Data = append(early, rest.Data...)
		self.Received(rest)
		if end != nil {
			h.above.Closed(end)
		}
	}
	h.handshake.start(work)
}

func (h *handshaker) Closed(err error) {
	if h.handshake != nil {
		h.handshake.closed(err) // what came before the close may say why
	} else {
		h.above.Closed(err)
	}
}

func (h *handshaker) Close(code int, reason string) {
	if h.handshake != nil {
		h.handshake.cancel()
	}
	h.below.Close(code, reason)
}

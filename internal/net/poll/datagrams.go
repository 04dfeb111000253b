package poll

import "net"

const (
	// datagramBuffer is the receive buffer that a UDP socket asks for. It holds
	// several seconds of a game's states, and takes memory only while they wait.
	// Linux grants no more than net.core.rmem_max.
	datagramBuffer = 1 << 20
	// A receive buffer that is full holds at least this many datagrams, so a
	// socket that gives fewer in one Poll need not be asked about overflow.
	overflowBurst = 4
)

// carriesDatagrams tells a datagram socket from a stream. A Unix socket of either kind is a net.PacketConn.
func carriesDatagrams(conn net.Conn) bool {
	if local, ok := conn.LocalAddr().(*net.UnixAddr); ok {
		return local.Net == "unixgram"
	}
	_, ok := conn.(net.PacketConn)
	return ok
}

func enlargeReceiveBuffer(conn net.Conn) {
	if sized, ok := conn.(interface{ SetReadBuffer(int) error }); ok {
		_ = sized.SetReadBuffer(datagramBuffer) // the default size works too
	}
}

// OnOverflow sets what Poll calls when the system has dropped datagrams because
// they were not read in time. Such a loss is no fault of the peer's. Only Linux tells.
func (s *Socket) OnOverflow(report func()) {
	if s.datagrams {
		s.overflow = &overflowWatch{report: report}
	}
}

// overflowWatch asks the system for its count of drops during each burst of datagrams.
// SO_RXQ_OVFL would tell only with the next datagram after a drop, which may never come.
type overflowWatch struct {
	report  func()
	poll    uint64 // the number of the Poll that burst counts in
	burst   int
	dropped uint32
}

func (w *overflowWatch) noteDatagram(s *Socket) {
	if w.poll != s.poller.polls {
		w.poll, w.burst = s.poller.polls, 0
	}
	w.burst++
	if w.burst%overflowBurst != 0 {
		return
	}
	if dropped := s.io.dropped(); dropped > w.dropped {
		w.dropped = dropped
		w.report()
	}
}

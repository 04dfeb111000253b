package conn

import (
	"slices"
	"time"

	"github.com/arena/arena/botclient/internal/conn/datagram"
	"github.com/arena/arena/internal/judge/track"
)

// outbound follows what one connection sends through the link.
type outbound struct {
	clearAt time.Duration    // when the latest packet with data leaves the link
	blocked time.Duration    // when the oldest data that has yet to get through was first sent; 0 if there is none
	missing []datagram.Piece // reliable data that was lost, and has not been sent again
	pieces  []datagram.Piece // of the latest datagram
	newest  map[uint8]uint16
	asking  bool  // the bot has sent a message that is no input, and has got none since
	inputs  bool  // the bot sends its inputs here
	request int64 // the seq of the input in the HTTP request that is about to go out; 0 if it holds none
}

// notePieces takes the data of one datagram, which is sent for the first time or again.
func (o *outbound) notePieces(lost bool) (hasUnreliable bool) {
	for _, p := range o.pieces {
		newest, known := o.newest[p.Channel]
		isNew := !known || int16(p.Sequence-newest) > 0
		switch {
		case !p.Reliable:
			hasUnreliable = true
			continue
		case !lost:
			o.missing = slices.DeleteFunc(o.missing, func(other datagram.Piece) bool { return other == p })
		case isNew:
			o.missing = append(o.missing, p) // the protocol's window bounds these
		}
		if isNew {
			o.newest[p.Channel] = p.Sequence
		}
	}
	return hasUnreliable
}

// input is the latest of a bot's inputs, on its way.
type input struct {
	seq     int64
	sending bool // between BeginInput and EndInput
	passed  bool // a packet has got into the link since it began
	lost    bool // a part of it is gone for good, so it is the next input that brings the server its seq
	left    bool
	fetched bool // an HTTP request carries it
}

// BeginInput implements swarm.Link.
func (n *network) BeginInput(seq int64) { n.input = input{seq: seq, sending: true} }

// EndInput implements swarm.Link.
func (n *network) EndInput() {
	n.input.sending = false
	n.reportInput()
}

// noteRequest takes an HTTP request that will go out on this connection, once that is open. It carries the latest input
// if onInput made it or, since an SDK may send later, if it is the next one of a bot that has only HTTP.
func (s *simulated) noteRequest() {
	in := &s.network.input
	if !in.fetched && (in.sending || !slices.ContainsFunc(s.network.layers, func(other *simulated) bool { return !other.isHTTP })) {
		in.fetched, s.out.request = true, in.seq
	}
}

// noteSent takes a packet that sets out now, and is due to leave the link at a moment unless it is lost.
func (s *simulated) noteSent(data []byte, lost bool, now, due time.Duration) {
	n, out := s.network, &s.out
	hasData, hasUnreliable := s.conn.reliable == nil, s.carrier == datagrams
	if s.conn.reliable != nil {
		out.pieces = s.conn.reliable.appendPieces(out.pieces[:0], data)
		hasData, hasUnreliable = len(out.pieces) > 0, out.notePieces(lost)
	}
	if lost && hasUnreliable && !n.input.sending {
		n.lostMessage = true
	}
	if lost && n.isOpening() && (hasUnreliable && !n.input.sending || s.conn.reliable != nil && !s.heard) {
		s.ledger.add(track.Unseen{Wire: now}, entry{}) // the server may be waiting for just this
	}
	if out.request > 0 && s.conn.open {
		n.session.Meter.Observe(&track.Event{Kind: track.InputsLeft, Seq: out.request, Wire: due})
		out.request = 0
	}
	if !hasData || !s.conn.open || s.isHTTP {
		return
	}
	out.inputs = out.inputs || n.input.sending
	carriesInput := out.inputs || !slices.ContainsFunc(n.layers, carriesInputs)
	if out.blocked == 0 {
		out.blocked = max(1, now)
	}
	if lost {
		n.input.lost = n.input.lost || hasUnreliable && n.input.sending
		return
	}
	out.clearAt, n.input.passed = due, n.input.passed || carriesInput
	if len(out.missing) == 0 {
		n.opening.noteDeparture(out.blocked, due, n.handshakes)
		out.blocked = 0
	}
	n.reportInput()
}

func carriesInputs(s *simulated) bool { return s.out.inputs }

// reportInput tells the judge when the latest input, and all the reliable data before it, leaves the link.
// An SDK may send an input some time after it got it, and then any connection may be the one.
func (n *network) reportInput() {
	in := &n.input
	if in.seq == 0 || in.left || in.sending || in.lost || !in.passed {
		return
	}
	known, at := slices.ContainsFunc(n.layers, carriesInputs), time.Duration(0)
	for _, s := range n.layers {
		if s.out.inputs || !known {
			if len(s.out.missing) > 0 {
				return
			}
			at = max(at, s.out.clearAt)
		}
	}
	in.left, n.opening.listening = true, false
	n.session.Meter.Observe(&track.Event{Kind: track.InputsLeft, Seq: in.seq, Wire: at})
}

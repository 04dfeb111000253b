package conformance

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/arena/arena/proto"
)

const headerSize = 3 // a frame's length and type

var frameRules = []rule{
	{name: "lengths", expected: "Close(malformed) for 0 or over 1024, at once", try: lengths},
	{name: "short-body", expected: "Close(malformed) for a body cut short", try: shortBody},
	{name: "trailing-bytes", expected: "Close(malformed) for bytes after a body", try: trailingBytes},
	{name: "unknown-type", expected: "Close(malformed) for an unknown type", try: unknownType},
	{name: "split-frames", expected: "frames may come a byte at a time", try: splitFrames, tcpOnly: true},
	{name: "merged-frames", expected: "several frames may come in one write", try: mergedFrames},
	{name: "half-close", expected: "no reset after Close, despite unread input", try: halfClose, timed: true, tcpOnly: true},
	{name: "linger", expected: "the socket is released soon after Close", try: linger, tcpOnly: true},
}

func frame(t proto.Type, body ...byte) []byte {
	return slices.Concat(length(uint16(1+len(body))), []byte{byte(t)}, body)
}

func length(n uint16) []byte { return binary.BigEndian.AppendUint16(nil, n) }

// unknownFrame is a frame of a type that no version of the protocol has.
var unknownFrame = frame(0x7f, 0)

func lengths(a *attempt) string {
	return a.expectRefusals(proto.ReasonMalformed,
		badInput{what: "length 0", afterJoin: true, data: length(0)},
		badInput{what: "length 1025", afterJoin: true, data: length(proto.MaxClientFrame + 1)},
		badInput{what: "length 65535 before Join", data: length(65535)})
}

func shortBody(a *attempt) string {
	join := a.joinFrame(playerName)
	return a.expectRefusals(proto.ReasonMalformed,
		badInput{what: "Join", data: frame(proto.TypeJoin, join[headerSize:len(join)-1]...)},
		badInput{what: "Input", afterJoin: true, data: frame(proto.TypeInput, 0, 0, 0, 1)})
}

func trailingBytes(a *attempt) string {
	return a.expectRefusals(proto.ReasonMalformed,
		badInput{what: "Join", data: frame(proto.TypeJoin, append(a.joinFrame(playerName)[headerSize:], 0)...)},
		badInput{what: "Input", afterJoin: true, data: frame(proto.TypeInput, 0, 0, 0, 1, 0, 0)})
}

func unknownType(a *attempt) string {
	return a.expectRefusals(proto.ReasonMalformed,
		badInput{what: "before Join", data: unknownFrame},
		badInput{what: "after Join", afterJoin: true, data: unknownFrame})
}

// dribble sends data a byte at a time.
func (p *player) dribble(data []byte) {
	for i := range data {
		p.sleep(2 * time.Millisecond)
		if i <= headerSize {
			p.sleep(100 * time.Millisecond) // even a server that reads once a tick must see the header in pieces
		}
		p.send(data[i : i+1])
	}
}

func splitFrames(a *attempt) string {
	p := a.connect()
	p.dribble(a.joinFrame(playerName))
	p.expectSeat()
	p.dribble(p.inputs(1, 0))
	p.expectAck()
	return "Welcome, and the Input acked"
}

func mergedFrames(a *attempt) string {
	p := a.connect()
	p.send(append(a.joinFrame(playerName), p.inputs(2, 0)...))
	p.expectSeat()
	p.expectAck()
	return "Welcome, and the last Input acked"
}

func halfClose(a *attempt) string {
	p := a.join()
	_, during := p.conn.Write(slices.Concat(unknownFrame, make([]byte, 96<<10))) // more than a server takes in one read
	end := p.expectClose(proto.ReasonMalformed, timeout)
	// A reset that follows the end of the stream shows only in a write.
	time.Sleep(20 * time.Millisecond)
	_, after := p.conn.Write(unknownFrame)
	if during != nil || !errors.Is(end, io.EOF) || after != nil {
		a.failf("Close, then a reset")
	}
	return "Close, then a clean end"
}

// linger writes until that fails, which is how a client learns that the other end is gone.
func linger(a *attempt) string {
	p := a.connect()
	p.expectRefusal(unknownFrame, proto.ReasonMalformed)
	_ = p.conn.SetWriteDeadline(time.Time{})
	for start := time.Now(); time.Since(start) < time.Second+timeout; time.Sleep(50 * time.Millisecond) {
		if _, err := p.conn.Write(unknownFrame); err != nil {
			return "released"
		}
	}
	a.failf("still taking input after %s", time.Second+timeout)
	return ""
}

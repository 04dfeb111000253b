// Package wsframe frames WebSocket messages (RFC 6455) for sockets that are
// read by a poller: bytes are pushed in, and whole messages come out. It has no
// socket and no handshake.
package wsframe

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/gobwas/ws"
)

const (
	codeSize     = 2
	maxKeptBytes = 64 << 10 // one huge message must not pin its memory for good
)

// Message is one whole message. Data is valid only during the call that gets it.
type Message struct {
	Text       bool
	Compressed bool // Data is still deflated, and text is not yet known to be UTF-8
	Data       []byte
}

// Closed is the error for the peer's close frame. Answer it with AppendClose and the same Code.
type Closed struct {
	Code   ws.StatusCode // ws.StatusNoStatusRcvd if the peer gave none
	Reason string
}

func (c Closed) Error() string {
	if c.Reason == "" {
		return fmt.Sprintf("WebSocket closed with code %d", c.Code)
	}
	return fmt.Sprintf("WebSocket closed with code %d %q", c.Code, c.Reason)
}

// Violation is the error for a peer that broke RFC 6455 or the size limit.
type Violation struct {
	Code    ws.StatusCode // the one to close with
	Problem string
}

func (v Violation) Error() string { return "bad WebSocket frame: " + v.Problem }

var errNotUTF8 = Violation{ws.StatusInvalidFramePayloadData, "a text message is not UTF-8"}

func tooBig(limit int) Violation {
	return Violation{ws.StatusMessageTooBig, fmt.Sprintf("a message is over the limit of %d bytes", limit)}
}

// Framer cuts one side's incoming stream into messages, however reads have
// split or merged them. It holds at most one message, and only the part that has arrived.
type Framer struct {
	Side  Side // the side that reads
	Limit int  // the longest message to accept, in bytes
	// Deflate allows compressed messages, once permessage-deflate is agreed.
	Deflate bool

	head      [ws.MaxHeaderSize]byte
	headBytes int
	reader    bytes.Reader // over head; a field, so that it is not allocated for each frame
	scratch   [ws.MaxHeaderSize]byte

	header       ws.Header
	inPayload    bool
	fragmented   bool
	text         bool
	compressed   bool
	buf          []byte // the earlier fragments, then the current frame's payload so far
	payloadStart int    // where in buf the current frame's payload starts
}

// Feed calls handle for each message that data completes, and send with the
// whole pong frame that answers each ping. It stops at the first error, after
// which the stream is unusable: a [Closed], a [Violation], or a callback's own.
func (f *Framer) Feed(data []byte, handle func(Message) error, send func(frame []byte) error) (err error) {
	for len(data) > 0 {
		if !f.inPayload {
			data, err = f.takeHeader(data)
			if err != nil || !f.inPayload {
				return err
			}
		}
		n := min(int(f.header.Length)-(len(f.buf)-f.payloadStart), len(data))
		part := data[:n]
		data = data[n:]
		if len(f.buf) == 0 && n == int(f.header.Length) && f.header.Fin && !f.header.Masked {
			err = f.finishFrame(part, handle, send) // the usual case on a client needs no copy
		} else {
			f.buf = append(f.buf, part...)
			if len(f.buf)-f.payloadStart == int(f.header.Length) {
				err = f.finishFrame(f.buf, handle, send)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takeHeader consumes header bytes, and checks the header once it is whole.
func (f *Framer) takeHeader(data []byte) (rest []byte, err error) {
	n := copy(f.head[f.headBytes:], data)
	f.reader.Reset(f.head[:f.headBytes+n])
	h, err := ws.ReadHeaderBuffer(&f.reader, f.scratch[:])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		f.headBytes += n
		return nil, nil
	}
	startsMessage := h.OpCode == ws.OpText || h.OpCode == ws.OpBinary
	if startsMessage {
		f.text, f.compressed = h.OpCode == ws.OpText, f.Deflate && h.Rsv1()
	}
	if startsMessage && f.compressed {
		h.Rsv &^= ws.Rsv(true, false, false)
	}
	if err == nil {
		state := ws.State(f.Side)
		if f.fragmented {
			state = state.Set(ws.StateFragmented)
		}
		err = ws.CheckHeader(h, state)
	}
	switch {
	case err != nil:
		return nil, Violation{ws.StatusProtocolError, err.Error()}
	case h.OpCode.IsData() && h.Length > int64(f.Limit-f.payloadStart):
		return nil, tooBig(f.Limit)
	}
	f.header, f.headBytes, f.inPayload = h, 0, true
	return data[n-f.reader.Len():], nil
}

// finishFrame acts on the current frame, whose payload follows the earlier fragments in joined.
func (f *Framer) finishFrame(joined []byte, handle func(Message) error, send func([]byte) error) error {
	payload := joined[f.payloadStart:]
	if f.header.Masked {
		ws.Cipher(payload, f.header.Mask, 0)
	}
	f.inPayload = false
	switch {
	case f.header.OpCode.IsControl():
		return f.control(payload, send)
	case !f.header.Fin:
		f.fragmented, f.payloadStart = true, len(joined)
		return nil
	case f.text && !f.compressed && !utf8.Valid(joined):
		return errNotUTF8
	}
	f.fragmented, f.payloadStart, f.buf = false, 0, f.buf[:0]
	if cap(f.buf) > maxKeptBytes {
		f.buf = nil
	}
	return handle(Message{Text: f.text, Compressed: f.compressed, Data: joined})
}

func (f *Framer) control(payload []byte, send func([]byte) error) (err error) {
	switch f.header.OpCode {
	case ws.OpClose:
		return closeError(payload)
	case ws.OpPing:
		start := len(f.buf)
		f.buf = f.Side.appendFrame(f.buf, ws.OpPong, payload)
		err = send(f.buf[start:])
	}
	f.buf = f.buf[:f.payloadStart]
	return err
}

func closeError(payload []byte) error {
	if len(payload) == 0 {
		return Closed{Code: ws.StatusNoStatusRcvd}
	}
	code, reason := ws.ParseCloseFrameData(payload)
	// Codes such as 1013, "try again later", were registered after the RFC that the library knows.
	if err := ws.CheckCloseFrameData(code, reason); err != nil && !errors.Is(err, ws.ErrProtocolStatusCodeUnknown) {
		return Violation{ws.StatusProtocolError, "close frame: " + err.Error()}
	}
	return Closed{Code: code, Reason: reason}
}

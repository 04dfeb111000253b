package wsframe

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/gobwas/ws"
)

// Side is one end of a connection. It decides which frames are masked.
type Side uint8

// The two ends.
const (
	Server = Side(ws.StateServerSide)
	Client = Side(ws.StateClientSide)
)

// AppendBinary adds a binary message from this side to dst.
func (s Side) AppendBinary(dst, data []byte) []byte { return s.appendFrame(dst, ws.OpBinary, data) }

// AppendText adds a text message from this side to dst. text must be UTF-8.
func (s Side) AppendText(dst, text []byte) []byte { return s.appendFrame(dst, ws.OpText, text) }

// AppendClose adds a close frame from this side to dst. A long reason is cut between two characters.
func (s Side) AppendClose(dst []byte, code ws.StatusCode, reason string) []byte {
	if code == ws.StatusNoStatusRcvd {
		return s.appendFrame(dst, ws.OpClose, nil) // that code stands for an empty body
	}
	reason = reason[:min(len(reason), ws.MaxControlFramePayloadSize-codeSize)]
	return s.appendFrame(dst, ws.OpClose, ws.NewCloseFrameBody(code, strings.ToValidUTF8(reason, "")))
}

// appendFrame writes the header itself, since ws.WriteHeader needs an io.Writer and so an allocation.
func (s Side) appendFrame(dst []byte, op ws.OpCode, payload []byte) []byte {
	const final, masked, length16, length64 = 0x80, 0x80, 126, 127
	var maskBit byte
	if s == Client {
		maskBit = masked
	}
	dst = append(dst, final|byte(op))
	switch n := len(payload); {
	case n < length16:
		dst = append(dst, maskBit|byte(n))
	case n <= math.MaxUint16:
		dst = binary.BigEndian.AppendUint16(append(dst, maskBit|length16), uint16(n))
	default:
		dst = binary.BigEndian.AppendUint64(append(dst, maskBit|length64), uint64(n))
	}
	if s == Server {
		return append(dst, payload...)
	}
	mask := ws.NewMask()
	dst = append(append(dst, mask[:]...), payload...)
	ws.Cipher(dst[len(dst)-len(payload):], mask, 0)
	return dst
}

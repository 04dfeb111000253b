// Package proto holds the messages and the framing of arena's wire protocol,
// which PROTOCOL.md specifies. It is pure: it has no socket, goroutine or clock.
//
// Every message has an Append method, which adds its whole frame to a buffer,
// and a Decode method, which reads the body of a [Frame] of its type.
package proto

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Version is the protocol version that a Join carries.
const Version = 1

// The largest values of a frame's length field, which counts the type and the body.
const (
	MaxClientFrame = 1024
	MaxServerFrame = 65535
)

const lengthSize = 2

// Errors from framing and decoding wrap one of these.
var (
	ErrMalformed = errors.New("malformed frame")
	ErrVersion   = errors.New("unsupported protocol version")
)

// Type says which message a frame holds. The server's types have the high bit set.
type Type uint8

// The core messages.
const (
	TypeJoin       Type = 0x01
	TypeInput      Type = 0x02
	TypeWelcome    Type = 0x81
	TypeState      Type = 0x82
	TypePlayerLeft Type = 0x83
	TypeClose      Type = 0x84
)

// The further messages of a client.
const (
	TypeResume Type = 0x03 + iota
	TypeLeave
	TypeKeepAlive
	TypeSubscribe
	TypeConfigure
	TypeStart
	TypeMove
	TypeCommand
)

// The further messages of a server. A client may skip those that it does not know.
const (
	TypePadding Type = 0x85 + iota
	TypeRefused
	TypeDelta
	TypeNamed
	TypeLobby
	TypeResults
	TypeMissed
	TypeRoster
	TypeEntered
	TypeMoved
	TypeNotice
)

// Message is any message of this package.
type Message interface {
	// Append adds the message's frame to dst.
	Append(dst []byte) []byte
}

// Frame is one message whose body is not decoded yet.
type Frame struct {
	Type Type
	Body []byte
}

// Framer cuts a byte stream into frames, however reads have split or merged them.
// It holds at most one frame, and only the part that has arrived.
type Framer struct {
	// Limit is the longest frame to accept: MaxClientFrame or MaxServerFrame.
	Limit int

	partial []byte
}

// Feed calls handle for each frame that data completes, and stops at the first
// error, after which the stream is unusable. A frame's body is valid only during the call.
func (f *Framer) Feed(data []byte, handle func(Frame) error) error {
	for len(f.partial) > 0 {
		size, err := wireSize(f.partial, f.Limit)
		if err != nil {
			return err
		}
		if len(f.partial) == size {
			whole := f.partial
			f.partial = f.partial[:0]
			if err := handle(frameOf(whole)); err != nil {
				return err
			}
			break
		}
		if len(data) == 0 {
			return nil
		}
		n := min(size-len(f.partial), len(data))
		f.partial, data = append(f.partial, data[:n]...), data[n:]
	}
	for len(data) > 0 {
		size, err := wireSize(data, f.Limit)
		if err != nil {
			return err
		}
		if len(data) < size {
			f.partial = append(f.partial, data...)
			return nil
		}
		if err := handle(frameOf(data[:size])); err != nil {
			return err
		}
		data = data[size:]
	}
	return nil
}

// Partial reports whether the stream so far ends inside a frame.
func (f *Framer) Partial() bool { return len(f.partial) > 0 }

// ReadFrame reads one frame, and not a byte more, for callers that can block.
// It returns io.EOF only between frames.
func ReadFrame(r io.Reader, limit int) (Frame, error) {
	var length [lengthSize]byte
	if _, err := io.ReadFull(r, length[:]); err != nil {
		return Frame{}, err
	}
	size, err := wireSize(length[:], limit)
	if err != nil {
		return Frame{}, err
	}
	whole := make([]byte, size)
	if _, err := io.ReadFull(r, whole[lengthSize:]); errors.Is(err, io.EOF) {
		return Frame{}, io.ErrUnexpectedEOF
	} else if err != nil {
		return Frame{}, err
	}
	return frameOf(whole), nil
}

// wireSize returns how many bytes the frame that starts data needs, as far as data tells.
func wireSize(data []byte, limit int) (int, error) {
	if len(data) < lengthSize {
		return lengthSize, nil
	}
	length := int(binary.BigEndian.Uint16(data))
	if length == 0 || length > limit {
		return 0, fmt.Errorf("%w: length %d is outside 1 to %d", ErrMalformed, length, limit)
	}
	return lengthSize + length, nil
}

func frameOf(whole []byte) Frame {
	return Frame{Type: Type(whole[lengthSize]), Body: whole[lengthSize+1:]}
}

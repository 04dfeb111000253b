package script

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/arena/arena/internal/net/dial"
)

// framing is how a TCP stream is cut into messages: by a length before each, or else by lines.
type framing struct {
	lengthSize int
	order      interface {
		binary.ByteOrder
		binary.AppendByteOrder
	}
}

const framingNames = `"line", "u16be", "u16le", "u32be" or "u32le"`

var framings = map[string]*framing{
	"line":  {},
	"u16be": {2, binary.BigEndian}, "u16le": {2, binary.LittleEndian},
	"u32be": {4, binary.BigEndian}, "u32le": {4, binary.LittleEndian},
}

var errTooLong = fmt.Errorf("a message over the limit of %d bytes", dial.MaxMessage)

func (f *framing) isText() bool { return f.lengthSize == 0 }

func (f *framing) limit() int {
	if f.lengthSize == 2 {
		return math.MaxUint16
	}
	return dial.MaxMessage
}

// append adds a message of at most limit bytes to dst.
func (f *framing) append(dst, message []byte) []byte {
	switch f.lengthSize {
	case 2:
		return append(f.order.AppendUint16(dst, uint16(len(message))), message...)
	case 4:
		return append(f.order.AppendUint32(dst, uint32(len(message))), message...)
	default:
		return append(append(dst, bytes.TrimSuffix(message, []byte("\n"))...), '\n')
	}
}

// cut returns the first message of a stream and the bytes that it takes up, which is 0 until it is whole.
func (f *framing) cut(stream []byte) (message []byte, size int, err error) {
	if f.isText() {
		line, _, whole := bytes.Cut(stream, []byte("\n"))
		switch {
		case len(line) > dial.MaxMessage:
			return nil, 0, errTooLong
		case !whole:
			return nil, 0, nil
		}
		return bytes.TrimSuffix(line, []byte("\r")), len(line) + 1, nil
	}
	if len(stream) < f.lengthSize {
		return nil, 0, nil
	}
	length := uint32(f.order.Uint16(stream))
	if f.lengthSize == 4 {
		length = f.order.Uint32(stream)
	}
	if length > dial.MaxMessage {
		return nil, 0, errTooLong
	}
	if size = f.lengthSize + int(length); len(stream) < size {
		return nil, 0, nil
	}
	return stream[f.lengthSize:size], size, nil
}

// feed calls handle for each message that data completes. It takes and returns the start of an unfinished one.
func (f *framing) feed(partial, data []byte, handle func(message []byte)) ([]byte, error) {
	stream := data
	if len(partial) > 0 {
		stream = append(partial, data...) //nolint:gocritic // the caller gives partial up
	}
	for first := true; len(stream) > 0; first = false {
		message, size, err := f.cut(stream)
		switch {
		case err != nil:
			return nil, err
		case size == 0 && first && len(partial) > 0:
			return stream, nil
		case size == 0:
			return bytes.Clone(stream), nil
		}
		handle(message)
		stream = stream[size:]
	}
	return nil, nil
}

package conn

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/judge/measure"
)

// Raw is the framing that passes bytes on as they come.
const Raw = "raw"

const framingNames = `"line", "u16be", "u16le", "u32be", "u32le", "varint" or "raw"`

var framings = map[string]framing{
	Raw:      {},
	"line":   {lines: true},
	"varint": {varint: true},
	"u16be":  {size: 2, order: binary.BigEndian},
	"u16le":  {size: 2, order: binary.LittleEndian},
	"u32be":  {size: 4, order: binary.BigEndian},
	"u32le":  {size: 4, order: binary.LittleEndian},
}

var errBadLength = errors.New("a length that no message can have")

// framing is how a stream is cut into messages: by lines, or by a length before each.
type framing struct {
	lines  bool
	varint bool
	size   int // of a fixed-size length
	extra  int // what that length counts besides the message
	order  interface {
		binary.ByteOrder
		binary.AppendByteOrder
	}
}

func checkFraming(scheme string, o Options) error {
	f, known := framings[o.Framing]
	if !known {
		return fmt.Errorf(`%s:// needs a framing, as in bot.connect(url, {framing: "line"}): one of %s`, scheme, framingNames)
	}
	if o.LengthIncludesItself && f.size == 0 {
		return fmt.Errorf(`lengthIncludesItself is for a length of fixed size, such as "u16le", and not for %q`, o.Framing)
	}
	return nil
}

func framingOf(o Options) framing {
	f := framings[o.Framing]
	if o.LengthIncludesItself {
		f.extra = f.size
	}
	return f
}

// framer is the layer that cuts a stream into messages.
type framer struct {
	passthrough
	framing framing
	partial []byte
	frame   []byte
	check   framingCheck
}

func newFramer(r *request) layer {
	if r.Framing == Raw {
		return nil
	}
	return &framer{framing: framingOf(r.Options)}
}

func (f *framer) Send(m Message) {
	frame := f.framing.append(f.frame, m.Data)
	f.frame = reusable(frame)
	f.below.Send(Message{Data: frame})
}

func (f *framer) Received(m Message) {
	read := m.Data
	var err error
	f.partial, err = f.framing.feed(f.partial, read, func(data []byte) {
		m.Data, m.Text = data, f.framing.lines
		f.above.Received(m)
	})
	f.check.read(f.framing, read, err == nil && len(f.partial) == 0)
	switch {
	case f.conn.closed:
	case f.check.sure():
		f.above.Closed(swarm.GeneratorError{Cause: measure.WrongFraming, Remedy: f.check.takeHint()})
	case errors.Is(err, errTooLong):
		remedy := cmp.Or(f.check.takeHint(), "that is arena's limit, unless the framing is the wrong one")
		f.above.Closed(swarm.GeneratorError{Cause: errTooLong.Cause, Remedy: remedy})
	case err != nil:
		f.conn.session.Meter.Violation(err.Error(), cmp.Or(f.check.takeHint(), "is the framing the right one?"), m.At)
		f.above.Closed(err)
	}
}

func (f *framer) Close(code int, reason string) {
	if hint := f.check.takeHint(); hint != "" {
		f.conn.session.Meter.Hint("The script's framing may be wrong: " + hint + ".")
	}
	f.below.Close(code, reason)
}

func (f framing) limit() int {
	if f.size == 2 {
		return math.MaxUint16 - f.extra
	}
	return MaxMessage
}

// append adds a message of at most limit bytes to dst.
func (f framing) append(dst, message []byte) []byte {
	length := len(message) + f.extra
	switch {
	case f.lines:
		return append(append(dst, bytes.TrimSuffix(message, []byte("\n"))...), '\n')
	case f.varint:
		dst = binary.AppendUvarint(dst, uint64(length))
	case f.size == 2:
		dst = f.order.AppendUint16(dst, uint16(length))
	default:
		dst = f.order.AppendUint32(dst, uint32(length))
	}
	return append(dst, message...)
}

// cut returns the first message of a stream and the bytes that it takes up, which is 0 until it is whole.
func (f framing) cut(stream []byte) (message []byte, size int, err error) {
	if f.lines {
		return cutLine(stream)
	}
	length, prefix := f.readLength(stream)
	switch {
	case prefix == 0:
		return nil, 0, nil
	case prefix < 0 || length < uint64(f.extra):
		return nil, 0, errBadLength
	case length > uint64(MaxMessage+f.extra):
		return nil, 0, errTooLong
	}
	size = prefix + int(length) - f.extra
	if len(stream) < size {
		return nil, 0, nil
	}
	return stream[prefix:size], size, nil
}

// readLength has the results of binary.Uvarint.
func (f framing) readLength(stream []byte) (length uint64, prefix int) {
	switch {
	case f.varint:
		return binary.Uvarint(stream)
	case len(stream) < f.size:
		return 0, 0
	case f.size == 2:
		return uint64(f.order.Uint16(stream)), f.size
	default:
		return uint64(f.order.Uint32(stream)), f.size
	}
}

func cutLine(stream []byte) (message []byte, size int, err error) {
	line, _, whole := bytes.Cut(stream, []byte("\n"))
	switch {
	case len(line) > MaxMessage:
		return nil, 0, errTooLong
	case !whole:
		return nil, 0, nil
	}
	return bytes.TrimSuffix(line, []byte("\r")), len(line) + 1, nil
}

// feed calls handle for each message that data completes. It takes and returns the start of an unfinished one.
func (f framing) feed(partial, data []byte, handle func(message []byte)) ([]byte, error) {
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

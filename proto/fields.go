package proto

import (
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf8"
)

const maxStringBytes = math.MaxUint8

// writer appends one frame to a buffer.
type writer struct {
	buf   []byte
	start int
}

func beginFrame(dst []byte, t Type) writer {
	return writer{buf: append(dst, 0, 0, byte(t)), start: len(dst)}
}

func (w *writer) u8(v uint8)      { w.buf = append(w.buf, v) }
func (w *writer) u16(v uint16)    { w.buf = binary.BigEndian.AppendUint16(w.buf, v) }
func (w *writer) u32(v uint32)    { w.buf = binary.BigEndian.AppendUint32(w.buf, v) }
func (w *writer) varint(v uint32) { w.buf = binary.AppendUvarint(w.buf, uint64(v)) }

func (w *writer) flag(v bool) {
	if v {
		w.u8(1)
	} else {
		w.u8(0)
	}
}

// str cuts a text that is too long between two characters.
func (w *writer) str(s string) {
	n := min(len(s), maxStringBytes)
	for 0 < n && n < len(s) && !utf8.RuneStart(s[n]) {
		n--
	}
	w.buf = append(append(w.buf, byte(n)), s[:n]...)
}

// finish panics on a frame that is too long, because a wrapped length would corrupt the whole stream.
func (w *writer) finish() []byte {
	length := len(w.buf) - w.start - lengthSize
	if length > MaxServerFrame {
		panic(fmt.Sprintf("proto: a frame of %d bytes is over the limit of %d", length, MaxServerFrame))
	}
	binary.BigEndian.PutUint16(w.buf[w.start:], uint16(length))
	return w.buf
}

// reader takes fields from a body. After a problem it yields zeros, so that a
// decoder reads straight through and asks once, at the end.
type reader struct {
	rest    []byte
	problem string
}

func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.rest, r.problem = nil, "is cut short"
		return nil
	}
	field := r.rest[:n]
	r.rest = r.rest[n:]
	return field
}

func (r *reader) number(size int) (v uint32) {
	for _, b := range r.take(size) {
		v = v<<8 | uint32(b)
	}
	return v
}

func (r *reader) u8() uint8   { return uint8(r.number(1)) }
func (r *reader) u16() uint16 { return uint16(r.number(2)) }
func (r *reader) u32() uint32 { return r.number(4) }

func (r *reader) varint() uint32 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 || v > math.MaxUint32 {
		r.rest, r.problem = nil, "has a bad varint"
		return 0
	}
	r.take(n)
	return uint32(v)
}

func (r *reader) flag() bool {
	v := r.u8()
	if v > 1 {
		r.problem = "has a flag that is neither 0 nor 1"
	}
	return v == 1
}

// list reads a u16 count, then that many items of varying size.
func list[T any](r *reader, item func() T) (items []T) {
	for n := r.u16(); n > 0 && r.problem == ""; n-- {
		items = append(items, item())
	}
	return items
}

func (r *reader) str() string {
	text := r.take(int(r.u8()))
	if !utf8.Valid(text) {
		r.problem = "has text that is not UTF-8"
	}
	return string(text)
}

// records returns the bytes of a list: a u16 count, then records of one size.
func (r *reader) records(size int) []byte { return r.take(int(r.u16()) * size) }

func (r *reader) finish(message string) error {
	switch {
	case r.problem != "":
		return fmt.Errorf("%w: %s %s", ErrMalformed, message, r.problem)
	case len(r.rest) > 0:
		return fmt.Errorf("%w: %s has %d trailing bytes", ErrMalformed, message, len(r.rest))
	}
	return nil
}

// appendRaw adds a frame whose body is not made of fields.
func appendRaw(dst []byte, t Type, body []byte) []byte {
	w := beginFrame(dst, t)
	w.buf = append(w.buf, body...)
	return w.finish()
}

func decodeEmpty(body []byte, message string) error {
	r := reader{rest: body}
	return r.finish(message)
}

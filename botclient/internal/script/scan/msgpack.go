package scan

import (
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/tinylib/msgp/msgp"
)

var errTruncated = errors.New("it ends in the middle of a value")

// ScanMessagePack checks the value that data begins with, and returns what follows it.
func (d *Document) ScanMessagePack(data string) (rest string, err error) {
	if uint64(len(data)) > math.MaxUint32 {
		return "", errTooLong
	}
	d.reset(data, false)
	after, err := (*scanner)(d).value(Bytes(data), 0)
	return View(after), err
}

// nextMessagePack is as nextJSON. The scan has checked the message, so the library's readers cannot fail.
func nextMessagePack(message string, at uint32) (token Token, end uint32) {
	data := Bytes(message[at:])
	if size := uint32(shortSize[data[0]]); size > 0 && data[0]&fixstrMask == fixstr {
		return Token{Kind: String, Start: at + 1, End: at + size}, at + size
	} else if size > 0 {
		return Token{Kind: Encoded, Start: at, End: at + size}, at + size
	}
	switch msgp.NextType(data) {
	case msgp.ArrayType:
		return Token{Kind: Array, Start: at}, 0
	case msgp.MapType:
		return Token{Kind: Object, Start: at}, 0
	case msgp.StrType:
		text, rest, _ := msgp.ReadStringZC(data)
		end = uint32(len(message) - len(rest))
		return Token{Kind: String, Start: end - uint32(len(text)), End: end}, end
	default:
		rest, _ := msgp.Skip(data)
		end = uint32(len(message) - len(rest))
		return Token{Kind: Encoded, Start: at, End: end}, end
	}
}

func messagePackValue(scalar []byte) Value {
	switch msgp.NextType(scalar) {
	case msgp.NilType:
		return Value{Kind: Null}
	case msgp.BoolType:
		truth, _, _ := msgp.ReadBoolBytes(scalar)
		return Truth(truth)
	case msgp.IntType:
		n, _, _ := msgp.ReadInt64Bytes(scalar)
		return Int(n)
	case msgp.UintType:
		n, _, _ := msgp.ReadUint64Bytes(scalar)
		return Uint(n)
	case msgp.Float32Type, msgp.Float64Type:
		n, _, _ := msgp.ReadFloat64Bytes(scalar)
		return Float(n)
	case msgp.BinType:
		payload, _, _ := msgp.ReadBytesZC(scalar)
		return Value{Kind: Binary, Text: View(payload)}
	default:
		kind, payload, _ := splitExtension(scalar)
		return Value{Kind: Extension, Int: int64(kind), Text: View(payload)}
	}
}

// messagePackKey names a key that JavaScript has no name for. The format allows any value as a key.
func messagePackKey(key Value, encoded string) string {
	switch {
	case key.Kind != Binary:
		return hex.EncodeToString(Bytes(encoded))
	case utf8.ValidString(key.Text):
		return key.Text
	default:
		return hex.EncodeToString(Bytes(key.Text))
	}
}

// scanner checks a message. Each method takes what is left of it, and returns what is left after its value.
type scanner Document

// shortSize holds the size of the values whose first byte gives it, which are most. It is 0 for the others.
var shortSize = func() (size [256]uint8) {
	var probe [32]byte // the longest is a string of 31 bytes
	for lead := range size {
		probe[0] = byte(lead)
		switch kind := msgp.NextType(probe[:]); kind {
		case msgp.IntType, msgp.UintType, msgp.Float32Type, msgp.Float64Type, msgp.BoolType, msgp.NilType, msgp.StrType:
			rest, _ := msgp.Skip(probe[:])
			if kind != msgp.StrType || lead < str8 {
				size[lead] = uint8(len(probe) - len(rest))
			}
		}
	}
	return size
}()

// str8 is the first of the types of string whose length follows their first byte.
const str8 = 0xd9

// A string of up to 31 bytes has its length in the low bits of its first byte.
const fixstr, fixstrMask = 0xa0, 0xe0

// skipShort steps over up to so many values that shortSize knows, as far as data holds them whole.
func skipShort(data []byte, count uint64) (rest []byte, left uint64) {
	at := 0
	for ; count > 0 && at < len(data); count-- {
		end := at + int(shortSize[data[at]])
		if end == at || end > len(data) {
			break
		}
		at = end
	}
	return data[at:], count
}

func (s *scanner) value(data []byte, depth int) ([]byte, error) {
	if len(data) == 0 {
		return nil, errTruncated
	}
	switch kind := msgp.NextType(data); kind {
	case msgp.ArrayType, msgp.MapType:
		return s.container(data, depth, kind == msgp.MapType)
	case msgp.InvalidType:
		return nil, errors.New("it has the type c1, which is never used")
	}
	rest, err := msgp.Skip(data)
	if err != nil {
		return nil, errTruncated
	}
	kind, payload, isExtension := splitExtension(data[:len(data)-len(rest)])
	if isExtension && kind == msgp.MsgTimeExtension && !slices.Contains([]int{4, 8, 12}, len(payload)) {
		return nil, errors.New("a timestamp has neither 4, 8 nor 12 bytes")
	}
	return rest, nil
}

func (s *scanner) container(data []byte, depth int, isMap bool) (rest []byte, err error) {
	if depth == MaxDepth {
		return nil, ErrTooDeep
	}
	var count uint32
	if isMap {
		count, rest, err = msgp.ReadMapHeaderBytes(data)
	} else {
		count, rest, err = msgp.ReadArrayHeaderBytes(data)
	}
	if err != nil {
		return nil, errTruncated
	}
	place := (*Document)(s).open(len(s.data) - len(rest))
	tokens := uint64(count)
	if isMap {
		tokens *= 2
	}
	for ; tokens > 0; tokens-- {
		if rest, tokens = skipShort(rest, tokens); tokens == 0 {
			break
		}
		if rest, err = s.value(rest, depth+1); err != nil {
			return nil, err
		}
	}
	(*Document)(s).close(place, int(count), len(s.data)-len(rest))
	return rest, nil
}

// splitExtension takes a whole scalar. The library's own readers give some types meanings that the format does not.
func splitExtension(scalar []byte) (kind int8, payload []byte, ok bool) {
	var header int
	switch scalar[0] {
	case 0xd4, 0xd5, 0xd6, 0xd7, 0xd8: // fixext 1 to 16
		header = 2
	case 0xc7: // ext 8
		header = 3
	case 0xc8: // ext 16
		header = 4
	case 0xc9: // ext 32
		header = 6
	default:
		return 0, nil, false
	}
	return int8(scalar[header-1]), scalar[header:], true
}

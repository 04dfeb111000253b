// Package msgpack converts between MessagePack and JavaScript values, as @msgpack/msgpack does.
package msgpack

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dop251/goja"
	"github.com/tinylib/msgp/msgp"

	"github.com/arena/arena/botclient/internal/script/lazy"
)

var (
	errTruncated = errors.New("it ends in the middle of a value")
	errTooDeep   = fmt.Errorf("it is nested over %d deep", lazy.MaxDepth)
)

// Codec serves one runtime.
type Codec struct {
	builder   *lazy.Builder
	extension *goja.Object // the prototype of decoded extensions, by which Encode knows them
	index     lazy.Index
}

// NewCodec returns a Codec for the builder's runtime.
func NewCodec(b *lazy.Builder) *Codec { return &Codec{builder: b, extension: b.VM.NewObject()} }

// Decode checks all of data at once, so that no later read of the result can fail. It does not keep data.
func (c *Codec) Decode(data []byte) (goja.Value, error) {
	if uint64(len(data)) > math.MaxUint32 {
		return nil, errors.New("it is over 4 GiB")
	}
	c.index.Reset()
	s := scanner{size: len(data), index: &c.index}
	rest, err := s.value(data, 0)
	if err != nil {
		return nil, err
	}
	if len(rest) > 0 {
		return nil, errors.New("more bytes follow its value")
	}
	return c.index.Document(string(data), (*format)(c)).Value(c.builder), nil
}

// scanner checks a message. Each method takes what is left of it, and returns what is left after its value.
type scanner struct {
	size  int // of the message
	index *lazy.Index
}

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

// skipShort steps over a value that shortSize knows, if data holds all of it.
func skipShort(data []byte) (rest []byte, ok bool) {
	if len(data) == 0 {
		return nil, false
	}
	size := int(shortSize[data[0]])
	if size == 0 || size > len(data) {
		return nil, false
	}
	return data[size:], true
}

func (s *scanner) value(data []byte, depth int) ([]byte, error) {
	if rest, ok := skipShort(data); ok {
		return rest, nil
	}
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
	if depth == lazy.MaxDepth {
		return nil, errTooDeep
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
	place := s.index.Open(s.size - len(rest))
	for range count {
		if isMap {
			rest, err = s.key(rest, depth)
		}
		if err == nil {
			rest, err = s.value(rest, depth+1)
		}
		if err != nil {
			return nil, err
		}
	}
	s.index.Close(place, int(count), s.size-len(rest))
	return rest, nil
}

func (s *scanner) key(data []byte, depth int) ([]byte, error) {
	if rest, ok := skipShort(data); ok {
		return rest, nil
	}
	if len(data) > 0 && shortSize[data[0]] == 0 && msgp.NextType(data) != msgp.StrType {
		return nil, errors.New("a map's key is neither a string nor a number")
	}
	return s.value(data, depth)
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

// Package msgpack converts between MessagePack and JavaScript values, as @msgpack/msgpack does.
package msgpack

import (
	"encoding/binary"
	"errors"

	"github.com/dop251/goja"
	"github.com/tinylib/msgp/msgp"

	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/botclient/internal/script/scan"
)

// Codec serves one runtime.
type Codec struct {
	builder   *lazy.Builder
	extension *goja.Object // the prototype of decoded extensions, by which Encode knows them
	scanned   scan.Document
}

// NewCodec returns a Codec for the builder's runtime.
func NewCodec(b *lazy.Builder) *Codec { return &Codec{builder: b, extension: b.VM.NewObject()} }

// Decode checks all of data at once, so that no later read of the result can fail. It does not keep data.
func (c *Codec) Decode(data []byte) (goja.Value, error) {
	rest, err := c.scanned.ScanMessagePack(string(data))
	if err != nil {
		return nil, err
	}
	if rest != "" {
		return nil, errors.New("more bytes follow its value")
	}
	return lazy.NewDocument(&c.scanned, (*format)(c)).Value(c.builder), nil
}

// format is a Codec as a lazy.Format.
type format Codec

func (f *format) Key(key scan.Value) string { return f.builder.Scalar(key).String() }

func (f *format) Value(b *lazy.Builder, v scan.Value) goja.Value {
	switch {
	case v.Kind != scan.Extension:
		return b.Scalar(v)
	case v.Int == msgp.MsgTimeExtension:
		return b.Date(timestampMilliseconds(scan.Bytes(v.Text)))
	}
	extension := b.VM.CreateObject(f.extension)
	_ = extension.Set("type", v.Int) // a new object takes any property
	_ = extension.Set("data", b.Bytes([]byte(v.Text)))
	return extension
}

func timestampMilliseconds(payload []byte) float64 {
	var seconds int64
	var nanoseconds uint32
	switch len(payload) {
	case 4:
		seconds = int64(binary.BigEndian.Uint32(payload))
	case 8:
		both := binary.BigEndian.Uint64(payload)
		seconds, nanoseconds = int64(both&(1<<34-1)), uint32(both>>34)
	default:
		seconds, nanoseconds = int64(binary.BigEndian.Uint64(payload[4:])), binary.BigEndian.Uint32(payload)
	}
	return float64(seconds)*1e3 + float64(nanoseconds/1e6)
}

package msgpack

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"time"

	"github.com/dop251/goja"
	"github.com/tinylib/msgp/msgp"

	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/botclient/internal/script/scan"
)

// Encode returns value as MessagePack. It can run the script's getters, and so panic with their exceptions.
func (c *Codec) Encode(value goja.Value) ([]byte, error) {
	return c.append(make([]byte, 0, 64), value, 0)
}

func (c *Codec) append(out []byte, value goja.Value, depth int) ([]byte, error) {
	if len(out) > lazy.MaxEncoded {
		return nil, lazy.ErrTooLarge
	}
	if object, ok := value.(*goja.Object); ok {
		return c.appendObject(out, object, depth)
	}
	switch {
	case value == nil || goja.IsUndefined(value) || goja.IsNull(value):
		return msgp.AppendNil(out), nil
	case goja.IsString(value):
		return msgp.AppendString(out, value.String()), nil
	case goja.IsNumber(value):
		return appendNumber(out, value.ToFloat()), nil
	case goja.IsBigInt(value):
		return appendBigInt(out, value.Export().(*big.Int))
	case value.ExportType() == reflect.TypeFor[bool]():
		return msgp.AppendBool(out, value.ToBoolean()), nil
	default:
		return nil, errors.New("MessagePack has no symbols")
	}
}

func appendNumber(out []byte, n float64) []byte {
	switch {
	case n != math.Trunc(n) || math.Abs(n) > lazy.MaxSafeInteger:
		return msgp.AppendFloat64(out, n)
	case n < 0:
		return msgp.AppendInt64(out, int64(n))
	default:
		return msgp.AppendUint64(out, uint64(n))
	}
}

func appendBigInt(out []byte, n *big.Int) ([]byte, error) {
	switch {
	case n.IsUint64():
		return msgp.AppendUint64(out, n.Uint64()), nil
	case n.IsInt64():
		return msgp.AppendInt64(out, n.Int64()), nil
	default:
		return nil, errors.New("MessagePack has no integers of over 64 bits")
	}
}

func (c *Codec) appendObject(out []byte, object *goja.Object, depth int) ([]byte, error) {
	if depth == scan.MaxDepth {
		return nil, fmt.Errorf("%w: does it hold itself?", scan.ErrTooDeep)
	}
	if lazy.IsArray(object) {
		return c.appendArray(out, object, depth)
	}
	if data, ok := c.builder.AsBytes(object); ok {
		return msgp.AppendBytes(out, data), nil
	}
	switch {
	case object.ClassName() == "Function":
		return nil, errors.New("MessagePack has no functions")
	case object.ClassName() == "Date":
		moment, valid := object.Export().(time.Time)
		if !valid {
			return nil, errors.New("a Date in it is invalid")
		}
		return msgp.AppendTimeExt(out, moment), nil
	case object.Prototype() == c.extension:
		data, _ := c.builder.AsBytes(object.Get("data"))
		return msgp.AppendExtension(out, &msgp.RawExtension{Type: int8(object.Get("type").ToInteger()), Data: data})
	default:
		return c.appendMap(out, lazy.Entries(c.builder.VM, object), depth)
	}
}

func (c *Codec) appendArray(out []byte, array *goja.Object, depth int) (_ []byte, err error) {
	length := lazy.Length(array)
	out = msgp.AppendArrayHeader(out, uint32(length))
	for i := int64(0); i < length && err == nil; i++ {
		out, err = c.append(out, array.GetIdx(i), depth+1)
	}
	return out, err
}

func (c *Codec) appendMap(out []byte, entries []lazy.Entry, depth int) (_ []byte, err error) {
	out = msgp.AppendMapHeader(out, uint32(len(entries)))
	for _, entry := range entries {
		out, err = c.append(out, entry.Key, depth+1)
		if err == nil {
			out, err = c.append(out, entry.Value, depth+1)
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

package protobuf

import (
	"fmt"
	"math"
	"math/big"
	"reflect"

	"github.com/dop251/goja"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/botclient/internal/script/protoscan"
	"github.com/arena/arena/internal/text/suggest"
)

// appendScalar adds one value that is no message, without a tag.
func (c *Codec) appendScalar(out []byte, f *protoscan.Field, value goja.Value) ([]byte, error) {
	if len(out) > lazy.MaxEncoded {
		return nil, lazy.ErrTooLarge
	}
	switch f.Kind {
	case protoreflect.StringKind:
		if !goja.IsString(value) {
			return nil, wants(f, "a string", value)
		}
		return protowire.AppendString(out, value.String()), nil
	case protoreflect.BytesKind:
		data, ok := c.builder.AsBytes(value)
		if !ok {
			return nil, wants(f, "a Uint8Array", value)
		}
		return protowire.AppendBytes(out, data), nil
	}
	n, err := numberBits(f, value)
	return f.AppendBits(out, n), err
}

func numberBits(f *protoscan.Field, value goja.Value) (uint64, error) {
	switch f.Kind {
	case protoreflect.BoolKind:
		if value == nil || value.ExportType() != reflect.TypeFor[bool]() {
			return 0, wants(f, "true or false", value)
		}
		return protowire.EncodeBool(value.ToBoolean()), nil
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		if !goja.IsNumber(value) {
			return 0, wants(f, "a number", value)
		}
		if f.Kind == protoreflect.FloatKind {
			return uint64(math.Float32bits(float32(value.ToFloat()))), nil
		}
		return math.Float64bits(value.ToFloat()), nil
	case protoreflect.EnumKind:
		if goja.IsString(value) {
			return enumNumber(f, value.String())
		}
	}
	n, ok := integer(value)
	if !ok || !fits(n, f.Kind) {
		return 0, wants(f, "a whole number that fits its type, "+f.Kind.String(), value)
	}
	switch {
	case f.Kind == protoreflect.Sint32Kind || f.Kind == protoreflect.Sint64Kind:
		return protowire.EncodeZigZag(n.Int64()), nil
	case n.Sign() < 0:
		return uint64(n.Int64()), nil
	default:
		return n.Uint64(), nil
	}
}

func enumNumber(f *protoscan.Field, name string) (uint64, error) {
	values := f.Descriptor.Enum().Values()
	if value := values.ByName(protoreflect.Name(name)); value != nil {
		return uint64(value.Number()), nil
	}
	names := make([]string, values.Len())
	for i := range names {
		names[i] = string(values.Get(i).Name())
	}
	return 0, fmt.Errorf("%s has no value %.40q: %.300s", f.Descriptor.Enum().FullName(), name, suggest.Among(name, names))
}

// integer also takes digits in a string, which is how an id comes from a CSV file or is a map's key.
func integer(value goja.Value) (*big.Int, bool) {
	const maxDigits = 21
	switch {
	case goja.IsNumber(value):
		n := value.ToFloat()
		if n != math.Trunc(n) || math.IsInf(n, 0) {
			return nil, false
		}
		if math.Abs(n) <= lazy.MaxSafeInteger {
			return big.NewInt(int64(n)), true
		}
		whole, _ := big.NewFloat(n).Int(nil)
		return whole, true
	case goja.IsBigInt(value):
		return value.Export().(*big.Int), true
	case goja.IsString(value) && len(value.String()) <= maxDigits:
		return new(big.Int).SetString(value.String(), 10)
	default:
		return nil, false
	}
}

func fits(n *big.Int, kind protoreflect.Kind) bool {
	switch kind {
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return n.IsUint64()
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return n.IsInt64()
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return n.IsUint64() && n.Uint64() <= math.MaxUint32
	default:
		return n.IsInt64() && n.Int64() >= math.MinInt32 && n.Int64() <= math.MaxInt32
	}
}

func wants(f *protoscan.Field, what string, got goja.Value) error {
	return fmt.Errorf("%s.%s must be %s, not %s", f.Descriptor.ContainingMessage().FullName(), f.Name, what, describe(got))
}

// describe names a wrong value. It shows no string, which could be a secret.
func describe(value goja.Value) string {
	object, isObject := value.(*goja.Object)
	switch {
	case value == nil:
		return "undefined"
	case isObject && lazy.IsArray(object):
		return "an array"
	case isObject:
		return "an object"
	case goja.IsString(value):
		return "a string"
	default:
		return fmt.Sprintf("%.40s", value)
	}
}

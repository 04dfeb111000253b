package field

import (
	"strconv"

	"github.com/tinylib/msgp/msgp"

	"github.com/arena/arena/botclient/internal/script/scan"
)

// JSON returns the Codec of a JSON value. It leaves what follows the value alone.
func JSON() Codec { return new(jsonCodec) }

// MessagePack returns the Codec of a MessagePack value. It leaves what follows the value alone.
func MessagePack() Codec { return new(messagePackCodec) }

type (
	jsonCodec        struct{ document }
	messagePackCodec struct{ document }
)

func (*jsonCodec) Name() string        { return "JSON" }
func (*messagePackCodec) Name() string { return "MessagePack" }

func (c *jsonCodec) Read(message []byte) error {
	c.message = message
	_, err := c.scanned.ScanJSON(scan.View(message))
	return err
}

func (c *messagePackCodec) Read(message []byte) error {
	c.message = message
	_, err := c.scanned.ScanMessagePack(scan.View(message))
	return err
}

func (c *jsonCodec) Set(out []byte, path Path, n int64) ([]byte, bool) {
	return c.replace(out, path, func(out []byte, _ string) []byte { return strconv.AppendInt(out, n, 10) })
}

// Set keeps a float a float, for a server that reads no other type there.
func (c *messagePackCodec) Set(out []byte, path Path, n int64) ([]byte, bool) {
	return c.replace(out, path, func(out []byte, old string) []byte {
		switch kind := msgp.NextType(scan.Bytes(old)); {
		case kind == msgp.Float32Type:
			return msgp.AppendFloat32(out, float32(n))
		case kind == msgp.Float64Type:
			return msgp.AppendFloat64(out, float64(n))
		case n < 0:
			return msgp.AppendInt64(out, n)
		default:
			return msgp.AppendUint64(out, uint64(n))
		}
	})
}

// document is what JSON and MessagePack have in common.
type document struct {
	message []byte
	scanned scan.Document
}

func (*document) Resolve(Path) error { return nil }

func (d *document) Get(path Path) scan.Value { return d.scanned.Value(d.find(d.scanned.Root(), path)) }

func (d *document) replace(out []byte, path Path, appendNumber func(out []byte, old string) []byte) ([]byte, bool) {
	old := d.find(d.scanned.Root(), path)
	if d.scanned.Value(old).Kind != scan.Number {
		return out, false
	}
	out = appendNumber(append(out, d.message[:old.Start]...), d.scanned.Raw(old))
	return append(out, d.message[old.End:]...), true
}

// find returns the token at the end of a path, or one of the kind Absent.
func (d *document) find(at scan.Token, path Path) scan.Token {
	for i := range path {
		switch at.Kind {
		case scan.Object:
			at = d.property(at, &path[i])
		case scan.Array:
			at = d.element(at, &path[i])
		default:
			return scan.Token{}
		}
	}
	return at
}

// property takes the last of two with the same key, as the decoders do.
func (d *document) property(object scan.Token, step *Step) (found scan.Token) {
	members := d.scanned.Members(object)
	for range d.scanned.Len(object) {
		key, value := members.Next(), members.Next()
		if key.Kind == scan.String && step.namesText(d.scanned.Raw(key)) || key.Kind != scan.String && step.names(d.scanned.Key(key)) {
			found = value
		}
	}
	return found
}

func (d *document) element(array scan.Token, step *Step) scan.Token {
	members, length := d.scanned.Members(array), d.scanned.Len(array)
	position, isPosition := step.position(length)
	for i := range length {
		if element := members.Next(); (isPosition && i == position) || (step.where != nil && d.meets(element, step.where)) {
			return element
		}
	}
	return scan.Token{}
}

func (d *document) meets(element scan.Token, where []Condition) bool {
	for i := range where {
		if !where[i].Accepts(d.scanned.Value(d.find(element, where[i].Path))) {
			return false
		}
	}
	return true
}

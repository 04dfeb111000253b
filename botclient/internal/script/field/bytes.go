package field

import (
	"errors"
	"math"
	"regexp"
	"strconv"

	"github.com/arena/arena/botclient/internal/script/scan"
)

// Bytes returns the Codec of numbers at fixed offsets. Its paths are a type and an offset, as in "u32le@4".
func Bytes() Codec { return new(bytesCodec) }

type bytesCodec struct{ message []byte }

// layout is where a number is, and how it is written.
type layout struct {
	class        byte // 'u', 'i' or 'f'
	bigEndian    bool
	offset, size int
}

var (
	layoutSyntax = regexp.MustCompile(`^([ui]8|[ui]16[lb]e|[uif](?:32|64)[lb]e)@(\d{1,7})$`)
	layoutSizes  = map[byte]int{'8': 1, '1': 2, '3': 4, '6': 8} // by the first digit of the bits

	errLayout = errors.New(`it must be a type and an offset, as in "u32le@4". ` +
		"The types are u8 and i8, and u16, i16, u32, i32, u64, i64, f32 and f64 with le or be")
)

func (*bytesCodec) Name() string { return "bytes" }

func (*bytesCodec) Resolve(path Path) error {
	if len(path) != 1 {
		return errLayout
	}
	parts := layoutSyntax.FindStringSubmatch(path[0].key)
	if parts == nil {
		return errLayout
	}
	kind := parts[1]
	offset, err := strconv.Atoi(parts[2])
	path[0].layout = layout{class: kind[0], bigEndian: kind[len(kind)-2:] == "be", offset: offset, size: layoutSizes[kind[1]]}
	return err
}

func (c *bytesCodec) Read(message []byte) error {
	c.message = message
	return nil
}

// at returns the offset of the number's ith byte, counted from the least significant.
func (l *layout) at(i int) int {
	if l.bigEndian {
		return l.offset + l.size - 1 - i
	}
	return l.offset + i
}

func (c *bytesCodec) Get(path Path) scan.Value {
	l := &path[0].layout
	if l.offset+l.size > len(c.message) {
		return scan.Value{}
	}
	var bits uint64
	for i := range l.size {
		bits |= uint64(c.message[l.at(i)]) << (8 * i)
	}
	switch unused := 64 - 8*l.size; {
	case l.class == 'u':
		return scan.Uint(bits)
	case l.class == 'i':
		return scan.Int(int64(bits<<unused) >> unused)
	case l.size == 4:
		return scan.Float(float64(math.Float32frombits(uint32(bits))))
	default:
		return scan.Float(math.Float64frombits(bits))
	}
}

// Set lets n wrap in an integer that is too small for it, as a DataView does.
func (c *bytesCodec) Set(out []byte, path Path, n int64) ([]byte, bool) {
	l := &path[0].layout
	if l.offset+l.size > len(c.message) {
		return out, false
	}
	bits := uint64(n)
	if l.class == 'f' && l.size == 4 {
		bits = uint64(math.Float32bits(float32(n)))
	} else if l.class == 'f' {
		bits = math.Float64bits(float64(n))
	}
	start := len(out)
	out = append(out, c.message...)
	for i := range l.size {
		out[start+l.at(i)] = byte(bits >> (8 * i))
	}
	return out, true
}

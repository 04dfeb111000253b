package conn

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestFramingsSurviveAnySplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := framings[rapid.SampledFrom([]string{"line", "u16be", "u16le", "u32be", "u32le", "varint"}).Draw(t, "framing")]
		if rapid.Bool().Draw(t, "the length includes itself") {
			f.extra = f.size
		}
		element := rapid.Byte().Filter(func(b byte) bool { return !f.lines || (b != '\n' && b != '\r') })
		sent := rapid.SliceOf(rapid.SliceOfN(element, 0, 300)).Draw(t, "messages")
		var stream, partial []byte
		for _, message := range sent {
			stream = f.append(stream, message)
		}
		var got [][]byte
		for part := range slices.Chunk(stream, rapid.IntRange(1, 400).Draw(t, "read size")) {
			var err error
			if partial, err = f.feed(partial, part, func(m []byte) { got = append(got, bytes.Clone(m)) }); err != nil {
				t.Fatal(err)
			}
			clear(part) // as the poller reuses its buffer
		}
		if !slices.EqualFunc(got, sent, bytes.Equal) || partial != nil {
			t.Fatalf("got %x and %x, want %x", got, partial, sent)
		}
	})
}

func TestFramingsOnTheWire(t *testing.T) {
	for name, want := range map[string]string{
		"line": "hi\n", "u16be": "\x00\x03hi\n", "u16le": "\x03\x00hi\n", "u32be": "\x00\x00\x00\x03hi\n", "u32le": "\x03\x00\x00\x00hi\n",
	} {
		if got := framings[name].append(nil, []byte("hi\n")); string(got) != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if line, size, _ := framings["line"].cut([]byte("hi\r\nrest")); string(line) != "hi" || size != 4 {
		t.Errorf("CRLF: got %q in %d bytes", line, size)
	}
}

func TestAnOverlongMessageIsRefusedBeforeItsEnd(t *testing.T) {
	for name, start := range map[string][]byte{"u32be": {0, 0x10, 0, 1}, "u32le": {0xff, 0xff, 0xff, 0xff}, "line": make([]byte, 1<<20+1)} {
		if _, err := framings[name].feed(nil, start, nil); !errors.Is(err, errTooLong) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// Any bytes, read in any parts, give the messages and the error that they give in one read.
func FuzzFraming(f *testing.F) {
	f.Add([]byte("\x00\x03hi\n\x02ab"), uint8(2))
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		for _, options := range allFramings() {
			whole, wholeErr := readInParts(framingOf(options), stream, len(stream)+1)
			split, splitErr := readInParts(framingOf(options), stream, int(size)+1)
			if !slices.Equal(whole, split) || !errors.Is(wholeErr, splitErr) {
				t.Fatalf("%s: in one read %q, %v; in several %q, %v", options.Framing, whole, wholeErr, split, splitErr)
			}
		}
	})
}

func readInParts(f framing, stream []byte, size int) (messages []string, err error) {
	var partial []byte
	for part := range slices.Chunk(stream, size) {
		partial, err = f.feed(partial, part, func(m []byte) { messages = append(messages, string(m)) })
		if err != nil {
			break
		}
	}
	return messages, err
}

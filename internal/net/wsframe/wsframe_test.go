package wsframe

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsflate"
	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// frameFor encodes with the library, so that the two codecs check each other.
func frameFor(reader Side, op ws.OpCode, final bool, payload string) []byte {
	frame := ws.NewFrame(op, final, []byte(payload))
	if reader == Server {
		frame = ws.MaskFrame(frame)
	}
	return ws.MustCompileFrame(frame)
}

// decode reads one frame with the library, as the other end of sender would.
func decode(sender Side, frame []byte) string {
	r := bytes.NewReader(frame)
	h, err := ws.ReadHeader(r)
	if err != nil || !h.Fin || h.Masked != (sender == Client) || h.Length != int64(r.Len()) {
		return fmt.Sprintf("bad frame %x", frame)
	}
	payload := bytes.Clone(frame[len(frame)-r.Len():])
	ws.Cipher(payload, h.Mask, 0)
	return event(h.OpCode, string(payload))
}

func event(op ws.OpCode, payload string) string { return fmt.Sprintf("%d:%s", op, payload) }

// transcript lists what a framer called back with.
type transcript struct {
	side   Side
	events []string
}

func (t *transcript) handle(m Message) error {
	t.events = append(t.events, event(map[bool]ws.OpCode{true: ws.OpText, false: ws.OpBinary}[m.Text], string(m.Data)))
	return nil
}

func (t *transcript) send(frame []byte) error {
	t.events = append(t.events, decode(t.side, frame))
	return nil
}

// feed returns what a framer makes of a stream that is read size bytes at a time.
func feed(f Framer, stream []byte, size int) (events []string, err error) {
	t := transcript{side: f.Side}
	for read := range slices.Chunk(stream, size) {
		if err = f.Feed(read, t.handle, t.send); err != nil {
			break
		}
	}
	return t.events, err
}

func TestAnyFragmentsPingsAndReadsGiveTheSameMessages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := rapid.SampledFrom([]Side{Server, Client}).Draw(t, "side")
		var stream []byte
		var want []string
		for _, text := range rapid.SliceOf(rapid.StringN(0, 200, 400)).Draw(t, "messages") {
			kind := rapid.SampledFrom([]ws.OpCode{ws.OpText, ws.OpBinary}).Draw(t, "kind")
			for op, rest, final := kind, text, false; !final; op = ws.OpContinuation {
				if rapid.Bool().Draw(t, "ping") {
					ping := rapid.StringN(0, 125, 125).Draw(t, "payload")
					stream = slices.Concat(stream, frameFor(side, ws.OpPing, true, ping), frameFor(side, ws.OpPong, true, ping))
					want = append(want, event(ws.OpPong, ping))
				}
				n := len(rest)
				if final = rapid.Bool().Draw(t, "final"); !final {
					n = rapid.IntRange(0, n).Draw(t, "cut")
				}
				stream, rest = append(stream, frameFor(side, op, final, rest[:n])...), rest[n:]
			}
			want = append(want, event(kind, text))
		}
		got, err := feed(Framer{Side: side, Limit: 400}, stream, rapid.IntRange(1, 2000).Draw(t, "read size"))
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestViolations(t *testing.T) {
	for name, test := range map[string]struct {
		side   Side
		stream string
		code   ws.StatusCode
	}{
		"unmasked to a server":    {Server, "\x82\x00", 1002},
		"masked to a client":      {Client, "\x82\x80mask", 1002},
		"reserved bit":            {Client, "\xc2\x00", 1002},
		"reserved opcode":         {Client, "\x83\x00", 1002},
		"stray continuation":      {Client, "\x80\x00", 1002},
		"message inside another":  {Client, "\x02\x00\x82\x00", 1002},
		"fragmented ping":         {Client, "\x09\x00", 1002},
		"long ping":               {Client, "\x89\x7e\x00\x7e", 1002},
		"negative length":         {Client, "\x82\x7f\xff\xff\xff\xff\xff\xff\xff\xff", 1002},
		"half a close code":       {Client, "\x88\x01\x03", 1002},
		"close reason not UTF-8":  {Client, "\x88\x03\x03\xe8\xff", 1002},
		"text not UTF-8":          {Client, "\x81\x01\xff", 1007},
		"too long, with no body":  {Client, "\x82\x05", 1009},
		"huge, after a fragment":  {Client, "\x02\x01a\x80\x7f\x7f\xff\xff\xff\xff\xff\xff\xff", 1009},
		"too long once it is one": {Client, "\x02\x03abc\x80\x02", 1009},
	} {
		events, err := feed(Framer{Side: test.side, Limit: 4}, []byte(test.stream), 1)
		if v, ok := errors.AsType[Violation](err); !ok || v.Code != test.code || len(events) > 0 {
			t.Errorf("%s: got %q, %v; want only a violation with code %d", name, events, err, test.code)
		}
	}
}

func TestCloseRoundTrip(t *testing.T) {
	for sent, want := range map[Closed]Closed{
		{4000, "bye"}:                   {4000, "bye"},
		{1013, ""}:                      {1013, ""},
		{1005, ""}:                      {1005, ""},
		{1000, strings.Repeat("é", 99)}: {1000, strings.Repeat("é", 61)},
	} {
		stream := Client.AppendBinary(Client.AppendClose(nil, sent.Code, sent.Reason), nil)
		if events, err := feed(Framer{Side: Server}, stream, len(stream)); !errors.Is(err, want) || len(events) > 0 {
			t.Errorf("got %q, %v; want only %v", events, err, want)
		}
	}
}

func TestAppendAtEachLengthBoundary(t *testing.T) {
	for _, side := range []Side{Server, Client} {
		for _, size := range []int{0, 125, 126, 65535, 65536} {
			payload := strings.Repeat("x", size)
			binary, text := side.AppendBinary([]byte("kept"), []byte(payload)), side.AppendText(nil, []byte(payload))
			if string(binary[:4]) != "kept" || decode(side, binary[4:]) != event(ws.OpBinary, payload) ||
				decode(side, text) != event(ws.OpText, payload) {
				t.Errorf("side %d garbled %d bytes", side, size)
			}
		}
	}
}

func TestSteadyTrafficDoesNotAllocate(t *testing.T) {
	for sender, reader := range map[Side]Side{Client: Server, Server: Client} {
		f, payload, ping := Framer{Side: reader, Limit: 1024}, make([]byte, 200), frameFor(reader, ws.OpPing, true, "p")
		var stream []byte
		calls := 0
		allocations := testing.AllocsPerRun(100, func() {
			stream = append(sender.AppendBinary(stream[:0], payload), ping...)
			for read := range slices.Chunk(stream, 150) {
				_ = f.Feed(read, func(Message) error { calls++; return nil }, func([]byte) error { calls++; return nil })
			}
		})
		if allocations != 0 || calls != 202 {
			t.Errorf("side %d: %v allocations and %d calls; want 0 and 202", reader, allocations, calls)
		}
	}
}

func FuzzFeed(f *testing.F) {
	f.Add([]byte("\x01\x01a\x89\x01p\x80\x01b\x88\x02\x03\xe8"), uint8(0))
	f.Add(Client.AppendBinary(nil, make([]byte, 130)), uint8(6))
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		for _, side := range []Side{Server, Client} {
			whole, wholeErr := feed(Framer{Side: side, Limit: 300}, stream, len(stream)+1)
			split, splitErr := feed(Framer{Side: side, Limit: 300}, stream, int(size)+1)
			if !slices.Equal(whole, split) || !errors.Is(wholeErr, splitErr) {
				t.Fatalf("in one read %q, %v; in several %q, %v", whole, wholeErr, split, splitErr)
			}
		}
	})
}

// Whatever the server has sent before, a sound message inflates to itself, and nothing inflates past the limit.
func FuzzInflate(f *testing.F) {
	const limit = 300
	f.Add([]byte("\xf2\x48\xcd\xc9\xc9\x07\x00"), []byte("\xf2\x00\x11\x00\x00"), []byte("Hello")) // from RFC 7692
	f.Fuzz(func(t *testing.T, first, second, sound []byte) {
		d, err := ParseDeflate("permessage-deflate; server_max_window_bits=9")
		if err != nil {
			t.Fatal(err)
		}
		for _, data := range [][]byte{first, second} {
			_ = d.Inflate(Message{Data: data}, limit, func(m Message) {
				if len(m.Data) > limit {
					t.Fatalf("%x inflated to %d bytes", data, len(m.Data))
				}
			})
		}
		var got []byte
		compressed, err := wsflate.DefaultHelper.Compress(sound)
		if err == nil {
			err = d.Inflate(Message{Data: compressed}, len(sound), func(m Message) { got = bytes.Clone(m.Data) })
		}
		if err != nil || !bytes.Equal(got, sound) {
			t.Fatalf("got %x and %v, want %x", got, err, sound)
		}
	})
}

package proto_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/arena/arena/proto"
)

func TestALengthIsJudgedBeforeItsBodyComes(t *testing.T) {
	for length, refused := range map[string]bool{"0000": true, "0001": false, "0400": false, "0401": true, "ffff": true} {
		framer := proto.Framer{Limit: proto.MaxClientFrame}
		fed := framer.Feed(unhex(length), nil)
		_, read := proto.ReadFrame(bytes.NewReader(unhex(length)), proto.MaxClientFrame)
		if errors.Is(fed, proto.ErrMalformed) != refused || errors.Is(read, proto.ErrMalformed) != refused {
			t.Errorf("length %s: Feed says %v and ReadFrame %v; want refused: %v", length, fed, read, refused)
		}
	}
}

func TestReadFrameTellsACleanEndFromACut(t *testing.T) {
	ends := map[string]error{"": io.EOF, "00": io.ErrUnexpectedEOF, "0002": io.ErrUnexpectedEOF, "000201": io.ErrUnexpectedEOF}
	for stream, want := range ends {
		if _, err := proto.ReadFrame(bytes.NewReader(unhex(stream)), proto.MaxClientFrame); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", stream, err, want)
		}
	}
}

func TestFeedStopsAtTheHandlersError(t *testing.T) {
	framer, calls := proto.Framer{Limit: proto.MaxClientFrame}, 0
	err := framer.Feed(unhex("000101 000101"), func(proto.Frame) error { calls++; return io.ErrClosedPipe })
	if !errors.Is(err, io.ErrClosedPipe) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func FuzzFromClient(f *testing.F) { fuzzStream(f, proto.MaxClientFrame) }
func FuzzFromServer(f *testing.F) { fuzzStream(f, proto.MaxServerFrame) }

// fuzzStream holds that both framers agree on any stream, and that whatever decodes has one encoding.
func fuzzStream(f *testing.F, limit int) {
	for text := range coreSamples {
		f.Add(unhex(text+text), uint8(4))
	}
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		framer, blocking := proto.Framer{Limit: limit}, bytes.NewReader(stream)
		compare := func(got proto.Frame) {
			if want, err := proto.ReadFrame(blocking, limit); err != nil || got.Type != want.Type || !bytes.Equal(got.Body, want.Body) {
				t.Fatalf("Feed gave %v, but ReadFrame %v, %v", got, want, err)
			}
			if m := blank(got.Type); m != nil && m.Decode(got.Body) == nil && !bytes.Equal(m.Append(nil)[3:], got.Body) {
				t.Fatalf("%v decodes as %+v, which encodes differently", got, m)
			}
		}
		for read := range slices.Chunk(stream, int(size)+1) {
			if framer.Feed(read, func(got proto.Frame) error { compare(got); return nil }) != nil {
				break
			}
		}
		if missed, err := proto.ReadFrame(blocking, limit); err == nil {
			t.Fatalf("Feed missed %v", missed)
		}
	})
}

package node

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
)

// A body is a row of uvarints. A list, a text and a run of bytes start with their length.

func appendBatch(dst []byte, b *backend.Batch) []byte {
	dst = appendFlag(dst, b.Begin != nil)
	if s := b.Begin; s != nil {
		dst = appendNumbers(dst, s.Seed, uint64(s.TickRate), uint64(s.Settings.Seconds), uint64(s.Settings.Coins))
	}
	dst = appendNumbers(dst, len(b.Events))
	for _, e := range b.Events {
		dst = appendNumbers(dst, uint16(e.Kind), e.Player, uint16(e.Keys), uint16(e.Reason), uint16(e.Message.Type))
		dst = appendBytes(appendBytes(dst, e.Name), e.Message.Body)
	}
	return dst
}

// decodeBatch reuses b's list, and leaves parts of body in it.
func decodeBatch(body []byte, b *backend.Batch) error {
	r := reader{rest: body}
	*b = backend.Batch{Events: b.Events[:0]}
	if r.flag() {
		b.Begin = &game.Setup{Seed: r.upTo(math.MaxUint64), TickRate: int(r.u8()), Settings: proto.Settings{Seconds: r.u16(), Coins: r.u8()}}
	}
	for n := r.length(); n > 0 && !r.broken; n-- {
		e := game.Event{Kind: game.Kind(r.u8()), Player: r.u16(), Keys: proto.Keys(r.u8()), Reason: proto.Reason(r.u8())}
		e.Message.Type, e.Name, e.Message.Body = proto.Type(r.u8()), string(r.bytes()), r.bytes()
		b.Events = append(b.Events, e)
	}
	return r.finish()
}

func appendResult(dst []byte, result *backend.Result) []byte {
	out := &result.Output
	dst = appendFlag(appendBytes(dst, result.Failure), out.Over)
	dst = appendNumbers(dst, uint64(result.Step), uint64(len(out.Players)))
	for _, p := range out.Players {
		dst = appendNumbers(dst, p.ID, p.X, p.Y, p.Score)
	}
	dst = appendNumbers(dst, len(out.Coins))
	for _, c := range out.Coins {
		dst = appendNumbers(dst, c.X, c.Y)
	}
	dst = appendNumbers(dst, len(out.Messages))
	for _, m := range out.Messages {
		dst = appendBytes(appendNumbers(dst, m.To), m.Frame)
	}
	return dst
}

// decodeResult reuses result's lists, and leaves parts of body in them.
func decodeResult(body []byte, result *backend.Result) error {
	r, out := reader{rest: body}, &result.Output
	*out = game.Output{Players: out.Players[:0], Coins: out.Coins[:0], Messages: out.Messages[:0]}
	result.Failure, out.Over, result.Step = string(r.bytes()), r.flag(), time.Duration(r.upTo(math.MaxInt64))
	for n := r.length(); n > 0 && !r.broken; n-- {
		out.Players = append(out.Players, proto.Player{ID: r.u16(), X: r.u16(), Y: r.u16(), Score: r.u16()})
	}
	for n := r.length(); n > 0 && !r.broken; n-- {
		out.Coins = append(out.Coins, proto.Coin{X: r.u16(), Y: r.u16()})
	}
	for n := r.length(); n > 0 && !r.broken; n-- {
		out.Messages = append(out.Messages, game.Message{To: r.u16(), Frame: r.bytes()})
	}
	return r.finish()
}

func appendNumbers[N uint16 | uint64 | int](dst []byte, numbers ...N) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return dst
}

func appendBytes[B string | []byte](dst []byte, data B) []byte {
	return append(appendNumbers(dst, len(data)), data...)
}

func appendFlag(dst []byte, set bool) []byte {
	if set {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// reader yields zeros once it is broken, so that a decoder reads straight through.
type reader struct {
	rest   []byte
	broken bool
}

func (r *reader) upTo(most uint64) uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 || v > most {
		r.rest, r.broken = nil, true
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

func (r *reader) flag() bool  { return r.upTo(1) == 1 }
func (r *reader) u8() uint8   { return uint8(r.upTo(math.MaxUint8)) }
func (r *reader) u16() uint16 { return uint16(r.upTo(math.MaxUint16)) }

func (r *reader) length() int {
	n := r.upTo(maxBody)
	if n > uint64(len(r.rest)) {
		r.rest, r.broken = nil, true
		return 0
	}
	return int(n)
}

func (r *reader) bytes() []byte {
	n := r.length()
	if n == 0 {
		return nil
	}
	data := r.rest[:n:n]
	r.rest = r.rest[n:]
	return data
}

func (r *reader) finish() error {
	if r.broken || len(r.rest) > 0 {
		return errMalformed
	}
	return nil
}

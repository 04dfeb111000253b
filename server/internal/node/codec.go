package node

import (
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
	"github.com/arena/arena/server/internal/record"
)

// A body is a row of uvarints. A list and a run of bytes start with their length. A batch ends in its events.

func appendBatch(dst []byte, b *backend.Batch) []byte {
	dst = appendFlag(dst, b.Begin != nil)
	if s := b.Begin; s != nil {
		dst = appendNumbers(dst, s.Seed, uint64(s.TickRate), uint64(s.Settings.Seconds), uint64(s.Settings.Coins))
	}
	for _, e := range b.Events {
		dst = record.AppendEvent(dst, e)
	}
	return dst
}

// decodeBatch reuses b's list, and leaves parts of body in it.
func decodeBatch(body []byte, b *backend.Batch) error {
	r := reader{rest: body}
	*b = backend.Batch{Events: b.Events[:0]}
	if r.flag() {
		b.Begin = &game.Setup{Seed: r.upTo(math.MaxUint64), TickRate: int(r.u8())}
		b.Begin.Settings = proto.Settings{Seconds: r.u16(), Coins: r.u8()}
	}
	for len(r.rest) > 0 {
		e, rest, ok := record.CutEvent(r.rest)
		b.Events = append(b.Events, e)
		r = reader{rest: rest, broken: !ok}
	}
	return r.finish()
}

func appendResult(dst []byte, result *backend.Result) []byte {
	dst = appendFlag(dst, result.Err != nil)
	if result.Err != nil {
		return append(dst, result.Err.Error()...)
	}
	out := &result.Output
	dst = appendFlag(dst, out.Over)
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
		dst = appendNumbers(dst, int(m.To), len(m.Frame))
		dst = append(dst, m.Frame...)
	}
	return dst
}

// decodeResult reuses result's lists, and leaves parts of body in them. A failed step's error is returned.
func decodeResult(body []byte, result *backend.Result) error {
	r, out := reader{rest: body}, &result.Output
	if r.flag() {
		return errors.New(string(r.rest))
	}
	*out = game.Output{Players: out.Players[:0], Coins: out.Coins[:0], Messages: out.Messages[:0], Over: r.flag()}
	result.Step = time.Duration(r.upTo(math.MaxInt64))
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

package proto

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"
)

const maxMoveBits = 8

// AppendDelta adds to dst the Delta frame that turns from into m. The players
// of both must be in ascending order of id, as arena's server sends them.
func (m *State) AppendDelta(dst []byte, from *State) []byte {
	w := beginFrame(dst, TypeDelta)
	w.varint(m.Tick - from.Tick)
	w.varint(m.Ack - from.Ack)
	w.varint(m.TickMicros)
	w.removedPlayers(from.Players, m.Players)
	w.moves(from.Players, m.Players)
	w.wholePlayers(from.Players, m.Players)
	w.changedCoins(from.Coins, m.Coins)
	return w.finish()
}

// paired yields each of players with the one of the same id in others, or nil.
func paired(players, others []Player) iter.Seq2[Player, *Player] {
	return func(yield func(Player, *Player) bool) {
		i := 0
		for _, p := range players {
			for i < len(others) && others[i].ID < p.ID {
				i++
			}
			var other *Player
			if i < len(others) && others[i].ID == p.ID {
				other = &others[i]
			}
			if !yield(p, other) {
				return
			}
		}
	}
}

// move returns how far p is from old, if a move is enough to tell the difference.
func move(old *Player, p Player) (dx, dy int, ok bool) {
	if old == nil || old.Score != p.Score {
		return 0, 0, false
	}
	dx, dy = int(p.X)-int(old.X), int(p.Y)-int(old.Y)
	if min(dx, dy) < math.MinInt8 || max(dx, dy) > math.MaxInt8 {
		return 0, 0, false
	}
	return dx, dy, true
}

// insertCount puts the number of the items written since start before them.
func (w *writer) insertCount(start, itemSize int) {
	end := len(w.buf)
	w.varint(uint32((end - start) / itemSize))
	var count [5]byte
	n := copy(count[:], w.buf[end:])
	copy(w.buf[start+n:], w.buf[start:end])
	copy(w.buf[start:], count[:n])
}

func (w *writer) removedPlayers(from, to []Player) {
	start := len(w.buf)
	for p, now := range paired(from, to) {
		if now == nil {
			w.u16(p.ID)
		}
	}
	w.insertCount(start, idSize)
}

func (w *writer) moves(from, to []Player) {
	width := 0
	for p, old := range paired(to, from) {
		if dx, dy, _ := move(old, p); dx != 0 || dy != 0 {
			width = max(width, 1+bits.Len(uint(max(dx, ^dx, dy, ^dy))))
		}
	}
	w.u8(uint8(width))
	pending, held, mask := 0, 0, 1<<width-1
	for p, old := range paired(to, from) {
		if old == nil {
			continue
		}
		dx, dy, _ := move(old, p)
		pending = (pending<<width|dx&mask)<<width | dy&mask
		for held += 2 * width; held >= 8; held -= 8 {
			w.u8(uint8(pending >> (held - 8)))
		}
	}
	if held > 0 {
		w.u8(uint8(pending << (8 - held)))
	}
}

func (w *writer) wholePlayers(from, to []Player) {
	start := len(w.buf)
	for p, old := range paired(to, from) {
		if _, _, ok := move(old, p); !ok {
			w.player(p)
		}
	}
	w.insertCount(start, playerSize)
}

func (w *writer) changedCoins(from, to []Coin) {
	w.varint(uint32(len(to)))
	start := len(w.buf)
	for i, c := range to {
		if i >= len(from) || from[i] != c {
			w.u16(uint16(i))
			w.u16(c.X)
			w.u16(c.Y)
		}
	}
	w.insertCount(start, idSize+coinSize)
}

// ApplyDelta updates m, which must be the connection's latest state, from a
// Delta's body. After an error, m must be discarded.
func (m *State) ApplyDelta(body []byte) error {
	r := reader{rest: body}
	m.Tick += r.varint()
	m.Ack += r.varint()
	m.TickMicros = r.varint()
	for n := r.varint(); n > 0 && r.problem == ""; n-- {
		if i, found := m.find(r.u16()); found {
			m.Players = slices.Delete(m.Players, i, i+1)
		} else {
			r.problem = "removes a player who is not there"
		}
	}
	m.applyMoves(&r)
	for n := r.varint(); n > 0 && r.problem == ""; n-- {
		p := Player{ID: r.u16(), X: r.u16(), Y: r.u16(), Score: r.u16()}
		if i, found := m.find(p.ID); found {
			m.Players[i] = p
		} else {
			m.Players = slices.Insert(m.Players, i, p)
		}
	}
	m.applyCoins(&r)
	return r.finish("Delta")
}

func (m *State) find(id uint16) (int, bool) {
	return slices.BinarySearchFunc(m.Players, id, func(p Player, id uint16) int { return cmp.Compare(p.ID, id) })
}

func (m *State) applyMoves(r *reader) {
	width := int(r.u8())
	if width > maxMoveBits {
		r.problem = "has moves of over 8 bits"
	}
	if width == 0 || r.problem != "" {
		return
	}
	var pending uint32
	held := 0
	next := func() uint16 {
		if held < width {
			pending, held = pending<<8|uint32(r.u8()), held+8
		}
		held -= width
		return uint16(int32(pending>>held<<(32-width)) >> (32 - width))
	}
	for i := range m.Players {
		m.Players[i].X += next()
		m.Players[i].Y += next()
	}
}

func (m *State) applyCoins(r *reader) {
	total, changed := uint64(r.varint()), uint64(r.varint())
	for ; changed > 0 && r.problem == ""; changed-- {
		i := int(r.u16())
		c := Coin{X: r.u16(), Y: r.u16()}
		switch {
		case i < len(m.Coins):
			m.Coins[i] = c
		case i == len(m.Coins):
			m.Coins = append(m.Coins, c)
		default:
			r.problem = "skips a coin"
		}
	}
	if total > uint64(len(m.Coins)) {
		r.problem = "lacks a coin"
		return
	}
	m.Coins = m.Coins[:total]
}

package proto

import "encoding/binary"

const (
	idSize     = 2
	playerSize = 8
	coinSize   = 4
	ackOffset  = lengthSize + 1 + 4 // after the length, the type and the tick
)

// Player is one player as a State shows it. Y grows downward.
type Player struct{ ID, X, Y, Score uint16 }

// Coin is the position of one coin.
type Coin struct{ X, Y uint16 }

// State is a room after one tick, as one client is told it.
type State struct {
	Tick       uint32
	Ack        uint32 // the newest Input applied for this client
	TickMicros uint32 // the work of the room's previous tick; 0 means not measured
	Players    []Player
	Coins      []Coin
}

// Append adds m's frame to dst. It panics if m does not fit in MaxServerFrame,
// which holds over 8,000 players.
func (m State) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeState)
	w.u32(m.Tick)
	w.u32(m.Ack)
	w.u32(m.TickMicros)
	w.u16(uint16(len(m.Players)))
	for _, p := range m.Players {
		w.player(p)
	}
	w.u16(uint16(len(m.Coins)))
	for _, c := range m.Coins {
		w.u16(c.X)
		w.u16(c.Y)
	}
	return w.finish()
}

func (w *writer) player(p Player) {
	w.buf = binary.BigEndian.AppendUint64(w.buf, uint64(p.ID)<<48|uint64(p.X)<<32|uint64(p.Y)<<16|uint64(p.Score))
}

// Decode reads a State's body. It reuses the memory of m's slices.
func (m *State) Decode(body []byte) error {
	r := reader{rest: body}
	m.Tick, m.Ack, m.TickMicros = r.u32(), r.u32(), r.u32()
	m.Players, m.Coins = m.Players[:0], m.Coins[:0]
	for b := r.records(playerSize); len(b) >= playerSize; b = b[playerSize:] {
		v := binary.BigEndian.Uint64(b)
		m.Players = append(m.Players, Player{ID: uint16(v >> 48), X: uint16(v >> 32), Y: uint16(v >> 16), Score: uint16(v)})
	}
	for b := r.records(coinSize); len(b) >= coinSize; b = b[coinSize:] {
		v := binary.BigEndian.Uint32(b)
		m.Coins = append(m.Coins, Coin{X: uint16(v >> 16), Y: uint16(v)})
	}
	return r.finish("State")
}

// SetAck rewrites the ack of an encoded State frame, so that a server can
// encode a room once for all of its clients.
func SetAck(frame []byte, ack uint32) { binary.BigEndian.PutUint32(frame[ackOffset:], ack) }

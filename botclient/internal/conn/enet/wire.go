package enet

import "encoding/binary"

// A datagram is a header and then commands. Every number is big-endian.
var order = binary.BigEndian

// The header's first 16 bits hold these flags, a session and the receiver's id for the connection.
// With flagSentTime, the sender's clock in milliseconds follows in 16 more.
const (
	flagSentTime   = 1 << 15
	flagCompressed = 1 << 14
	forkSentTime   = 1 << 14 // ENet-CSharp's flagSentTime
	sessionShift   = 12
	sessionMask    = 3
	peerMask       = 0xFFF
	noPeer         = peerMask // until the server has given the connection an id

	headerSize   = 4
	checksumSize = 4
)

// A command's first byte holds these flags and its kind. Its channel and a sequence number follow.
const (
	flagAcknowledge = 1 << 7
	flagUnsequenced = 1 << 6
	kindMask        = 0x0F

	controlChannel = 0xFF // for commands that are about the connection
)

type kind uint8

const (
	kindAcknowledge kind = iota + 1
	kindConnect
	kindVerifyConnect
	kindDisconnect
	kindPing
	kindReliable
	kindUnreliable
	kindFragment
	kindUnsequenced
	kindBandwidthLimit
	kindThrottleConfigure
	kindUnreliableFragment
)

// layouts gives each command's size without its payload, and where the payload's length is, if it has one.
var layouts = [kindMask + 1]struct{ size, lengthAt int }{
	kindAcknowledge:        {size: 8},
	kindConnect:            {size: 48},
	kindVerifyConnect:      {size: 44},
	kindDisconnect:         {size: 8},
	kindPing:               {size: 4},
	kindReliable:           {size: 6, lengthAt: 4},
	kindUnreliable:         {size: 8, lengthAt: 6},
	kindFragment:           {size: 24, lengthAt: 6},
	kindUnsequenced:        {size: 8, lengthAt: 6},
	kindBandwidthLimit:     {size: 12},
	kindThrottleConfigure:  {size: 16},
	kindUnreliableFragment: {size: 24, lengthAt: 6},
}

type header struct {
	peer       uint16
	session    uint16
	sentTime   uint16
	compressed bool
}

func cutHeader(datagram []byte) (h header, commands []byte, ok bool) {
	if len(datagram) < headerSize {
		return header{}, nil, false
	}
	bits := order.Uint16(datagram)
	h = header{peer: bits & peerMask, session: bits >> sessionShift & sessionMask, compressed: bits&flagCompressed != 0}
	if bits&flagSentTime == 0 {
		return h, datagram[2:], true
	}
	h.sentTime = order.Uint16(datagram[2:])
	return h, datagram[headerSize:], true
}

// command is the bytes of one whole command, so its methods need no checks.
type command []byte

// cutCommand returns nil if data does not begin with a whole command.
func cutCommand(data []byte) (c command, rest []byte) {
	if len(data) == 0 {
		return nil, nil
	}
	layout := layouts[data[0]&kindMask]
	size := layout.size
	if size == 0 || size > len(data) {
		return nil, nil
	}
	if layout.lengthAt != 0 {
		size += int(order.Uint16(data[layout.lengthAt:]))
	}
	if size > len(data) {
		return nil, nil
	}
	return data[:size], data[size:]
}

func (c command) kind() kind       { return kind(c[0] & kindMask) }
func (c command) wantsAck() bool   { return c[0]&flagAcknowledge != 0 }
func (c command) channel() uint8   { return c[1] }
func (c command) payload() []byte  { return c[layouts[c.kind()].size:] }
func (c command) sequence() uint16 { return order.Uint16(c[2:]) }

// number is an unreliable or unsequenced message's own number. All its fragments share it.
func (c command) number() uint16 { return order.Uint16(c[4:]) }

func (c command) acknowledged() (sequence, sentTime uint16) {
	return order.Uint16(c[4:]), order.Uint16(c[6:])
}

func (c command) disconnectData() uint32 { return order.Uint32(c[4:]) }

// fragment places a command's payload in a longer message.
type fragment struct {
	count, index  uint32
	total, offset uint32 // bytes
}

func (c command) fragment() fragment {
	return fragment{count: order.Uint32(c[8:]), index: order.Uint32(c[12:]), total: order.Uint32(c[16:]), offset: order.Uint32(c[20:])}
}

// terms are the server's answer to a connect.
type terms struct {
	peer                   uint16
	sessionIn, sessionOut  uint16
	mtu, window            uint32
	channels, connectionID uint32
}

func (c command) terms() terms {
	return terms{
		peer:         order.Uint16(c[4:]) & peerMask,
		sessionIn:    uint16(c[6]) & sessionMask,
		sessionOut:   uint16(c[7]) & sessionMask,
		mtu:          order.Uint32(c[8:]),
		window:       order.Uint32(c[12:]),
		channels:     order.Uint32(c[16:]),
		connectionID: order.Uint32(c[40:]),
	}
}

func appendCommand(b []byte, k kind, flags, channel uint8, sequence uint16) []byte {
	return order.AppendUint16(append(b, uint8(k)|flags, channel), sequence)
}

func appendUint16s(b []byte, values ...uint16) []byte {
	for _, v := range values {
		b = order.AppendUint16(b, v)
	}
	return b
}

func appendUint32s(b []byte, values ...uint32) []byte {
	for _, v := range values {
		b = order.AppendUint32(b, v)
	}
	return b
}

// appendFragment appends what follows the start of either kind of fragment.
func appendFragment(b []byte, number uint16, f fragment, payload []byte) []byte {
	b = appendUint16s(b, number, uint16(len(payload)))
	b = appendUint32s(b, f.count, f.index, f.total, f.offset)
	return append(b, payload...)
}

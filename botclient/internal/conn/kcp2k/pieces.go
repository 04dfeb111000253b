package kcp2k

import (
	"encoding/binary"

	"github.com/xtaci/kcp-go/v5"

	"github.com/arena/arena/botclient/internal/conn/datagram"
)

// Where a KCP segment's header has its fields, which are little-endian.
const (
	commandAt  = 4
	sequenceAt = 12
	lengthAt   = 20
)

// AppendPieces lists the data in a datagram that a Client has sent.
func AppendPieces(pieces []datagram.Piece, sent []byte) []datagram.Piece {
	if sent[0] == channelUnreliable {
		return append(pieces, datagram.Piece{})
	}
	for rest := sent[headerSize:]; len(rest) > 0; rest = rest[kcp.IKCP_OVERHEAD+binary.LittleEndian.Uint32(rest[lengthAt:]):] {
		if rest[commandAt] == kcp.IKCP_CMD_PUSH {
			pieces = append(pieces, datagram.Piece{Reliable: true, Sequence: binary.LittleEndian.Uint16(rest[sequenceAt:])})
		}
	}
	return pieces
}

package enet

import "github.com/arena/arena/botclient/internal/conn/datagram"

// AppendPieces lists the data in a datagram that a Client has sent.
func AppendPieces(pieces []datagram.Piece, sent []byte) []datagram.Piece {
	_, commands, _ := cutHeader(sent)
	for cmd, rest := cutCommand(commands); cmd != nil; cmd, rest = cutCommand(rest) {
		switch cmd.kind() {
		case kindReliable, kindFragment:
			pieces = append(pieces, datagram.Piece{Reliable: true, Channel: cmd.channel(), Sequence: cmd.sequence()})
		case kindUnreliable, kindUnreliableFragment, kindUnsequenced:
			pieces = append(pieces, datagram.Piece{})
		}
	}
	return pieces
}

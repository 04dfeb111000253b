// Package datagram describes what a datagram of ENet or kcp2k holds, so that a simulated link knows what it has lost.
package datagram

// Piece is a message, or a fragment of one.
type Piece struct {
	Reliable bool
	Channel  uint8
	Sequence uint16 // numbers the reliable pieces of a channel
}

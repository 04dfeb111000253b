// Package node runs rooms in other processes, over NATS.
//
// Each [Node] keeps publishing an offer. A server's [Backend] links to every node
// that it hears of, with a stream of its own, and all its rooms on that node share
// the stream. So servers share nodes but never a room, and when a stream ends, both
// sides know which rooms went with it.
package node

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/arena/arena/internal/net/natsstream"
	"github.com/arena/arena/internal/version"
)

// The subjects.
const (
	offerSubject = "arena.nodes.offer"
	callSubject  = "arena.nodes.call" // asks for offers now
	linkPrefix   = "arena.nodes.link."
	streamPrefix = "arena.nodes.line."
)

var (
	// With a heartbeat's delay, the players of a dead node are told within 1.5 s.
	serverTimeouts = natsstream.Timeouts{Silence: 1250 * time.Millisecond, Outage: 5 * time.Second}
	// No player waits for these, so they are long enough for a pause of the server.
	nodeTimeouts = natsstream.Timeouts{Silence: 10 * time.Second, Outage: 10 * time.Second}
)

var ownVersion = version.String()

// offer is JSON, since every version must be able to read it.
type offer struct {
	ID      string   `json:"id"` // the end of its link subject
	Name    string   `json:"name"`
	Version string   `json:"version"`
	Games   []string `json:"games"`
	Free    int      `json:"free"` // rooms
}

// kind says what a message on a stream is.
type kind uint8

// What a server sends.
const (
	openRoom kind = iota + 1 // with the game's name
	stepRoom                 // with a batch
	closeRoom
)

// What a node sends.
const (
	opened kind = iota + 0x81
	refused
	stepped  // with a result
	stopping // each room should leave it as soon as no game is under way
	drained  // its drain time is over, so only matches may stay
)

const (
	headerSize = 1 + 4 + 4 // the kind, the room and the body's length
	maxBody    = 32 << 20  // the MUD's largest step takes a quarter of it
)

var (
	errMalformed = errors.New("a malformed message")
	errTooLarge  = errors.New("a step's data is over the limit of 32 MiB")
)

// message is about one room, which the server has numbered, or else about the node.
type message struct {
	kind kind
	room uint32
	body []byte
}

func (m message) encode() []byte {
	data := append(make([]byte, 0, headerSize+len(m.body)), byte(m.kind))
	data = binary.BigEndian.AppendUint32(data, m.room)
	data = binary.BigEndian.AppendUint32(data, uint32(len(m.body)))
	return append(data, m.body...)
}

// send never blocks. A broken stream is left for its reader to find.
func (m message) send(stream io.Writer) { _, _ = stream.Write(m.encode()) }

// eachMessage returns the first error of the stream or of handle, which may keep a body.
func eachMessage(stream io.Reader, handle func(message) error) error {
	in, header := bufio.NewReader(stream), make([]byte, headerSize)
	for {
		if _, err := io.ReadFull(in, header); err != nil {
			return err
		}
		size := binary.BigEndian.Uint32(header[5:])
		if size > maxBody {
			return fmt.Errorf("%w: %d bytes long", errMalformed, size)
		}
		m := message{kind: kind(header[0]), room: binary.BigEndian.Uint32(header[1:]), body: make([]byte, size)}
		if _, err := io.ReadFull(in, m.body); err != nil {
			return err
		}
		if err := handle(m); err != nil {
			return err
		}
	}
}

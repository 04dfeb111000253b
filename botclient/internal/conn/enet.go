package conn

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/arena/arena/botclient/internal/conn/datagram"
	"github.com/arena/arena/botclient/internal/conn/enet"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/judge/diagnose"
	"github.com/arena/arena/internal/net/prefetch"
)

type enetClient struct {
	*enet.Client
	config enet.Config
}

// enetLayer adds a hint to the report when a connection ends that the server never took up.
type enetLayer struct {
	*reliableUDP
	peer *enet.Client
}

func (l enetLayer) Close(code int, reason string) {
	if l.peer.Ignored(l.session.Now()) {
		l.session.Meter.Hint(diagnose.IgnoredByENet)
	}
	l.reliableUDP.Close(code, reason)
}

// newENet asks for every channel by default. A server cannot send on one that its client lacks, and would seem silent.
func newENet(r *request) layer {
	l := newReliableUDP(r.session)
	config := enet.Config{Channels: cmp.Or(r.Channels, enet.MaxChannels), Data: r.Data, ID: rand.Uint32()}
	client := enet.NewClient(config, l)
	l.client = enetClient{client, config}
	prefetch.Add(&r.session.Hot, client)
	return enetLayer{l, client}
}

func (c enetClient) twin(t twin) reliableClient {
	return enetClient{enet.NewClient(c.config, t), c.config}
}

func (enetClient) appendPieces(pieces []datagram.Piece, sent []byte) []datagram.Piece {
	return enet.AppendPieces(pieces, sent)
}

func (c enetClient) check(m Message) error {
	if int(m.Channel) >= c.Channels() {
		return fmt.Errorf("there is no channel %d: this connection's last is %d, which its channels option or the server decides",
			m.Channel, c.Channels()-1)
	}
	return nil
}

func (c enetClient) send(m Message, now time.Duration) error {
	return c.Send(m.Data, m.Channel, !m.Unreliable, now)
}

func (c enetClient) disconnect(now time.Duration) { c.Disconnect(now) }

func (enetClient) explain(err error) error {
	if disconnect, ok := errors.AsType[enet.Disconnect](err); ok {
		return CloseError{Code: int(disconnect.Data), Cause: err}
	}
	switch {
	case errors.Is(err, enet.ErrTooLarge):
		return errTooLong
	case errors.Is(err, enet.ErrCompressed):
		const remedy = "for the test, leave out enet_host_compress or, in Godot, set the compression mode to none"
		return swarm.GeneratorError{Cause: err.Error(), Remedy: remedy}
	case errors.Is(err, enet.ErrFork):
		return swarm.GeneratorError{Cause: err.Error(), Remedy: "run the game's own client as the bots, with --exec"}
	case errors.Is(err, enet.ErrChecksum):
		return swarm.GeneratorError{Cause: err.Error(), Remedy: "for the test, leave the host's checksum unset"}
	}
	return err
}

package conn

import (
	"errors"
	"fmt"
	"time"

	"github.com/arena/arena/botclient/internal/conn/datagram"
	"github.com/arena/arena/botclient/internal/conn/kcp2k"
	"github.com/arena/arena/botclient/internal/swarm"
)

// mirrorUnreliable is the number that Mirror gives to unreliable delivery, where scripts say {reliable: false}.
const mirrorUnreliable = 1

type kcp2kClient struct{ *kcp2k.Client }

func newKCP2K(r *request) layer {
	l := newReliableUDP(r.session)
	client := kcp2k.NewClient(l)
	l.client = kcp2kClient{client}
	client.Prefetch(&r.session.Hot)
	return l
}

func (kcp2kClient) twin(t twin) reliableClient { return kcp2kClient{kcp2k.NewClient(t)} }

func (kcp2kClient) appendPieces(pieces []datagram.Piece, sent []byte) []datagram.Piece {
	return kcp2k.AppendPieces(pieces, sent)
}

func (kcp2kClient) check(m Message) error {
	switch {
	case m.Channel > mirrorUnreliable || m.Channel == mirrorUnreliable && !m.Unreliable:
		return fmt.Errorf("kcp2k has no channel %d: choose between its two with {reliable: true} and {reliable: false}", m.Channel)
	case len(m.Data) == 0:
		return errors.New("a kcp2k message needs at least one byte")
	case m.Unreliable && len(m.Data) > kcp2k.MaxUnreliable:
		return fmt.Errorf("an unreliable kcp2k message has at most %d bytes, and this has %d: send it reliably", kcp2k.MaxUnreliable, len(m.Data))
	}
	return nil
}

func (c kcp2kClient) send(m Message, now time.Duration) error {
	return c.Send(m.Data, !m.Unreliable, now)
}

func (c kcp2kClient) disconnect(time.Duration) { c.Disconnect() }

func (kcp2kClient) explain(err error) error {
	switch {
	case errors.Is(err, kcp2k.ErrDisconnected):
		return CloseError{Code: NormalClosure, Cause: err}
	case errors.Is(err, kcp2k.ErrVersion):
		return swarm.GeneratorError{Cause: err.Error(), Remedy: "check the server's version of Mirror, and update it"}
	case errors.Is(err, kcp2k.ErrMTU):
		return swarm.GeneratorError{Cause: err.Error(), Remedy: "for the test, set the server's Mtu to its default, 1200"}
	}
	return err
}

package conn

import (
	"errors"
	"fmt"
	"time"

	"github.com/arena/arena/botclient/internal/conn/kcp2k"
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

func (kcp2kClient) closeError(err error) error {
	if errors.Is(err, kcp2k.ErrDisconnected) {
		return CloseError{Code: NormalClosure, Cause: err}
	}
	return err
}

package smoke

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/internal/text/secret"
	"github.com/arena/arena/proto"
)

const keepAliveInterval = 2 * time.Second

// player is one connection. It chases coins by itself, and remembers what the server has said.
type player struct {
	name    string
	conn    *client.Conn
	running sync.WaitGroup

	mu   sync.Mutex
	seen view
}

// view is what one connection has been told. A zero id or tick means that no such message has come.
type view struct {
	welcome        proto.Welcome
	lobby, started proto.Lobby // the latest, and the first during play
	first, state   proto.State // the first and the latest
	results        *proto.Results
	refused        []proto.Refused // the first for each type
	lost           error
}

func newPlayer(name string, conn *client.Conn, hello proto.Message) *player {
	p := &player{name: name, conn: conn}
	gone := make(chan struct{})
	p.send(hello)
	p.running.Go(func() {
		defer close(gone)
		err := p.listen()
		if errors.Is(err, io.EOF) {
			err = errors.New("the server closed it without a reason")
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.seen.lost = fmt.Errorf("%s lost the connection: %w", name, err)
	})
	p.running.Go(func() {
		for {
			select {
			case <-gone:
				return
			case <-time.After(keepAliveInterval):
				p.send(proto.KeepAlive{})
			}
		}
	})
	return p
}

func (p *player) view() view {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.seen
}

// send ignores errors: listen sees them too, and may first read the server's reason.
func (p *player) send(m proto.Message) {
	_ = p.conn.Send(m.Append(nil))
}

// disconnect closes the socket without a Leave, as a crash would.
func (p *player) disconnect() {
	_ = p.conn.Close()
	p.running.Wait()
}

func (p *player) listen() error {
	var v view
	var seq uint32
	for {
		frame, err := p.conn.Next()
		if err != nil {
			return err
		}
		if err := v.update(frame); err != nil {
			return err
		}
		p.mu.Lock()
		p.seen = v
		p.mu.Unlock()
		if frame.Type == proto.TypeState {
			seq++
			me, _ := client.Find(v.state, v.welcome.ID)
			p.send(proto.Input{Seq: seq, Keys: client.Chase(me, v.state.Coins)})
		}
	}
}

func (v *view) update(frame proto.Frame) (err error) {
	switch frame.Type {
	case proto.TypeWelcome:
		err = v.welcome.Decode(frame.Body)
	case proto.TypeLobby:
		err = v.lobby.Decode(frame.Body)
		if v.lobby.Playing && !v.started.Playing {
			v.started = v.lobby
		}
	case proto.TypeState:
		v.state = proto.State{} // copies of the view still use the old slices
		err = v.state.Decode(frame.Body)
		if v.first.Tick == 0 {
			v.first = v.state
		}
	case proto.TypeResults:
		v.results = new(proto.Results)
		err = v.results.Decode(frame.Body)
	case proto.TypeRefused:
		var m proto.Refused
		err = m.Decode(frame.Body)
		if v.refusal(m.Type) == nil {
			v.refused = append(v.refused, m)
		}
	case proto.TypeClose:
		err = client.CloseError(frame.Body, secret.Mask{})
	}
	return err
}

func (v view) refusal(t proto.Type) *proto.Refused {
	if i := slices.IndexFunc(v.refused, func(m proto.Refused) bool { return m.Type == t }); i >= 0 {
		return &v.refused[i]
	}
	return nil
}

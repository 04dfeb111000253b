package smoke

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/arena/arena/proto"
)

const (
	keepAliveInterval = 2 * time.Second
	closeEnough       = 10 // units on one axis; a coin is taken from further than that on both
)

// player is one connection. It chases coins by itself, and remembers what the server has said.
type player struct {
	name    string
	conn    net.Conn
	running sync.WaitGroup

	mu   sync.Mutex
	seen view
}

// view is what one connection has been told. A zero id or tick means that no such message has come.
type view struct {
	welcome        proto.Welcome
	lobby, kickoff proto.Lobby // the latest, and the first during play
	first, state   proto.State // the first and the latest
	results        *proto.Results
	refused        []proto.Refused // the first for each type
	lost           error
}

func newPlayer(name string, conn net.Conn, hello proto.Message) *player {
	p, gone := &player{name: name, conn: conn}, make(chan struct{})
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

// send leaves a broken connection for listen to find, which may yet read the reason.
func (p *player) send(m proto.Message) {
	_ = p.conn.SetWriteDeadline(time.Now().Add(timeout))
	_, _ = p.conn.Write(m.Append(nil))
}

// hangUp closes the socket without a Leave, as a crash would.
func (p *player) hangUp() {
	_ = p.conn.Close()
	p.running.Wait()
}

func (p *player) listen() error {
	reader, v, input := bufio.NewReader(p.conn), view{}, proto.Input{}
	for {
		frame, err := proto.ReadFrame(reader, proto.MaxServerFrame)
		if err != nil {
			return err
		}
		if err := v.learn(frame); err != nil {
			return err
		}
		p.mu.Lock()
		p.seen = v
		p.mu.Unlock()
		if frame.Type == proto.TypeState {
			input = proto.Input{Seq: input.Seq + 1, Keys: chase(v.state, v.welcome.ID)}
			p.send(input)
		}
	}
}

func (v *view) learn(frame proto.Frame) (err error) {
	switch frame.Type {
	case proto.TypeWelcome:
		err = v.welcome.Decode(frame.Body)
	case proto.TypeLobby:
		if err = v.lobby.Decode(frame.Body); v.lobby.Playing && !v.kickoff.Playing {
			v.kickoff = v.lobby
		}
	case proto.TypeState:
		v.state = proto.State{} // copies of the view still use the old slices
		if err = v.state.Decode(frame.Body); v.first.Tick == 0 {
			v.first = v.state
		}
	case proto.TypeResults:
		v.results = new(proto.Results)
		err = v.results.Decode(frame.Body)
	case proto.TypeRefused:
		var m proto.Refused
		if err = m.Decode(frame.Body); v.refusal(m.Type) == nil {
			v.refused = append(v.refused, m)
		}
	case proto.TypeClose:
		var m proto.Close
		if err = m.Decode(frame.Body); err == nil {
			err = m
		}
	}
	return err
}

func (v view) refusal(t proto.Type) *proto.Refused {
	if i := slices.IndexFunc(v.refused, func(m proto.Refused) bool { return m.Type == t }); i >= 0 {
		return &v.refused[i]
	}
	return nil
}

func find(state proto.State, id uint16) (proto.Player, bool) {
	if i := slices.IndexFunc(state.Players, func(p proto.Player) bool { return p.ID == id }); i >= 0 {
		return state.Players[i], true
	}
	return proto.Player{}, false
}

// chase returns the keys that lead to the nearest coin.
func chase(state proto.State, id uint16) proto.Keys {
	me, found := find(state, id)
	if !found || len(state.Coins) == 0 {
		return 0
	}
	offset := func(c proto.Coin) (dx, dy int) { return int(c.X) - int(me.X), int(c.Y) - int(me.Y) }
	dx, dy := offset(slices.MinFunc(state.Coins, func(a, b proto.Coin) int {
		ax, ay := offset(a)
		bx, by := offset(b)
		return cmp.Compare(ax*ax+ay*ay, bx*bx+by*by)
	}))
	return toward(dx, proto.Left, proto.Right) | toward(dy, proto.Up, proto.Down)
}

func toward(offset int, less, more proto.Keys) proto.Keys {
	switch {
	case offset < -closeEnough:
		return less
	case offset > closeEnough:
		return more
	}
	return 0
}

package servergen

import (
	"bufio"
	"context"
	"net"
	"strings"
	"time"

	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/testkit/enetserver"
	"github.com/arena/arena/internal/testkit/kcp2kserver"
	"github.com/arena/arena/internal/testkit/pipenet"
)

// ENet and kcp2k are updated once a frame. The offset keeps frames apart from the bots' turns, so that the order of the two is fixed.
const frame, frameOffset = kcp2kserver.Frame, 777 * time.Microsecond

// peer is the server's end of one connection. Its functions are called with the server's lock held.
type peer struct {
	send    func(line string, reliable bool)
	hangUp  func()
	receive func(datagram []byte) // not for streams
	update  func()                // only for ENet and kcp2k
	player  *player               // nil before its hello, and for a second socket
}

// ServeInMemory serves the game and its second sockets on a network in memory, and returns how to dial that.
func (s *Server) ServeInMemory() dial.Func {
	streams, datagrams, voice := pipenet.Listen(), pipenet.ListenPacket(), pipenet.ListenPacket()
	streams.Buffer = 16 << 20 // more than any game sends, as a write must not block
	s.ServeStreams(streams)
	s.ServeDatagrams(datagrams)
	s.serveDatagrams(voice, UDP)
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		switch {
		case network == "tcp":
			return streams.Dial(ctx, network, address)
		case strings.HasSuffix(address, sidePort):
			return voice.Dial(ctx, network, address)
		default:
			return datagrams.Dial(ctx, network, address)
		}
	}
}

// ServeStreams takes players from a listener until Close.
func (s *Server) ServeStreams(listener net.Listener) {
	context.AfterFunc(s.ctx, func() { _ = listener.Close() })
	s.running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			s.running.Go(func() { s.readStream(conn) })
		}
	})
}

func (s *Server) readStream(conn net.Conn) {
	hangUp := func() { _ = conn.Close() }
	defer hangUp()
	defer context.AfterFunc(s.ctx, hangUp)()
	p := &peer{hangUp: hangUp, send: func(line string, _ bool) { _, _ = conn.Write([]byte(line + "\n")) }}
	for lines := bufio.NewScanner(conn); lines.Scan() && s.unblocked(); {
		s.locked(func() { s.handle(p, lines.Text()) })
	}
}

// ServeDatagrams takes players from a UDP socket until Close, and speaks the game's transport on it.
func (s *Server) ServeDatagrams(socket net.PacketConn) { s.serveDatagrams(socket, s.game.Transport) }

func (s *Server) serveDatagrams(socket net.PacketConn, transport Transport) {
	context.AfterFunc(s.ctx, func() { _ = socket.Close() })
	var peers []*peer
	s.running.Go(func() {
		byAddress, buf := map[string]*peer{}, make([]byte, 1500)
		for n, from, err := socket.ReadFrom(buf); err == nil && s.unblocked(); n, from, err = socket.ReadFrom(buf) {
			s.locked(func() {
				if byAddress[from.String()] == nil {
					peers = append(peers, s.newPeer(transport, socket, from))
					byAddress[from.String()] = peers[len(peers)-1]
				}
				byAddress[from.String()].receive(buf[:n])
			})
		}
	})
	if transport == UDP || transport == TCP {
		return
	}
	s.running.Go(func() {
		for s.sleepUntil(nextFrame(s.now())) && s.unblocked() {
			s.locked(func() {
				for _, p := range peers {
					p.update()
				}
			})
		}
	})
}

func nextFrame(now time.Duration) time.Duration {
	return (now - frameOffset + frame).Truncate(frame) + frameOffset
}

// departure is when a message that is sent now leaves the machine.
func (s *Server) departure() time.Duration {
	if s.game.Transport.Scheme != "kcp2k" {
		return s.now()
	}
	if at := nextFrame(s.now()); !s.game.Fault.hits(Blocked, All, All, at) {
		return at
	}
	return s.game.Fault.To // a blocked process runs no frame
}

func (s *Server) newPeer(transport Transport, socket net.PacketConn, address net.Addr) *peer {
	transmit := func(datagram []byte) { _, _ = socket.WriteTo(datagram, address) }
	p := &peer{}
	handle := func(line []byte) { s.handle(p, string(line)) }
	switch transport.Scheme {
	case "enet":
		client := enetserver.NewPeer(transmit, handle)
		p.send = func(line string, reliable bool) { client.Send([]byte(line), reliable) }
		p.receive, p.update, p.hangUp = client.Receive, client.Update, client.Kick
	case "kcp2k":
		p.speakKCP2K(kcp2kserver.NewPeer([4]byte{1}, transmit, func(line []byte, _ bool) { handle(line) }))
	default:
		p.send = func(line string, _ bool) { transmit([]byte(line)) }
		p.receive, p.hangUp = handle, func() {}
	}
	return p
}

// speakKCP2K sends all messages at the end of the frame, as Mirror does. The reliable ones go first, and a kick last.
func (p *peer) speakKCP2K(client *kcp2kserver.Peer) {
	client.SetSendWindow(4096)
	var unreliable []string
	kicked := false
	p.receive, p.hangUp = client.Receive, func() { kicked = true }
	p.send = func(line string, reliable bool) {
		if reliable {
			client.Send([]byte(line), true)
		} else {
			unreliable = append(unreliable, line)
		}
	}
	p.update = func() {
		client.Update()
		if client.Err != nil {
			return
		}
		for _, line := range unreliable {
			client.Send([]byte(line), false)
		}
		unreliable = unreliable[:0]
		if kicked {
			client.Kick()
		}
	}
}

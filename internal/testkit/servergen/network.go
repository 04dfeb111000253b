package servergen

import (
	"bufio"
	"context"
	_ "embed" // for Script
	"net"
	"strconv"
	"strings"

	"github.com/arena/arena/internal/testkit/kcp2kserver"
)

// Script is the bot for these servers. The run's address must be a tcp://, udp:// or kcp2k:// URL.
//
//go:embed bot.js
var Script string

// peer is the server's end of one connection.
type peer struct {
	send   func(line string)
	hangUp func()
	player *player // nil before its hello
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
	p := &peer{hangUp: hangUp, send: func(line string) { _, _ = conn.Write([]byte(line + "\n")) }}
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		s.receive(p, lines.Text())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unseat(p.player)
}

// ServeDatagrams takes players from a UDP socket until Close. It suits games in which nobody leaves.
func (s *Server) ServeDatagrams(socket net.PacketConn) {
	context.AfterFunc(s.ctx, func() { _ = socket.Close() })
	s.running.Go(func() {
		peers, buf := map[string]*peer{}, make([]byte, 64)
		for {
			n, from, err := socket.ReadFrom(buf)
			if err != nil {
				return
			}
			if peers[from.String()] == nil {
				peers[from.String()] = &peer{send: func(line string) { _, _ = socket.WriteTo([]byte(line), from) }}
			}
			s.receive(peers[from.String()], string(buf[:n]))
		}
	})
}

// ServeKCP takes kcp2k players from a UDP socket until Close. All messages are reliable, and it hangs up on nobody.
func (s *Server) ServeKCP(socket net.PacketConn) {
	context.AfterFunc(s.ctx, func() { _ = socket.Close() })
	s.running.Go(func() {
		clients, buf := map[string]*kcp2kserver.Peer{}, make([]byte, 1500)
		for {
			n, from, err := socket.ReadFrom(buf)
			if err != nil {
				return
			}
			s.mu.Lock()
			if clients[from.String()] == nil {
				clients[from.String()] = s.admitKCP(func(datagram []byte) { _, _ = socket.WriteTo(datagram, from) })
			}
			clients[from.String()].Receive(buf[:n])
			s.mu.Unlock()
		}
	})
}

func (s *Server) admitKCP(transmit func(datagram []byte)) *kcp2kserver.Peer {
	p := &peer{}
	client := kcp2kserver.NewPeer([4]byte{1}, transmit, func(line []byte, _ bool) { s.handle(p, string(line)) })
	p.send = func(line string) { client.Send([]byte(line), true) }
	s.running.Go(func() {
		for open := true; open && s.sleepUntil(s.now()+kcp2kserver.Frame); {
			s.mu.Lock()
			client.Update()
			if open = client.Err == nil; !open {
				s.unseat(p.player)
			}
			s.mu.Unlock()
		}
	})
	return client
}

func (s *Server) receive(p *peer, line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handle(p, line)
}

func (s *Server) handle(p *peer, line string) {
	number, hello := strings.CutPrefix(line, "hello ")
	n, _ := strconv.Atoi(number)
	switch {
	case hello:
		p.player = s.seat(n, p)
	case p.player != nil:
		p.player.received(int64(n), s.now())
	}
}

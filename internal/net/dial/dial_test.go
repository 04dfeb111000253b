package dial

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"testing"
)

func TestAnAddressesPathAndQueryAreEncoded(t *testing.T) {
	for address, want := range map[string]string{"ws://:7777?name=José 1": "/ws?name=Jos%C3%A9%201", "wss://a/my game": "/my%20game"} {
		u, err := Parse(address)
		if err != nil {
			t.Fatal(err)
		}
		if got := NewRequest("GET", u, nil, nil).URL.RequestURI(); got != want {
			t.Errorf("%s asks for %s", address, got)
		}
	}
}

// answerWithLoopback is a DNS server on a stream, for which every name has the addresses 127.0.0.1 and ::1.
func answerWithLoopback(conn net.Conn) {
	defer conn.Close()
	var size uint16
	_ = binary.Read(conn, binary.BigEndian, &size)
	query := make([]byte, size)
	if _, err := io.ReadFull(conn, query); err != nil {
		return
	}
	const headerSize, typeA = 12, 1
	question := query[headerSize : headerSize+slices.Index(query[headerSize:], 0)+5] // the name, its end, its type and its class
	kind, ip := question[len(question)-3], net.IPv6loopback
	if kind == typeA {
		ip = net.IP{127, 0, 0, 1}
	}
	header, record := []byte{0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0}, []byte{0xc0, headerSize, 0, kind, 0, 1, 0, 0, 0, 0, 0, byte(len(ip))}
	answer := slices.Concat(query[:2], header, question, record, ip)
	_, _ = conn.Write(append([]byte{0, byte(len(answer))}, answer...))
}

func TestUDPTakesIPv4IfANameHasIt(t *testing.T) {
	defer func(system *net.Resolver) { net.DefaultResolver = system }(net.DefaultResolver)
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go answerWithLoopback(server)
		return client, nil
	}}
	wants := map[string]string{"game.test.:7777": "127.0.0.1:7777"}
	if socket, err := net.ListenPacket("udp", "[::1]:0"); err == nil {
		defer socket.Close()
		wants["[::1]:7777"] = "[::1]:7777"
	}
	for address, want := range wants {
		conn, err := new(Dialer).DialContext(t.Context(), "udp", address)
		if err != nil {
			t.Fatal(err)
		}
		if got := conn.RemoteAddr().String(); got != want {
			t.Errorf("%s leads to %s", address, got)
		}
		_ = conn.Close()
	}
}

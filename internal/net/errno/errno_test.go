package errno

import (
	"errors"
	"net"
	"testing"
)

func TestTheSystemReturnsTheseErrors(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if _, err := net.Listen("tcp", listener.Addr().String()); !errors.Is(err, AddrInUse) {
		t.Errorf("listening twice: %v", err)
	}

	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	// Nothing listens at the near end of a connection.
	if _, err := net.Dial("tcp", conn.LocalAddr().String()); !errors.Is(err, ConnRefused) {
		t.Errorf("dialling a closed port: %v", err)
	}

	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
	if _, err := udp.WriteTo(make([]byte, 1<<16), udp.LocalAddr()); !errors.Is(err, MessageTooLong) {
		t.Errorf("sending 64 KiB in a datagram: %v", err)
	}
}

package poll

import (
	"bytes"
	"crypto/tls"
	"io"
	"net"
	"net/http/httptest"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const timeout = 20 * time.Second

// A wrapper hides a socket's type, which makes the poller serve it the portable way.
type (
	portableTCP struct{ *net.TCPConn }
	portableUDP struct{ *net.UDPConn }
)

type connect func(*testing.T) (ours, peer net.Conn)

var streams = map[string]connect{
	"native": tcpPair,
	"portable": func(t *testing.T) (net.Conn, net.Conn) {
		ours, peer := tcpPair(t)
		return portableTCP{ours.(*net.TCPConn)}, peer
	},
	"tls": func(t *testing.T) (net.Conn, net.Conn) {
		issuer := httptest.NewTLSServer(nil) // only for its certificate
		issuer.Close()
		a, b := tcpPair(t)
		ours, peer := tls.Server(a, issuer.TLS), tls.Client(b, &tls.Config{InsecureSkipVerify: true})
		go func() { _ = ours.Handshake() }()
		check(t, peer.Handshake())
		return ours, peer
	},
}

var datagrams = map[string]connect{
	"native": udpPair,
	"portable": func(t *testing.T) (net.Conn, net.Conn) {
		ours, peer := udpPair(t)
		return portableUDP{ours.(*net.UDPConn)}, peer
	},
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tcpPair(t *testing.T) (ours, peer net.Conn) { return streamPair(t, "tcp", "127.0.0.1:0") }

func streamPair(t *testing.T, network, address string) (ours, peer net.Conn) {
	listener, err := net.Listen(network, address)
	check(t, err)
	defer listener.Close()
	peer, err = net.Dial(network, listener.Addr().String())
	check(t, err)
	ours, err = listener.Accept()
	check(t, err)
	return ours, peer
}

// udpPeer is an unconnected socket that writes to one address.
type udpPeer struct {
	*net.UDPConn
	to net.Addr
}

func (p udpPeer) Write(data []byte) (int, error) { return p.WriteTo(data, p.to) }

func udpPair(t *testing.T) (ours, peer net.Conn) {
	listener, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	ours, err = net.Dial("udp", listener.LocalAddr().String())
	check(t, err)
	return ours, udpPeer{listener, ours.LocalAddr()}
}

// rig is a poller with one socket, that socket's handler, and its peer.
type rig struct {
	*testing.T
	poller *Poller
	socket *Socket
	peer   net.Conn
	frozen time.Time // if set, what the poller is told the time is

	reads []string
	at    time.Time
	times []time.Time
	ends  []error
}

func (r *rig) Received(data []byte, at time.Time) {
	r.reads, r.at = append(r.reads, string(data)), at
	r.times = append(r.times, at)
}

func (r *rig) Closed(err error) { r.ends = append(r.ends, err) }

func newRig(t *testing.T, connect connect, timestamps bool) *rig {
	ours, peer := connect(t)
	r := &rig{T: t, poller: New(Options{Timestamps: timestamps, MaxBacklog: 1 << 20}), peer: peer}
	t.Cleanup(func() { r.poller.Close(); peer.Close() })
	check(t, peer.SetDeadline(time.Now().Add(timeout)))
	var err error
	r.socket, err = r.poller.Add(ours, r)
	check(t, err)
	return r
}

// each runs test over each kind of socket, and over both ways that the kernel is read.
func each(t *testing.T, kinds map[string]connect, test func(*rig)) {
	for name, connect := range kinds {
		t.Run(name, func(t *testing.T) { test(newRig(t, connect, false)) })
	}
	t.Run("stamped", func(t *testing.T) { test(newRig(t, kinds["native"], true)) })
}

func (r *rig) pollUntil(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(timeout); !done(); time.Sleep(time.Millisecond) {
		now := time.Now()
		if now.After(deadline) {
			r.Fatalf("gave up waiting for %s", what)
		}
		if !r.frozen.IsZero() {
			now = r.frozen
		}
		r.poller.Poll(now)
	}
}

func (r *rig) peerSends(text string) {
	_, err := io.WriteString(r.peer, text)
	check(r.T, err)
}

// peerExpects polls while the peer reads want and then a clean end of the stream.
func (r *rig) peerExpects(want []byte) {
	r.Helper()
	var got []byte
	done := make(chan error, 1)
	go func() {
		var err error
		got, err = io.ReadAll(r.peer)
		done <- err
	}()
	r.pollUntil("the end of the stream", func() bool { return len(done) > 0 })
	if err := <-done; err != nil || !bytes.Equal(got, want) {
		r.Fatalf("the peer read %d bytes and then %v; want the %d that were written", len(got), err, len(want))
	}
}

package dial

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"

	"github.com/gobwas/ws"
)

// Func opens a connection, as net.Dialer.DialContext does.
type Func = func(ctx context.Context, network, address string) (net.Conn, error)

// Dialer opens connections. Its zero value works, and any goroutine may use it.
type Dialer struct {
	Sources  []netip.Addr // local addresses, used in turn
	Insecure bool         // accept any TLS certificate
	Network  Func         // stands in for the system's network

	turn atomic.Uint32
}

// DialContext opens a plain "tcp" or "udp" connection.
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if d.Network != nil {
		return d.Network(ctx, network, address)
	}
	dialer := net.Dialer{KeepAlive: -1}
	if len(d.Sources) > 0 {
		source := netip.AddrPortFrom(d.Sources[d.turn.Add(1)%uint32(len(d.Sources))], 0)
		dialer.LocalAddr = net.UDPAddrFromAddrPort(source)
		if network == "tcp" {
			dialer.LocalAddr, dialer.Control = net.TCPAddrFromAddrPort(source), choosePortLate
		}
	}
	return dialer.DialContext(ctx, network, address)
}

// TLS returns the settings for a TLS client.
func (d *Dialer) TLS() *tls.Config { return &tls.Config{InsecureSkipVerify: d.Insecure} }

// Handshake is what a client may add to a WebSocket's opening request.
type Handshake struct {
	Header    http.Header
	Protocols []string
}

// Open connects to a tcp://, udp://, ws:// or wss:// URL. A WebSocket is past
// its handshake, and early holds the bytes that came along with that.
func (d *Dialer) Open(ctx context.Context, u *url.URL, handshake Handshake) (conn net.Conn, early []byte, err error) {
	if !IsWebSocket(u) {
		conn, err = d.DialContext(ctx, u.Scheme, u.Host)
		return conn, nil, err
	}
	header := http.Header{}
	if password, _ := u.User.Password(); u.User != nil {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	maps.Copy(header, handshake.Header)
	host := header.Get("Host")
	header.Del("Host")
	conn, buffered, _, err := ws.Dialer{
		NetDial: d.DialContext, TLSConfig: d.TLS(), Host: host, Header: ws.HandshakeHeaderHTTP(header), Protocols: handshake.Protocols,
	}.Dial(ctx, u.String())
	if err != nil {
		return nil, nil, err
	}
	if buffered != nil {
		early, _ = buffered.Peek(buffered.Buffered())
	}
	return conn, early, nil
}

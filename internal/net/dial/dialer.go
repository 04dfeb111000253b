package dial

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"sync/atomic"
)

// Func opens a connection, as net.Dialer.DialContext does.
type Func = func(ctx context.Context, network, address string) (net.Conn, error)

// Dialer opens connections. Its zero value works, and any goroutine may use it.
type Dialer struct {
	Sources  []netip.Addr // local addresses, used in turn
	Insecure bool         // accept any TLS certificate
	Network  Func         // stands in for the system's network

	dials atomic.Uint32 // picks the next source
}

// DialContext opens a plain "tcp" or "udp" connection.
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if d.Network != nil {
		return d.Network(ctx, network, address)
	}
	dialer := net.Dialer{KeepAlive: -1}
	if len(d.Sources) > 0 {
		source := netip.AddrPortFrom(d.Sources[d.dials.Add(1)%uint32(len(d.Sources))], 0)
		dialer.LocalAddr = net.UDPAddrFromAddrPort(source)
		if network == "tcp" {
			dialer.LocalAddr, dialer.Control = net.TCPAddrFromAddrPort(source), deferPortChoice
		}
	}
	return dialer.DialContext(ctx, network, address)
}

// TLS returns the settings for a TLS client of a host.
func (d *Dialer) TLS(host string) *tls.Config {
	return &tls.Config{ServerName: host, InsecureSkipVerify: d.Insecure}
}

package dial

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"sync/atomic"

	"github.com/arena/arena/internal/text/secret"
)

// Func opens a connection, as net.Dialer.DialContext does.
type Func = func(ctx context.Context, network, address string) (net.Conn, error)

// Dialer opens connections. Its zero value works, and any goroutine may use it.
type Dialer struct {
	Sources  []netip.Addr // local addresses, used in turn
	Insecure bool         // accept any TLS certificate
	Network  Func         // stands in for the system's network
	Secrets  secret.Mask  // are kept out of errors, where a server may repeat them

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
	// A UDP dial succeeds whether or not anything listens, so it cannot try a name's addresses in turn as TCP does.
	// Go would take IPv6, and most game servers, such as all on libenet, listen on IPv4 only.
	if network == "udp" {
		if conn, err := dialer.DialContext(ctx, "udp4", address); err == nil {
			return conn, nil
		}
	}
	return dialer.DialContext(ctx, network, address)
}

// TLS returns the settings for a TLS client of a host.
func (d *Dialer) TLS(host string) *tls.Config {
	return &tls.Config{ServerName: host, InsecureSkipVerify: d.Insecure}
}

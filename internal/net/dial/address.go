// Package dial connects to a server by any address that arena takes.
package dial

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/arena/arena/internal/text/secret"
)

// Parse reads the address of a server that speaks arena's protocol:
// host:port, tcp://host:port, or a ws:// or wss:// URL, whose path is /ws by default.
func Parse(address string) (*url.URL, error) {
	text := strings.TrimSpace(address)
	if !strings.Contains(text, "://") {
		text = "tcp://" + text
	}
	u, err := url.Parse(text)
	if err == nil && IsWebSocket(u) && u.Host != "" {
		if u.Path == "" {
			u.Path = "/ws"
		}
		// Only the path and the query are a browser's, since it would refuse a host such as ":7777".
		if web, err := ParseWeb("ws://host"+u.RequestURI(), nil); err == nil {
			u.Path, u.RawPath, u.RawQuery = web.Path, web.RawPath, web.RawQuery
			return u, nil
		}
	}
	if err == nil && u.Scheme == "tcp" && strings.Trim(u.Path, "/") == "" {
		if port, err := strconv.ParseUint(u.Port(), 10, 16); err == nil && port > 0 {
			return u, nil
		}
	}
	return nil, fmt.Errorf("%.100q is not an address: write host:port, as in 127.0.0.1:7777, or a tcp://, ws:// or wss:// URL",
		secret.Redacted(address))
}

var defaultPorts = map[string]string{"ws": "80", "http": "80", "wss": "443", "https": "443"}

// Port returns a URL's port or else its scheme's default, which may be empty.
func Port(u *url.URL) string { return cmp.Or(u.Port(), defaultPorts[u.Scheme]) }

// HostPort returns the address to dial for a URL.
func HostPort(u *url.URL) string { return net.JoinHostPort(u.Hostname(), Port(u)) }

// IsWebSocket reports whether u is a ws:// or wss:// URL.
func IsWebSocket(u *url.URL) bool { return u.Scheme == "ws" || u.Scheme == "wss" }

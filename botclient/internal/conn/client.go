package conn

import (
	"net/url"
	"slices"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/net/prefetch"
)

// Client opens the connections of one session, and holds what they share.
type Client struct {
	session *swarm.Session
	conns   []*Conn // not yet closed
	http    []*httpConn
	network *network // nil unless one is simulated
	jar     jar
}

// NewClient returns the client of a session. The driver must close it when the session ends.
func NewClient(session *swarm.Session) *Client {
	return &Client{session: session, network: newNetwork(session)}
}

// request is what a wrapper is told about the connection that is being opened.
type request struct {
	Options
	session *swarm.Session
	url     *url.URL
}

// Open starts to connect to a URL that has passed Check with these options. The handler hears nothing before Open returns.
func (cl *Client) Open(u *url.URL, options Options, handler Handler) *Conn {
	c := cl.open(Lookup(u.Scheme), u, options, handler)
	prefetch.Add(&cl.session.Hot, c)
	c.socket.hot = true
	return c
}

func (cl *Client) open(scheme *Scheme, u *url.URL, options Options, handler Handler) *Conn {
	c := &Conn{session: cl.session, handler: handler, client: cl, ownFraming: options.OwnFraming}
	c.socket.conn = c
	c.timeout = cl.startTimeout((*gate)(c).Closed)
	cl.conns = append(cl.conns, c)

	r := &request{Options: options, session: cl.session, url: u}
	var layers []layer
	if cl.network != nil {
		c.link = newSimulated(r, cl.network, scheme)
		layers = append(layers, c.link)
	}
	for _, wrap := range scheme.layers {
		if l := wrap(r); l != nil {
			layers = append(layers, l)
		}
	}
	c.stack(layers)
	cl.dial(c, scheme, dial.HostPort(u))
	return c
}

func (cl *Client) dial(c *Conn, scheme *Scheme, address string) {
	switch {
	case scheme.carrier != stream:
		c.Path.Lossy = true
		c.socket.dial("udp", address)
	case cl.network != nil:
		cl.session.After(cl.network.connectTime(cl.session.Now()), func() { c.socket.dial("tcp", address) })
	default:
		c.socket.dial("tcp", address)
	}
}

// startTimeout bounds the wait for a connection or an HTTP response. It is longer than a join may take, so that a slow join has one cause.
func (cl *Client) startTimeout(fail func(error)) *swarm.Timer {
	wait := max(15*time.Second, cl.session.JoinTimeout()+5*time.Second)
	timer := cl.session.NewTimer(func() { fail(timeoutError(wait)) })
	timer.Set(cl.session.Now() + wait)
	return timer
}

// timeoutError says for how long nothing came.
type timeoutError time.Duration

func (e timeoutError) Error() string { return "no answer within " + time.Duration(e).String() }
func (timeoutError) Timeout() bool   { return true }

// Close closes every connection that is still open, and cancels every fetch.
func (cl *Client) Close() {
	for len(cl.http) > 0 {
		cl.http[0].close()
	}
	for len(cl.conns) > 0 {
		cl.conns[0].Close(NormalClosure, "")
	}
}

func (cl *Client) forget(c *Conn) {
	cl.conns = slices.DeleteFunc(cl.conns, func(other *Conn) bool { return other == c })
}

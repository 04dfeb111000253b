package conn

import (
	"net/url"
	"slices"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/net/prefetch"
)

// Client opens the connections of one session, and holds what they share.
type Client struct {
	session *swarm.Session
	conns   []*Conn // not yet closed
}

// NewClient returns the client of a session. The driver must close it when the session ends.
func NewClient(session *swarm.Session) *Client { return &Client{session: session} }

// request is what a wrapper is told about the connection that is being opened.
type request struct {
	Options
	session *swarm.Session
	url     *url.URL
}

// Open starts to connect to a URL that has passed Check with these options. The handler hears nothing before Open returns.
func (cl *Client) Open(u *url.URL, options Options, handler Handler) *Conn {
	scheme := Lookup(u.Scheme)
	c := &Conn{session: cl.session, handler: handler, client: cl}
	c.socket.conn = c
	prefetch.Add(&cl.session.Hot, c)
	cl.conns = append(cl.conns, c)

	r := &request{Options: options, session: cl.session, url: u}
	var layers []layer
	for _, wrap := range scheme.layers {
		if l := wrap(r); l != nil {
			layers = append(layers, l)
		}
	}
	c.stack(layers)
	c.socket.dial(r)
	return c
}

// Close closes every connection that is still open.
func (cl *Client) Close() {
	for len(cl.conns) > 0 {
		cl.conns[0].Close(NormalClosure, "")
	}
}

func (cl *Client) forget(c *Conn) {
	cl.conns = slices.DeleteFunc(cl.conns, func(other *Conn) bool { return other == c })
}

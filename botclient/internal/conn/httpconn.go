package conn

import (
	"bufio"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/text/secret"
)

const (
	maxIdle     = 6 // HTTP connections that a session keeps, as a browser does for a host
	idleTimeout = 30 * time.Second
)

// httpConn is an HTTP/1.1 connection, which serves one fetch after another. While it is idle it has no goroutine.
type httpConn struct {
	client *Client
	conn   *Conn
	origin string
	idle   *swarm.Timer
	reused bool

	fetch     *fetch // nil while it is idle
	exchange  *exchange
	responded bool // to this fetch, with a byte at least
}

func originOf(u *url.URL) string { return u.Scheme + "://" + dial.HostPort(u) }

func (cl *Client) httpConnTo(u *url.URL) *httpConn {
	origin := originOf(u)
	for _, h := range cl.http {
		if h.fetch == nil && h.origin == origin {
			return h
		}
	}
	return cl.newHTTPConn(u)
}

func (cl *Client) newHTTPConn(u *url.URL) *httpConn {
	h := &httpConn{client: cl, origin: originOf(u)}
	h.idle = cl.session.NewTimer(h.close)
	scheme := Scheme{isHTTP: true}
	if u.Scheme == "https" {
		scheme.layers = []wrapper{newTLS}
	}
	h.conn = cl.open(&scheme, u, Options{OwnFraming: true}, h)
	cl.http = append(cl.http, h)
	return h
}

func (h *httpConn) send(f *fetch) {
	h.fetch, h.responded = f, false
	h.idle.Stop()
	if link := h.conn.link; link != nil {
		link.noteRequest()
	}
	if h.conn.open {
		h.Opened()
	}
}

func (h *httpConn) Opened() {
	r, stream := h.fetch.request, new(buffers)
	request := dial.NewRequest(r.Method, r.URL, h.client.jar.addTo(r.Header, r.URL), r.Body)
	var got result
	h.exchange = &exchange{session: h.client.session, below: h.conn, buffers: stream}
	h.exchange.done = func(rest Message, end error) {
		got.At = rest.At
		got.reusable = got.reusable && len(rest.Data) == 0 && end == nil
		h.finished(got)
	}
	h.exchange.start(func() { got = roundTrip(stream, request, h.client.session.Secrets) })
}

func (h *httpConn) Received(m Message) {
	if h.exchange == nil {
		h.close() // nothing was asked, so this is a goodbye such as 408
		return
	}
	h.responded = true
	h.exchange.received(m)
}

func (h *httpConn) Closed(err error) {
	switch {
	case h.exchange != nil:
		h.exchange.closed(err) // a close may be what ends the body
	case h.fetch != nil:
		h.finished(result{err: err})
	default:
		h.close()
	}
}

func (h *httpConn) finished(got result) {
	f := h.fetch
	h.fetch, h.exchange = nil, nil
	// A server may close an idle connection just as a request sets out. Browsers then try again.
	retry := got.err != nil && h.reused && !h.responded
	if got.reusable && h.client.idleConns() <= maxIdle {
		h.reused = true
		h.idle.Set(h.client.session.Now() + idleTimeout)
	} else {
		h.close()
	}
	switch {
	case retry:
		f.sendOn(h.client.newHTTPConn(f.request.URL))
	case got.err != nil:
		f.finish(Response{}, got.err)
	default:
		h.client.session.Meter.Received(0, 1)
		h.client.jar.store(f.request.URL, got.Header.Values("Set-Cookie"))
		f.answered(got.Response)
	}
}

func (h *httpConn) close() {
	if h.exchange != nil {
		h.exchange.cancel()
	}
	if h.fetch != nil {
		h.fetch.timeout.Stop()
	}
	h.idle.Stop()
	h.conn.Close(NormalClosure, "")
	h.client.http = slices.DeleteFunc(h.client.http, func(other *httpConn) bool { return other == h })
}

func (cl *Client) idleConns() (n int) {
	for _, h := range cl.http {
		if h.fetch == nil {
			n++
		}
	}
	return n
}

// result is what one request on one connection led to.
type result struct {
	Response
	reusable bool // the connection can take another request
	err      error
}

// roundTrip blocks. Unless the request has a wish of its own, it asks for gzip.
func roundTrip(stream io.ReadWriter, request *http.Request, secrets secret.Mask) result {
	if request.Header.Get("Accept-Encoding")+request.Header.Get("Range") == "" && request.Method != http.MethodHead {
		request.Header.Set("Accept-Encoding", "gzip")
	}
	response, reader, err := dial.RoundTrip(stream, request, secrets) //nolint:bodyclose // closing would read on, past the limit
	if err != nil {
		return result{err: err}
	}
	body, err := readBody(response)
	if err != nil {
		return result{err: dial.HideHTTP(err, secrets)}
	}
	_, statusText, _ := strings.Cut(response.Status, " ")
	return result{
		Response: Response{Status: response.StatusCode, StatusText: statusText, Header: response.Header, Body: body},
		reusable: staysOpen(request, response, reader),
	}
}

func staysOpen(request *http.Request, response *http.Response, reader *bufio.Reader) bool {
	asksToClose := strings.EqualFold(request.Header.Get("Connection"), "close")
	return !asksToClose && !response.Close && reader.Buffered() == 0 && response.StatusCode != http.StatusSwitchingProtocols
}

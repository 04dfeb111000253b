package conn

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/net/dial"
)

const maxRedirects = 10

var errRedirects = fmt.Errorf("stopped after %d redirects", maxRedirects)

// Request is an HTTP request to an http:// or https:// URL. Fetch keeps Header and Body, and changes neither.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
	// ManualRedirect makes a redirect the response, in place of following it.
	ManualRedirect bool
	// OnRedirect, if set, hears of each redirect before it is followed.
	OnRedirect func(status int, next *url.URL)
}

// Response is a whole HTTP response.
type Response struct {
	Status     int
	StatusText string
	Header     http.Header
	Body       []byte
	URL        *url.URL // after any redirects
	Redirected bool
	At         time.Duration // when its last byte arrived
}

// fetch is one request, through its redirects.
type fetch struct {
	client    *Client
	request   Request
	done      func(Response, error)
	timeout   *swarm.Timer
	conn      *httpConn // the one that it waits for, if any
	redirects int
}

// Fetch makes a request with the session's cookies, on an idle connection if there is one.
// It calls done later, on the loop, unless cancel or the client's Close comes first.
func (cl *Client) Fetch(request Request, done func(Response, error)) (cancel func()) {
	f := &fetch{client: cl, request: request, done: done}
	f.timeout = cl.startTimeout(func(err error) { f.finish(Response{}, err) })
	f.sendOn(cl.httpConnTo(request.URL))
	return f.cancel
}

func (f *fetch) sendOn(conn *httpConn) {
	f.conn = conn
	conn.send(f)
}

func (f *fetch) cancel() {
	f.timeout.Stop()
	if f.conn != nil {
		f.conn.close()
		f.conn = nil
	}
}

func (f *fetch) finish(response Response, err error) {
	f.cancel()
	f.done(response, err)
}

// answered takes the response to the latest request.
func (f *fetch) answered(response Response) {
	f.conn = nil
	response.URL, response.Redirected = f.request.URL, f.redirects > 0
	location := response.Header.Get("Location")
	if !isRedirect(response.Status) || location == "" || f.request.ManualRedirect {
		f.finish(response, nil)
		return
	}
	next, err := dial.ParseWeb(location, f.request.URL)
	switch {
	case err != nil || (next.Scheme != "http" && next.Scheme != "https"):
		f.finish(Response{}, fmt.Errorf("a redirect (%d) to something that is no HTTP URL", response.Status))
	case f.redirects == maxRedirects:
		f.finish(Response{}, errRedirects)
	default:
		if f.request.OnRedirect != nil {
			f.request.OnRedirect(response.Status, next)
		}
		f.redirects++
		f.request = f.request.redirected(response.Status, next)
		f.sendOn(f.client.httpConnTo(next))
	}
}

func isRedirect(status int) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return false
}

// becomesGet is the Fetch standard's rule for a request that is redirected.
func becomesGet(method string, status int) bool {
	if status == http.StatusSeeOther {
		return method != http.MethodGet && method != http.MethodHead
	}
	return method == http.MethodPost && (status == http.StatusMovedPermanently || status == http.StatusFound)
}

// redirected returns the request that follows a redirect. Secrets go only to the same host and its subdomains.
func (r Request) redirected(status int, next *url.URL) Request {
	r.Header = r.Header.Clone()
	if becomesGet(r.Method, status) {
		r.Method, r.Body = http.MethodGet, nil
		for _, name := range []string{"Content-Encoding", "Content-Language", "Content-Location", "Content-Type"} {
			r.Header.Del(name)
		}
	}
	if next.Host != r.URL.Host {
		r.Header.Del("Host")
	}
	if !strings.HasSuffix(strings.ToLower("."+next.Hostname()), strings.ToLower("."+r.URL.Hostname())) {
		r.Header.Del("Authorization")
		r.Header.Del("Cookie")
	}
	r.URL = next
	return r
}

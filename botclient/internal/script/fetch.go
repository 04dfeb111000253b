package script

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/conn"
	"github.com/arena/arena/internal/net/dial"
)

const (
	maxFetches     = 64 // at once, for each bot
	maxBodyBytes   = 4 << 20
	maxHeaderBytes = 64 << 10
)

var errBodyTooLong = fmt.Errorf("its answer is over the limit of %d MiB", maxBodyBytes>>20)

// answer is a whole HTTP response.
type answer struct {
	status int
	header http.Header
	body   []byte
}

func (b *bot) fetch(call goja.FunctionCall) goja.Value {
	rt := b.runtime
	request, body := rt.newRequest(call)
	if b.fetches == maxFetches {
		rt.throw("a bot can wait for %d calls of bot.fetch, and this is one more: await some first", maxFetches)
	}
	promise, waiting := b.newPending()
	if b.over() {
		return promise
	}
	b.fetches++
	b.traceHTTP("-> "+request.Method+" "+dial.Redacted(request.URL.String()), body)
	session := b.session
	session.Go(func(ctx context.Context) func() {
		got, err := roundTrip(ctx, session.Dialer, request)
		arrived := time.Now()
		return func() {
			b.fetches--
			if err != nil {
				waiting.reject(newNetworkError(request.URL.Host, err))
				return
			}
			b.traceHTTP(fmt.Sprint("<- HTTP ", got.status), got.body)
			waiting.resolve(session.Moment(arrived), func() goja.Value { return rt.newResponse(got) })
		}
	})
	return promise
}

func (b *bot) traceHTTP(head string, body []byte) {
	if len(body) == 0 {
		b.runtime.output.trace(b.session, "%s", head)
	} else {
		b.runtime.output.traceMessage(b.session, head, body, utf8.Valid(body))
	}
}

func (rt *Runtime) newRequest(call goja.FunctionCall) (request *http.Request, body []byte) {
	u := rt.url(call.Argument(0), "bot.fetch's URL", "http", "https")
	options := rt.options(call.Argument(1), "bot.fetch's options", "method", "headers", "body")
	method := http.MethodGet
	if given := option(options, "method"); given != nil {
		method = strings.ToUpper(rt.text(given, "bot.fetch's method"))
	}
	if given := option(options, "body"); given != nil {
		body, _ = rt.payload(given, "bot.fetch's body")
	}
	if len(body) > maxBodyBytes {
		rt.throw("bot.fetch's body has %d bytes, over the limit of %d MiB", len(body), maxBodyBytes>>20)
	}
	request, err := http.NewRequest(method, u.String(), bytes.NewReader(bytes.Clone(body)))
	if err != nil {
		rt.throw("%.40q is no HTTP method", method)
	}
	request.Header = rt.headers(option(options, "headers"))
	request.Host = request.Header.Get("Host")
	return request, body
}

// roundTrip uses a connection of its own, as each real player would, and leaves nothing open.
func roundTrip(ctx context.Context, dialer *dial.Dialer, request *http.Request) (answer, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, conn.Timeout, conn.ErrNoAnswer)
	defer cancel()
	transport := &http.Transport{
		DialContext: dialer.DialContext, TLSClientConfig: dialer.TLS(), DisableKeepAlives: true, MaxResponseHeaderBytes: maxHeaderBytes,
	}
	defer transport.CloseIdleConnections() // also ends a dial that has outlived its request
	response, err := (&http.Client{Transport: transport}).Do(request.WithContext(ctx))
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes+1))
	if len(body) > maxBodyBytes {
		err = errBodyTooLong
	}
	return answer{status: response.StatusCode, header: response.Header, body: body}, err
}

func (rt *Runtime) newResponse(got answer) goja.Value {
	response, headers := rt.vm.NewObject(), rt.vm.NewObject()
	for _, name := range slices.Sorted(maps.Keys(got.header)) {
		set(headers, strings.ToLower(name), rt.vm.ToValue(strings.Join(got.header[name], ", ")))
	}
	set(response, "status", rt.vm.ToValue(got.status))
	set(response, "headers", headers)
	set(response, "body", rt.newString(got.body))
	set(response, "bytes", rt.newBytes(got.body))
	return response
}

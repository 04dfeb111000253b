package script

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/conn"
	"github.com/arena/arena/internal/net/dial"
)

const maxFetches = 64 // at once, for each bot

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
	request.OnRedirect = func(status int, next *url.URL) {
		b.traceHTTP(fmt.Sprintf("<- HTTP %d, on to %s", status, dial.Redacted(next.String())), nil)
	}
	b.client.Fetch(request, func(got conn.Response, err error) {
		b.fetches--
		if err != nil {
			waiting.reject(newNetworkError(request.URL.Host, err))
			return
		}
		b.traceHTTP(fmt.Sprint("<- HTTP ", got.Status), got.Body)
		waiting.resolve(got.At, func() goja.Value { return rt.newResponse(got) })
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

func (rt *Runtime) newRequest(call goja.FunctionCall) (request conn.Request, body []byte) {
	u := rt.url(call.Argument(0), "bot.fetch's URL", "http", "https")
	options := rt.options(call.Argument(1), "bot.fetch's options", "method", "headers", "body")
	method := http.MethodGet
	if given := option(options, "method"); given != nil {
		method = strings.ToUpper(rt.text(given, "bot.fetch's method"))
	}
	if given := option(options, "body"); given != nil {
		body, _ = rt.payload(given, "bot.fetch's body")
	}
	if len(body) > conn.MaxBody {
		rt.throw("bot.fetch's body has %d bytes, over the limit of %d MiB", len(body), conn.MaxBody>>20)
	}
	if !httpToken.MatchString(method) {
		rt.throw("%.40q is no HTTP method", method)
	}
	return conn.Request{Method: method, URL: u, Header: rt.headers(option(options, "headers")), Body: bytes.Clone(body)}, body
}

func (rt *Runtime) newResponse(got conn.Response) goja.Value {
	response, headers := rt.vm.NewObject(), rt.vm.NewObject()
	for _, name := range slices.Sorted(maps.Keys(got.Header)) {
		set(headers, strings.ToLower(name), rt.vm.ToValue(strings.Join(got.Header[name], ", ")))
	}
	set(response, "status", rt.vm.ToValue(got.Status))
	set(response, "headers", headers)
	set(response, "body", rt.newString(got.Body))
	set(response, "bytes", rt.newBytes(got.Body))
	return response
}

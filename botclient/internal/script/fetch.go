package script

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/conn"
)

const maxRequests = 64 // at once, for each bot

// request is an HTTP request that a bot waits for.
type request struct {
	host    string
	began   time.Duration
	fromWeb bool // by fetch or XMLHttpRequest, and not bot.fetch

	succeed func(conn.Response)
	fail    func(*networkError)
}

func (b *bot) fetch(call goja.FunctionCall) goja.Value {
	rt, p := b.runtime, b.newPending()
	b.sendRequest(rt.readRequest(call), &request{
		succeed: func(response conn.Response) {
			p.resolve(response.At, func() goja.Value { return rt.newAnswer(response) })
		},
		fail: p.reject,
	})
	return p.promise
}

// webRequest is host.request(url, options, manualRedirect, succeed, fail). It returns a function that cancels.
func (rt *Runtime) webRequest(call goja.FunctionCall) goja.Value {
	b, outgoing := rt.owner("a request"), rt.readRequest(call)
	outgoing.ManualRedirect = call.Argument(2).ToBoolean()
	succeed, _ := goja.AssertFunction(call.Argument(3))
	fail, _ := goja.AssertFunction(call.Argument(4))
	e := event{handler: inAnswer, entry: rt.event.entry, arrival: noMessage}

	r := &request{fromWeb: true}
	r.succeed = func(response conn.Response) {
		e.arrival = response.At
		if response.Status >= http.StatusBadRequest {
			e.failure = &networkError{text: fmt.Sprintf("%s answered HTTP %d", b.session.Secrets.Hide(r.host), response.Status)}
			b.history.failure = e.failure
		}
		b.resume(e, func() error {
			_, err := succeed(goja.Undefined(), rt.newWebAnswer(response))
			return err
		})
	}
	r.fail = func(failure *networkError) {
		e.failure = failure
		b.resume(e, func() error {
			_, err := fail(goja.Undefined(), rt.newError(failure))
			return err
		})
	}
	return rt.vm.ToValue(b.sendRequest(outgoing, r))
}

// readRequest reads the arguments of bot.fetch.
func (rt *Runtime) readRequest(call goja.FunctionCall) conn.Request {
	r := conn.Request{Method: http.MethodGet, URL: rt.url(call.Argument(0), "fetch's URL", "http", "https")}
	options := rt.options(call.Argument(1), "bot.fetch's options", "method", "headers", "body")
	if method := option(options, "method"); method != nil && rt.text(method, "bot.fetch's method") != "" {
		r.Method = strings.ToUpper(method.String())
	}
	if !httpToken.MatchString(r.Method) {
		rt.throw("%.40q is no HTTP method", r.Method)
	}
	if given := option(options, "body"); given != nil {
		body, _ := rt.payload(given, "bot.fetch's body")
		if len(body) > conn.MaxBody {
			rt.throw("fetch's body has %d bytes, over the limit of %d MiB", len(body), conn.MaxBody>>20)
		}
		r.Body = bytes.Clone(body)
	}
	r.Header = rt.headers(option(options, "headers"))
	return r
}

// sendRequest sends nothing once the session is over.
func (b *bot) sendRequest(outgoing conn.Request, r *request) (cancel func()) {
	if len(b.requests) == maxRequests {
		b.runtime.throw("a bot can wait for %d HTTP requests, and this is one more: await some first", maxRequests)
	}
	if b.over() {
		return func() {}
	}
	r.host, r.began = outgoing.URL.Host, b.session.Now()
	b.requests = append(b.requests, r)
	forget := func() { b.requests = slices.DeleteFunc(b.requests, func(other *request) bool { return other == r }) }

	b.session.Secrets.AddRequest(outgoing.URL, outgoing.Header)
	b.traceHTTP("-> "+outgoing.Method+" "+b.shown(outgoing.URL), outgoing.Body)
	outgoing.OnRedirect = func(status int, next *url.URL) {
		b.traceHTTP(fmt.Sprintf("<- HTTP %d, on to %s", status, b.shown(next)), nil)
	}
	stop := b.client.Fetch(outgoing, func(response conn.Response, err error) {
		forget()
		if err != nil {
			r.fail(b.failedToReach(r.host, err))
			return
		}
		b.traceHTTP(fmt.Sprint("<- HTTP ", response.Status), response.Body)
		b.history.answered = true
		b.answeredOffloading()
		r.succeed(response)
	})
	return func() {
		forget()
		stop()
	}
}

func (b *bot) traceHTTP(head string, body []byte) {
	if len(body) == 0 {
		b.runtime.output.trace(b.session, "%s", head)
	} else {
		b.runtime.output.traceMessage(b.session, head, body, utf8.Valid(body))
	}
}

// newAnswer makes what bot.fetch answers.
func (rt *Runtime) newAnswer(response conn.Response) goja.Value {
	answer, headers := rt.vm.NewObject(), rt.vm.NewObject()
	for _, name := range slices.Sorted(maps.Keys(response.Header)) {
		set(headers, strings.ToLower(name), rt.vm.ToValue(strings.Join(response.Header[name], ", ")))
	}
	set(answer, "status", rt.vm.ToValue(response.Status))
	set(answer, "headers", headers)
	set(answer, "body", rt.newString(response.Body))
	set(answer, "bytes", rt.newBytes(response.Body))
	return answer
}

// newWebAnswer makes what web/fetch.js and web/xhr.js build a response from.
func (rt *Runtime) newWebAnswer(response conn.Response) goja.Value {
	var headers []any
	for name, values := range response.Header {
		for _, value := range values {
			headers = append(headers, rt.vm.NewArray(name, value))
		}
	}
	answer := rt.vm.NewObject()
	for name, value := range map[string]any{
		"status": response.Status, "statusText": response.StatusText, "headers": rt.vm.NewArray(headers...),
		"url": response.URL.String(), "redirected": response.Redirected, "body": rt.vm.NewArrayBuffer(response.Body),
	} {
		set(answer, name, rt.vm.ToValue(value))
	}
	return answer
}

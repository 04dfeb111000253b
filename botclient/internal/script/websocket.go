package script

import (
	"bytes"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/conn"
)

// webSocket is the connection under a WebSocket object. web/websocket.js gives it its callbacks.
type webSocket struct {
	connection
	onOpened, onReceived, onClosed, handlesClose goja.Callable
}

// connectWebSocket is host.connect(url, options, callbacks).
func (rt *Runtime) connectWebSocket(call goja.FunctionCall) goja.Value {
	b := rt.owner("a WebSocket")
	b.needsOnStart("WebSocket")
	callbacks, w := call.Argument(2).ToObject(rt.vm), &webSocket{}
	w.onOpened, _ = goja.AssertFunction(callbacks.Get("opened"))
	w.onReceived, _ = goja.AssertFunction(callbacks.Get("received"))
	w.onClosed, _ = goja.AssertFunction(callbacks.Get("closed"))
	w.handlesClose, _ = goja.AssertFunction(callbacks.Get("handlesClose"))
	w.dial(b, w, call.Argument(0), call.Argument(1))

	methods := rt.vm.NewObject()
	set(methods, "close", rt.vm.ToValue(w.close))
	set(methods, "send", rt.procedure(func(call goja.FunctionCall) {
		data, text := rt.payload(call.Argument(0), "what a WebSocket sends")
		w.send(conn.Message{Data: data, Text: text})
	}))
	return methods
}

func (w *webSocket) event(arrival time.Duration, failure *networkError) event {
	return event{handler: inWebSocket, entry: w.entry, arrival: arrival, failure: failure}
}

func (w *webSocket) opened() {
	vm := w.bot.runtime.vm
	w.bot.resume(w.event(noMessage, nil), func() error {
		_, err := w.onOpened(goja.Undefined(), vm.ToValue(w.conn.Protocol()), vm.ToValue(w.conn.Extensions()))
		return err
	})
}

func (w *webSocket) received(m conn.Message) {
	b, rt := w.bot, w.bot.runtime
	b.resume(w.event(m.At, nil), func() error {
		var data goja.Value
		if m.Text {
			data = rt.vm.ToValue(string(m.Data))
		} else {
			data = rt.vm.ToValue(rt.vm.NewArrayBuffer(bytes.Clone(m.Data)))
		}
		timeStamp := rt.sinceStart(m.At - b.session.Moment(rt.began))
		rt.arguments = append(rt.arguments[:0], data, timeStamp)
		_, err := w.onReceived(goja.Undefined(), rt.arguments...)
		return err
	})
}

func (w *webSocket) failed(failure *networkError) {
	if w.handled(failure) {
		w.tellClosed(conn.AbnormalClosure, "", failure)
	}
}

func (w *webSocket) closed(err error) {
	if w.handled(err) {
		w.disconnected(err)
		code, reason := conn.CloseStatus(err)
		w.tellClosed(code, reason, &networkError{text: err.Error()})
	}
}

// handled reports whether the script listens for the socket's end. If it does not, the session is lost.
func (w *webSocket) handled(cause error) (handled bool) {
	w.bot.resume(w.event(noMessage, nil), func() error {
		answer, err := w.handlesClose(goja.Undefined())
		handled = err == nil && answer.ToBoolean()
		return err
	})
	if !handled {
		w.lost(cause)
	}
	return handled
}

func (w *webSocket) tellClosed(code int, reason string, failure *networkError) {
	rt := w.bot.runtime
	w.bot.resume(w.event(noMessage, failure), func() error {
		_, err := w.onClosed(goja.Undefined(), rt.vm.ToValue(code), rt.vm.ToValue(reason), rt.newError(failure))
		return err
	})
}

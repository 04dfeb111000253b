package conn_test

import (
	"bufio"
	"bytes"
	"compress/flate"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gobwas/ws"

	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/reports"
)

// upgrade answers a handshake with these headers, and then with what greet returns.
func upgrade(headers string, greet func(*http.Request) ws.Frame) server {
	return raw(func(conn net.Conn) {
		request, err := http.ReadRequest(bufio.NewReader(conn))
		if err != nil {
			return
		}
		accept := sha1.Sum([]byte(request.Header.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
		_, _ = fmt.Fprintf(conn, "HTTP/1.1 101 OK\r\nupgrade: WebSocket\r\nSec-WebSocket-Accept: %s\r\n%s\r\n\r\n%s",
			base64.StdEncoding.EncodeToString(accept[:]), headers, ws.MustCompileFrame(greet(request)))
	})
}

func tells(header string) func(*http.Request) ws.Frame {
	return func(r *http.Request) ws.Frame {
		return ws.NewTextFrame([]byte(strings.Join(r.Header.Values(header), "|")))
	}
}

func listens(options string) string {
	return fmt.Sprintf(`async function onStart(bot) { await bot.connect("ws://" + bot.addr, %s); bot.joined(); }
		function onMessage(bot, data) { console.log(data); }`, options)
}

const (
	plainUpgrade   = "Connection: Upgrade"
	deflateUpgrade = plainUpgrade + "\r\nSec-WebSocket-Extensions: permessage-deflate"
)

func TestHandshakesThatTheRFCAllows(t *testing.T) {
	for name, c := range map[string]struct{ options, response, header, want string }{
		"a proxy's Connection": {`{}`, "Connection: keep-alive, upgrade", "Connection", "Upgrade"},
		"a User-Agent":         {`{}`, plainUpgrade, "User-Agent", "arena/(devel)"},
		"the script's own":     {`{headers: {"user-agent": "game/2"}}`, plainUpgrade, "User-Agent", "game/2"},
		"pasted headers":       {`{headers: {Connection: "keep-alive", "Sec-WebSocket-Key": "x"}}`, plainUpgrade, "Connection", "Upgrade"},
		"compression refused":  {`{compress: true}`, plainUpgrade, "Sec-WebSocket-Extensions", "permessage-deflate; client_max_window_bits"},
		"a subprotocol as a header": {
			`{headers: {"sec-websocket-protocol": "a,b"}}`, plainUpgrade + "\r\nSec-WebSocket-Protocol: b", "Sec-WebSocket-Protocol", "a, b",
		},
		"compression as a header": {
			`{headers: {"Sec-WebSocket-Extensions": "permessage-deflate"}}`, deflateUpgrade, "Sec-WebSocket-Extensions", "permessage-deflate",
		},
	} {
		t.Run(name, func(t *testing.T) {
			trial{server: upgrade(c.response, tells(c.header)), source: listens(c.options)}.run(t).logs(c.want)
		})
	}
}

func TestHandshakesThatItDoesNot(t *testing.T) {
	for response, want := range map[string]string{
		"Connection: keep-alive":                       `lacks "Connection: upgrade"`,
		plainUpgrade + "\r\nSec-WebSocket-Protocol: b": `subprotocol "b", which was not offered`,
		deflateUpgrade:                                 `"permessage-deflate", which was not offered`,
		"X: " + strings.Repeat("x", 70_000):            "headers are over the limit",
	} {
		trial{server: upgrade(response, tells("Host")), source: listens("{}")}.run(t).is(reports.Fail, want)
	}
}

func TestARefusalShowsItsBody(t *testing.T) {
	for _, rest := range []string{
		"Content-Length: 9\r\n\r\nno\r\n bots", "\r\nno bots", "Transfer-Encoding: chunked\r\n\r\n7\r\nno bots\r\n0\r\n\r\n",
	} {
		firewall := raw(func(conn net.Conn) { _, _ = conn.Write([]byte("HTTP/1.1 403 Forbidden\r\n" + rest)) })
		trial{server: firewall, source: listens("{}")}.run(t).is(reports.Fail, `403 "no bots"`)
	}
}

func compressed(op ws.OpCode, payload []byte) func(*http.Request) ws.Frame {
	frame := ws.NewFrame(op, true, payload)
	frame.Header.Rsv = ws.Rsv(true, false, false)
	return func(*http.Request) ws.Frame { return frame }
}

func deflated(data []byte) []byte {
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, flate.BestSpeed)
	_, _ = w.Write(data)
	_ = w.Flush()
	return out.Bytes()[:out.Len()-4]
}

func TestWhoIsBlamedForAWebSocketMessage(t *testing.T) {
	huge := make([]byte, 1<<20+1)
	for name, c := range map[string]struct {
		server  server
		verdict reports.Verdict
		phrase  string
	}{
		"too long": {
			upgrade(plainUpgrade, func(*http.Request) ws.Frame { return ws.NewBinaryFrame(huge) }), reports.Invalid, "arena's limit",
		},
		"once inflated":   {upgrade(deflateUpgrade, compressed(ws.OpBinary, deflated(huge))), reports.Invalid, "arena's limit"},
		"not deflate":     {upgrade(deflateUpgrade, compressed(ws.OpBinary, []byte{0xff, 0xff})), reports.Fail, "does not inflate"},
		"not UTF-8":       {upgrade(deflateUpgrade, compressed(ws.OpText, deflated([]byte{0xff}))), reports.Fail, "not UTF-8"},
		"never agreed":    {upgrade(plainUpgrade, compressed(ws.OpText, deflated([]byte("a")))), reports.Fail, "rsv"},
		"a control frame": {upgrade(deflateUpgrade, compressed(ws.OpPing, nil)), reports.Fail, "rsv"},
	} {
		t.Run(name, func(t *testing.T) {
			trial{server: c.server, source: listens("{compress: true}")}.run(t).is(c.verdict, c.phrase)
		})
	}
}

// The messages repeat each other, near and far, so that the server refers back across its whole window.
const repeats = `const corpus = Array.from({length: 4000}, () => Math.random().toString(36) + "é").join("");
let sent, count = 0;
function onStart(bot) { return bot.connect("ws://" + bot.addr, {compress: true}); }
function onMessage(bot, text) {
  bot.waiting();
  if (count === 0) console.log(text);
  else if (text !== sent) console.log("wrong");
  if (count === 100) return console.log("done");
  const from = Math.floor(Math.random() * 9000), length = [0, 9, 200, 900, 3000][count++ % 5] * (count > 90 ? 14 : 1);
  bot.send(sent = corpus.slice(from, from + length));
}`

func TestCompressionAgainstNodesWS(t *testing.T) {
	_, err := os.Stat("testdata/node_modules/ws")
	testtool.Need(t, "ws, from \"npm ci\" in testdata,", err == nil)
	for _, settings := range []string{
		`{}`, `{"serverNoContextTakeover": true, "clientNoContextTakeover": true}`,
		`{"serverMaxWindowBits": 10, "clientMaxWindowBits": 9}`, `{"serverMaxWindowBits": 8, "clientMaxWindowBits": 8}`,
	} {
		node := exec.CommandContext(t.Context(), "node", "testdata/echo.js", settings)
		input, _ := node.StdinPipe()
		output, _ := node.StdoutPipe()
		if err := node.Start(); err != nil {
			t.Fatal(err)
		}
		port, _ := bufio.NewReader(output).ReadString('\n')
		runLive(t, "127.0.0.1:"+strings.TrimSpace(port), repeats).logs("permessage-deflate", "done")
		_ = input.Close()
		_ = node.Wait()
	}
}

func TestOnlyTheGlobalWebSocketNeedsTheServerToPickASubprotocol(t *testing.T) {
	picksNone := upgrade(plainUpgrade, tells("Sec-WebSocket-Protocol"))
	trial{server: picksNone, source: listens(`{protocols: "v1"}`)}.run(t).logs("v1")
	const global = `function onStart(bot) { new WebSocket("ws://" + bot.addr, "v1").onopen = () => bot.joined(); }`
	trial{server: picksNone, source: global}.run(t).is(reports.Fail, `chose no subprotocol, though "v1" was offered`)
}

func TestACloseFrameIsAnsweredWithItsCodeAndAViolationWithItsOwn(t *testing.T) {
	for want, frame := range map[ws.StatusCode]ws.Frame{
		4001:                             ws.NewCloseFrame(ws.NewCloseFrameBody(4001, "kicked")),
		0:                                ws.NewCloseFrame(nil),
		ws.StatusInvalidFramePayloadData: ws.NewTextFrame([]byte{0xff}),
	} {
		var answer ws.Frame
		trial{source: listens("{}"), server: raw(func(conn net.Conn) {
			_, _ = ws.Upgrade(conn)
			_ = ws.WriteFrame(conn, frame)
			answer, _ = ws.ReadFrame(conn) //nolint:staticcheck // the peer is the test's own bot
		})}.run(t)
		if got, _ := ws.ParseCloseFrameData(ws.UnmaskFrame(answer).Payload); got != want || answer.Header.OpCode != ws.OpClose {
			t.Errorf("want a close frame with the code %d, got %d in %+v", want, got, answer.Header)
		}
	}
}

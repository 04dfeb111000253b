package script_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

func noNetwork(context.Context, string, string) (net.Conn, error) { return nil, errors.ErrUnsupported }

// echoed sends each kind of value, and logs the answers only after the last, so that they must have stayed valid.
const echoed = `const kept = [], bytes = Uint8Array.of(0, 0x7f, 0x80, 0xff);
async function onStart(bot) {
  await bot.connect(%s);
  for (const data of [bytes, bytes.subarray(2), bytes.buffer, new DataView(bytes.buffer, 1, 2), [0xfe], "é😀", "end"]) bot.send(data);
}
function onMessage(bot, data) {
  kept.push(data);
  if (new TextDecoder().decode(data) !== "end") return;
  console.log(...kept.slice(0, -1));
  console.log("done");
}`

const echoedBytes = "<00 7f 80 ff> <80 ff> <00 7f 80 ff> <7f 80> <fe> "

func TestBytesArriveUnchangedOverTCP(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer raw(func(conn net.Conn) { _, _ = io.Copy(conn, conn) })(listener)()
	for _, framing := range []string{"u16be", "u16le", "u32be", "u32le"} {
		source := fmt.Sprintf(echoed, `"tcp://" + bot.addr, {framing: "`+framing+`"}`)
		runLive(t, source, scenarios.Scenario{Addr: listener.Addr().String()}).logs(echoedBytes+"<c3 a9 f0 9f 98 80>", "done")
	}
}

func TestBytesArriveUnchangedOverUDP(t *testing.T) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		buffer := make([]byte, 100)
		for n, from, err := conn.ReadFrom(buffer); err == nil; n, from, err = conn.ReadFrom(buffer) {
			_, _ = conn.WriteTo(buffer[:n], from)
		}
	}()
	defer conn.Close()
	source := fmt.Sprintf(echoed, `"udp://" + bot.addr`)
	runLive(t, source, scenarios.Scenario{Addr: conn.LocalAddr().String()}).logs(echoedBytes+"<c3 a9 f0 9f 98 80>", "done")
}

func TestWebSocketsCarryTextBytesHeadersAndSubprotocols(t *testing.T) {
	plain, secure := httptest.NewServer(http.HandlerFunc(echoWebSocket)), httptest.NewUnstartedServer(http.HandlerFunc(echoWebSocket))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer plain.Close()
	defer secure.Close()
	source := fmt.Sprintf(echoed, `bot.addr.replace("http", "ws") + "/play", {protocols: ["v1", "v2"], headers: {"X-Key": 7}}`)
	for _, url := range []string{plain.URL, secure.URL} {
		runLive(t, source, scenarios.Scenario{Addr: url, Insecure: true}).logs("/play v2 7 "+echoedBytes+"é😀", "done")
	}
	for _, source := range []string{source, `function onStart(bot) { bot.fetch(bot.addr); }`} {
		runLive(t, source, scenarios.Scenario{Addr: secure.URL}).is(reports.Fail, "0 of 1 bots got in", "--insecure")
	}
}

func TestAMessageThatComesWithTheHandshakeIsNotLost(t *testing.T) {
	eager := raw(func(conn net.Conn) {
		var answer bytes.Buffer
		_, _ = ws.Upgrade(struct {
			io.Reader
			io.Writer
		}{conn, &answer})
		_ = wsutil.WriteServerText(&answer, []byte("hello"))
		_, _ = answer.WriteTo(conn)
		echo(conn)
	})
	trial{server: eager, source: `
		async function onStart(bot) { await bot.connect("ws://" + bot.addr); bot.data.ready = true; bot.joined(); }
		function onMessage(bot, text) { console.log(text, bot.data.ready); bot.ticked(); }`}.run(t).logs("hello true")
}

func TestABotMovesFromALobbyToAGame(t *testing.T) {
	r := trial{server: web(echoWebSocket), source: `
		function onStart(bot) { return bot.connect("ws://" + bot.addr + "/lobby"); }
		async function onMessage(bot, text) {
			console.log(text);
			if (text !== "/lobby") return bot.joined(), bot.ticked();
			bot.send("its echo comes too late");
			bot.close();
			bot.send("between connections");
			await bot.connect("ws://" + bot.addr + "/game");
			bot.send("in");
		}`}.run(t)
	if r.logs("/lobby", "/game", "in"); len(r.Errors) > 0 {
		t.Errorf("errors: %+v", r.Errors)
	}
}

func TestFetchSendsWhatItIsGivenAndAnswersAnyStatus(t *testing.T) {
	teapot := web(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("X-Seen", fmt.Sprintf("%s %s %s", r.Method, r.URL, r.Header.Get("Authorization")))
		w.WriteHeader(http.StatusTeapot)
		_, _ = w.Write(body)
	})
	trial{server: teapot, source: `async function onStart(bot) {
		const r = await bot.fetch("http://" + bot.addr + "/a?b", {method: "put", headers: {authorization: bot.token}, body: [0x61, 0xff]});
		console.log(r.status, r.headers["x-seen"], r.body, r.bytes);
	}`}.run(t).logs("418 PUT /a?b [token] a\ufffd <61 ff>")
}

func TestOneBotsAwaitHoldsUpNoOther(t *testing.T) {
	slow := web(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/0" {
			time.Sleep(5 * time.Second)
		}
	})
	r := trial{server: slow, group: scenarios.Group{Count: 9}, source: `
		async function onStart(bot) { await bot.fetch("http://" + bot.addr + "/" + bot.index); bot.joined(); }`}.run(t)
	if join := r.Metrics["join"]; join.Count != 9 || join.P50Ms > 10 || join.MaxMs < 5000 || r.Generator.LateInputs > 0 {
		t.Errorf("want one slow join of 9:\n%s", r)
	}
}

func TestAFailedFetchOrConnectIsTheServersDoing(t *testing.T) {
	const fetch, dial = `await bot.fetch("http://me:hunter2@" + bot.addr + "/?key=hunter2");`, `await bot.connect("ws://me:hunter2@" + bot.addr + "/?key=hunter2");`
	mute := raw(func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	for want, c := range map[string]struct {
		code   string
		server server
	}{
		"unexpected HTTP response status: 404":  {dial, web(http.NotFound)},
		"stopped after 10 redirects":            {fetch, web(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.String(), http.StatusFound) })},
		"the join did not finish within 10 s":   {fetch, mute},
		"game.test:1 failed: no answer within ": {"bot.joined(); await new Promise(go => bot.after(1, go));" + fetch, mute},
		"failed: no answer within 15s":          {"bot.joined();" + dial, mute},
	} {
		t.Run(want, func(t *testing.T) {
			r := trial{server: c.server, source: "async function onStart(bot) {" + c.code + "}", traced: true, duration: 20 * time.Second}.run(t)
			if r.is(reports.Fail, want); strings.Contains(r.String()+r.trace, "hunter2") {
				t.Errorf("the secret shows:\n%s%s", r, r.trace)
			}
		})
	}
}

func TestARefusedConnectionIsABotThatDidNotJoinUnlessItIsCaught(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	at := scenarios.Scenario{Addr: closed.Listener.Addr().String()}
	for _, code := range []string{connect, `await bot.fetch("http://" + bot.addr);`, `await bot.connect("udp://" + bot.addr); bot.send("hi");`} {
		t.Run(code, func(t *testing.T) {
			if strings.Contains(code, "udp://") {
				testtool.NeedUDPRefusals(t)
			}
			runLive(t, "async function onStart(bot) {"+code+"}", at).is(reports.Fail, "0 of 1 bots got in: 1 × cannot connect to "+at.Addr)
		})
	}
	retries := `async function onStart(bot) { for (const n of [1, 2]) try {` + connect + `} catch (e) { console.log(n, e instanceof Error); } console.log("done"); }`
	runLive(t, retries, at).logs("1 true", "2 true", "done")
}

func TestEveryWayToNameAURLSendsWhatABrowserWould(t *testing.T) {
	spaced := func(text string) string { return strings.Join(strings.Split(text, ""), " ") } // or else the log would mask the query
	tells := web(func(w http.ResponseWriter, r *http.Request) {
		seen := spaced(r.Host + " " + r.RequestURI)
		switch {
		case r.URL.Path == "/redirect":
			w.Header().Set("Location", r.URL.Query().Get("to"))
			w.WriteHeader(http.StatusFound)
		case r.Header.Get("Upgrade") != "":
			upgraded(w, r, func(conn net.Conn) { _ = wsutil.WriteServerText(conn, []byte(seen)); echo(conn) })
		default:
			fmt.Fprint(w, seen)
		}
	})
	const source = `const url = %q;
		async function onStart(bot) {
			console.log((await bot.fetch("http" + url)).body);
			console.log((await bot.fetch(new URL("http" + url))).body);
			console.log((await bot.fetch("http://a/redirect?to=" + encodeURIComponent("http" + url))).body);
			console.log(await (await fetch("http" + url)).text());
			await bot.connect(" WS" + url);
			new WebSocket("ws" + url).onmessage = ({data}) => console.log(data);
		}
		function onMessage(bot, text) { console.log(text); }`
	for url, want := range map[string]string{
		"://a/play?name=José&n=Bot 1#top": "a /play?name=Jos%C3%A9&n=Bot%201",
		"://Bücher.test:80":               "xn--bcher-kva.test /",
		`://a:81/x/../my room\é?`:         "a:81 /my%20room/%C3%A9?",
		"://a/a|b%2Fc?100%":               "a /a|b%2Fc?100%",
		"://a//b":                         "a //b",
	} {
		want = spaced(want)
		trial{server: tells, source: fmt.Sprintf(source, url), duration: time.Second}.run(t).logs(want, want, want, want, want, want)
	}
}

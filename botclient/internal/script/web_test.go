package script_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// site has a path for each thing that the web's globals meet.
func site(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/moved":
		http.Redirect(w, r, "/echo", http.StatusFound)
	case "/echo":
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("X-Key", "7")
		fmt.Fprintf(w, "%s %s %s", r.Method, r.Header.Get("Content-Type"), body)
	case "/json":
		fmt.Fprint(w, `{"a":1}`)
	case "/never":
		<-r.Context().Done()
	case "/busy":
		w.WriteHeader(http.StatusServiceUnavailable)
	case "/kick":
		upgraded(w, r, func(conn net.Conn) { closeWebSocket(conn, 4001, "kicked") })
	case "/ticks":
		upgraded(w, r, func(conn net.Conn) { sendTicks(conn, 1, 1000, 50*time.Millisecond) })
	default:
		echoWebSocket(w, r)
	}
}

func upgraded(w http.ResponseWriter, r *http.Request, play func(net.Conn)) {
	if conn, _, _, err := ws.UpgradeHTTP(r, w); err == nil {
		defer conn.Close()
		play(conn)
	}
}

func closeWebSocket(conn net.Conn, code ws.StatusCode, reason string) {
	_ = wsutil.WriteServerMessage(conn, ws.OpClose, ws.NewCloseFrameBody(code, reason))
	_, _, _ = wsutil.ReadClientData(conn) // until the client has answered the close
}

func sendTicks(conn net.Conn, first, last int, period time.Duration) {
	for tick := first; tick <= last; tick++ {
		time.Sleep(period)
		if wsutil.WriteServerText(conn, fmt.Append(nil, tick)) != nil {
			return
		}
	}
}

func TestTheWebsGlobalsAgreeWithNodes(t *testing.T) {
	_, err := exec.LookPath("node")
	testtool.Need(t, "Node", err == nil)
	cases, err := os.ReadFile("testdata/web.js")
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(site))
	defer server.Close()
	main := fmt.Sprintf("runCases(%q).then(() => process.exit())", server.URL)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	node, err := exec.CommandContext(ctx, "node", "--experimental-websocket", "-e", string(cases)+main).Output()
	if err != nil {
		t.Fatal(err)
	}
	const hook = `function onStart(bot) { bot.waiting(); return runCases(bot.addr); }`
	r := runLive(t, string(cases)+hook, scenarios.Scenario{Addr: server.URL})
	got, want := strings.Split(strings.ReplaceAll(r.log, "bot 0: ", ""), "\n"), strings.Split(string(node), "\n")
	if len(got) != len(want) {
		t.Fatalf("Node gives:\n%s\nand arena:\n%s", node, r)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("Node gives %s\nand arena  %s", want[i], got[i])
		}
	}
}

// Node has no XMLHttpRequest, so these follow the standard's text.
func TestXMLHttpRequest(t *testing.T) {
	const source = `function onStart(bot) {
		const x = new XMLHttpRequest(), seen = [], at = (path) => "http://" + bot.addr + path;
		for (const type of ["loadstart", "load", "error", "abort", "timeout"]) x.addEventListener(type, () => seen.push(type));
		x.onreadystatechange = () => seen.push(x.readyState);
		x.onloadend = () => console.log(seen.join(), x.status, x.response, /x-key: 7\r\n/.test(x.getAllResponseHeaders()));
		%s
	}`
	for code, want := range map[string]string{
		`x.open("put", at("/echo")); x.setRequestHeader("Content-Type", "a/b"); x.send("é")`: "1,loadstart,2,3,4,load 200 PUT a/b é true",
		`x.open("GET", at("/json")); x.responseType = "json"; x.send("ignored")`:             `1,loadstart,2,3,4,load 200 {"a":1} false`,
		`x.open("GET", at("/busy")); x.responseType = "json"; x.send()`:                      "1,loadstart,2,3,4,load 503 null false",
		`x.open("GET", at("/never")); x.timeout = 100; x.send()`:                             "1,loadstart,4,timeout 0  false",
		`x.open("GET", at("/echo")); x.send(); x.abort()`:                                    "1,loadstart,4,abort 0  false",
		`x.open("GET", at("/never")); x.send(); bot.waiting()`:                               "1,loadstart,4,error 0  false",
	} {
		trial{server: web(site), source: fmt.Sprintf(source, code), duration: 20 * time.Second}.run(t).logs(want)
	}
}

func TestAWebSocketsMessagesAreJudgedByTheirArrival(t *testing.T) {
	r := trial{server: web(site), group: scenarios.Group{Count: 3}, source: `function onStart(bot) {
		const socket = new WebSocket("ws://" + bot.addr + "/ticks");
		socket.onopen = () => bot.joined(bot.index);
		socket.onmessage = async ({data}) => bot.ticked({tick: Number(await data)});
	}
	function onMessage() { nope(); }`}.run(t).is(reports.Pass)
	if gap := r.Metrics["arrival"].MaxMs; gap < 49.9 || gap > 50.1 {
		t.Errorf("arrival.max = %v ms", gap)
	}
}

func TestWhatAnSDKThrowsForTheServersFailureIsTheServersDoing(t *testing.T) {
	const start = `class SDKError extends Error {}
		function onStart(bot) { const at = (path) => "http://" + bot.addr + path; return `
	for code, c := range map[string]struct {
		verdict reports.Verdict
		says    string
	}{
		`fetch(at("/busy")).then(r => { throw r; })`:                                    {reports.Fail, "1 × game.test:1 answered HTTP 503"},
		`fetch(at("/busy")).then(r => { throw new SDKError("full"); })`:                 {reports.Fail, "answered HTTP 503 (full)"},
		`fetch(at("/busy?key=k")).then(r => { throw Error(r.url); })`:                   {reports.Fail, "(http://game.test:1/busy)"},
		`fetch(at("/never"), {signal: AbortSignal.timeout(900)})`:                       {reports.Fail, "the script's own timeout"},
		`new Promise((_, no) => { fetch(at("/never")); setTimeout(no, 900, "late"); })`: {reports.Fail, "own timeout (late)"},
		`new WebSocket(at("/busy"))`:                                                    {reports.Fail, "503"},
		`new Promise((_, no) => new WebSocket(at("/busy")).onerror = no)`:               {reports.Fail, "503"},
		`new WebSocket(at("/busy")).onerror = () => {}`:                                 {reports.Fail, "The script caught this error"},
		`new WebSocket(at("/kick")).onopen = () => bot.joined()`:                        {reports.Fail, "1 connection dropped"},
		`new Promise((_, no) => new WebSocket(at("/kick")).onclose = no)`:               {reports.Fail, "4001"},
		`fetch(at("/json")).then(r => { throw new SDKError("odd"); })`:                  {reports.Invalid, "bot.js:2"},
		`fetch(at("/busy")).then(r => nope())`:                                          {reports.Invalid, "bot.js:2: ReferenceError"},
		`new WebSocket(at("/kick")).onclose = () => null.x`:                             {reports.Invalid, "bot.js:2: TypeError"},
		`bot.fetch(at("/busy")).then(r => { throw new SDKError("no login"); })`:         {reports.Invalid, "no login"},
		`fetch("/login")`:           {reports.Invalid, "needs its scheme and host"},
		`localStorage.getItem("a")`: {reports.Invalid, "keep a bot's values in bot.data"},
	} {
		t.Run(code, func(t *testing.T) { trial{server: web(site), source: start + code + "}"}.run(t).is(c.verdict, c.says) })
	}
}

func TestAScriptMayKeepItsOwnNamesForTheWebsGlobals(t *testing.T) {
	const own = `var URL, self = 1; URL ??= "tcp://"; const setTimeout = (bot, go) => bot.after(5, go); let Event = 2, onClose = 3;
		class WebSocket {} function fetch() { return "mine"; } crypto = 4;
		function onStop(bot) { console.log(URL, self, Event, onClose, fetch(), crypto, new URLSearchParams("a=1").get("a")); }`
	trial{source: honest + own}.run(t).is(reports.Pass).logs("tcp:// 1 2 3 mine 4 1")
}

func TestAModuleMayReachTheGlobalsThroughWindow(t *testing.T) {
	const hook = `export function onStart() {
		window.setTimeout(() => console.log(typeof window), 1);
		window.setTimeout(() => window.alert(), 9);
	}`
	trial{source: hook}.run(t).is(reports.Invalid, "window is not defined; use globalThis").logs("undefined")
}

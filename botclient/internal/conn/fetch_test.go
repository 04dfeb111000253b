package conn_test

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"github.com/klauspost/compress/zstd"

	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// fetches wraps code in a script that has get, which logs a response's body.
func fetches(code string) string {
	return `async function onStart(bot) {
		const get = async (url, options) => console.log((await bot.fetch(url.replace(/^\//, "http://game.test/"), options)).body);
		` + code + `}
		function onMessage(bot, text) { console.log(text); }`
}

func login(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/login":
		http.SetCookie(w, &http.Cookie{Name: "seat", Value: r.URL.RawQuery})
		http.Redirect(w, r, "/home", http.StatusFound)
	case "/play":
		upgrader := ws.HTTPUpgrader{Header: http.Header{"Set-Cookie": {"node=2"}}}
		if conn, _, _, err := upgrader.Upgrade(r, w); err == nil {
			_ = wsutil.WriteServerText(conn, []byte("ws "+r.Header.Get("Cookie")))
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}
	default:
		_, _ = fmt.Fprintf(w, "[%s]", r.Header.Get("Cookie"))
	}
}

func TestEachSessionHasOneJarForHTTPAndWebSocket(t *testing.T) {
	r := trial{server: web(login), traced: true, group: scenarios.Group{Count: 3}, source: fetches(`
		await new Promise(go => bot.after(300 - 100 * bot.index, go));
		await get("/home");
		await get("/login?" + bot.index, {method: "POST", body: "me"});
		await get("/home", {headers: {cookie: "own=1"}});
		await get("http://other.test/home");
		await bot.connect("ws://game.test:7000/play");
		await get("/home");`)}.run(t)
	r.logs("[]", "[seat=0]", "[own=1]", "[]", "ws seat=0", "[seat=0; node=2]")
	if !strings.Contains(r.trace, "302") || !strings.Contains(r.trace, "http://game.test/home") {
		t.Errorf("the trace lacks the redirect:\n%s", r.trace)
	}
}

func TestWhatARedirectKeeps(t *testing.T) {
	redirect := web(func(w http.ResponseWriter, r *http.Request) {
		var status int
		if _, err := fmt.Sscanf(r.URL.Path, "/%d", &status); err == nil {
			http.Redirect(w, r, r.URL.RawQuery, status)
			return
		}
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprintf(w, "%s %s [%s] [%s]", r.Method, r.Host, body, r.Header.Get("Authorization"))
	})
	trial{server: redirect, source: fetches(`
		for (const path of ["/303?/", "/307?/", "/308?//eu.game.test/", "/307?//notgame.test/"])
			await get(path, {method: "POST", body: "b", headers: {authorization: "key"}});`),
	}.run(t).logs("GET game.test [] [key]", "POST game.test [b] [key]", "POST eu.game.test [b] [key]", "POST notgame.test [b] []")
	trial{server: redirect, source: fetches(`
		for (const method of ["POST", "PUT"]) for (const status of [301, 302, 303]) await get("/" + status + "?/", {method, body: "b"});`),
	}.run(t).logs("GET game.test [] []", "GET game.test [] []", "GET game.test [] []",
		"PUT game.test [b] []", "PUT game.test [b] []", "GET game.test [] []")
}

func TestHTTPConnectionsAreReusedAndEndWithTheSession(t *testing.T) {
	var opened, closed atomic.Int32
	counting := func(l net.Listener) {
		s := http.Server{Handler: http.HandlerFunc(login), ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				opened.Add(1)
			case http.StateClosed:
				closed.Add(1)
			default:
			}
		}}
		_ = s.Serve(l)
	}
	trial{server: secure(t, tls.VersionTLS13, counting), group: scenarios.Group{Count: 3}, source: fetches(`
		const get2 = () => Promise.all([get("https://game.test/login?1"), get("https://game.test/login?1")]);
		await get2();
		await get2();`)}.run(t).logs("[seat=1]", "[seat=1]", "[seat=1]", "[seat=1]")
	if opened.Load() != 6 || closed.Load() != 6 {
		t.Errorf("3 bots, each with 2 requests at once, opened %d connections and closed %d", opened.Load(), closed.Load())
	}
}

func TestAServerMayCloseAnIdleConnectionAsARequestSetsOut(t *testing.T) {
	once := raw(func(conn net.Conn) {
		reader := bufio.NewReader(conn)
		_, _ = http.ReadRequest(reader)
		_, _ = io.WriteString(conn, "HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
		_, _ = http.ReadRequest(reader)
		_ = conn.Close()
	})
	trial{server: once, source: fetches(`await get("/"); await get("/");`)}.run(t).logs("ok", "ok")
}

func TestEachWayToEndABody(t *testing.T) {
	bodies := web(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/gzip":
			w.Header().Set("Content-Encoding", r.Header.Get("Accept-Encoding"))
			zipped := gzip.NewWriter(w)
			_, _ = io.WriteString(zipped, "zipped")
			_ = zipped.Close()
		case "/chunks":
			_, _ = io.WriteString(w, "in ")
			w.(http.Flusher).Flush()
			time.Sleep(time.Second)
			_, _ = io.WriteString(w, "chunks")
		default:
			conn, _, _ := w.(http.Hijacker).Hijack()
			_, _ = io.WriteString(conn, "HTTP/1.0 200 OK\r\n\r\nuntil the close")
			_ = conn.Close()
		}
	})
	source := fetches(`await get("/gzip"); await get("/chunks", {method: "HEAD"}); await get("/chunks"); await get("/"); await get("/gzip");`)
	trial{server: bodies, source: source}.run(t).logs("zipped", "", "in chunks", "until the close", "zipped")
}

func TestABodyOverArenasLimitIsNotTheServersFault(t *testing.T) {
	huge := web(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 4<<20+1)) })
	trial{server: huge, source: fetches(`await get("/");`)}.run(t).is(reports.Invalid, "over the limit of 4 MiB")
}

func TestACookieReturnsAsItWasSet(t *testing.T) {
	const at = "/café/x" // a cookie's path is matched in its encoded form
	for lines, want := range map[string]string{
		`json={"id":7}`: `json={"id":7}`, `user[id]=7`: `user[id]=7`, `list=a,b`: `list=a,b`, `q="a b"`: `q="a b"`,
		"  a b = é=\\ ; HttpOnly":                           "a b=é=\\",
		"none\n=1\nempty=":                                  "empty=",
		"a=1; Path=/caf%C3%A9\nb=1; Path=/cafe":             "a=1",
		"a[]=1\nb=1\na[]=; Max-Age=0":                       "b=1",
		"a=1\na=; Expires=Thursday, 01-Jan-70 00:00:01 GMT": "",
	} {
		sets := web(func(w http.ResponseWriter, r *http.Request) {
			w.Header()["Set-Cookie"] = strings.Split(lines, "\n")
			_, _ = fmt.Fprintf(w, "[%X]", r.Header.Get("Cookie")) // as text, the log would mask it
		})
		trial{server: sets, source: fetches(`await get("` + at + `"); await get("` + at + `");`)}.run(t).logs("[]", fmt.Sprintf("[%X]", want))
	}
}

// compress applies one content coding, or raw deflate for any other name.
func compress(coding string, data []byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "br":
		w = brotli.NewWriterLevel(&out, brotli.BestSpeed)
	case "zstd":
		w, _ = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1))
	default:
		w, _ = flate.NewWriter(&out, flate.BestSpeed)
	}
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func TestABodyIsDecodedWhoeverAskedForTheCoding(t *testing.T) {
	text := []byte("text")
	answers := func(coding string, body []byte) result {
		server := web(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", coding)
			_, _ = w.Write(body)
		})
		const get = `await get("/", {headers: {"Accept-Encoding": "gzip, deflate, br, zstd"}});`
		return trial{server: server, source: fetches(get + get)}.run(t)
	}
	for coding, body := range map[string][]byte{
		"gzip": compress("gzip", text), "X-GZIP": compress("gzip", text), "br": compress("br", text), "zstd": compress("zstd", text),
		"deflate": compress("deflate", text), "Deflate": compress("raw", text), "gzip, br": compress("br", compress("gzip", text)),
		"identity": text, "gzip, unknown": text,
	} {
		answers(coding, body).logs("text", "text")
	}
	for _, coding := range []string{"gzip", "deflate", "br", "zstd"} {
		whole := compress(coding, text)
		answers(coding, whole[:len(whole)-3]).is(reports.Fail, "body is not "+coding)
		answers(coding, compress(coding, make([]byte, 4<<20+1))).is(reports.Invalid, "over the limit of 4 MiB")
	}
}

package run_test

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gobwas/ws"
	"pgregory.net/rapid"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/cmd/arena/internal/run/live"
	"github.com/arena/arena/internal/testkit/natspipe"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// trial is a run in which a credential comes in one way, and a server or a script repeats it in another.
type trial struct {
	value   string // the credential
	text    string // what repeats it
	options botclient.Options
	addr    string
	files   map[string]string
	login   string // JavaScript that runs first, and makes arena learn of the credential
	script  string // JavaScript that follows; without any, the bots speak arena's protocol
	answer  func(net.Conn, *http.Request)
}

// ways are those in which a credential gets into a run.
var ways = map[string]func(*trial){
	"ARENA_TOKEN": func(t *trial) { t.options.Token = t.value },
	"--env":       func(t *trial) { t.options.Env = map[string]string{"KEY": t.value} },
	"--addr's query": func(t *trial) {
		t.addr += "?key=" + url.QueryEscape(t.value)
	},
	"--addr's password": func(t *trial) {
		t.addr = strings.Replace(t.addr, "//", "//"+url.UserPassword("ada", t.value).String()+"@", 1)
	},
	"a URL's query": func(t *trial) { t.login = `await bot.fetch("http://game/login?key=" + encodeURIComponent(VALUE))` },
	"a URL's password, as Basic": func(t *trial) {
		t.login = fmt.Sprintf("await bot.fetch(%q)", "http://"+url.UserPassword("ada", t.value).String()+"@game/login")
		t.text = strings.Replace(t.text, t.value, base64.StdEncoding.EncodeToString([]byte("ada:"+t.value)), 1)
	},
	"Authorization": func(t *trial) {
		t.login = `await bot.fetch("http://game/login", {headers: {authorization: "Bearer " + VALUE}})`
	},
	"Cookie":     func(t *trial) { t.login = `await bot.fetch("http://game/login", {headers: {cookie: "sid=" + VALUE}})` },
	"Set-Cookie": func(t *trial) { t.login = `await bot.fetch("http://game/cookie")` },
	"a CSV file": func(t *trial) {
		t.files["a.csv"], t.login = "user,jwt\nada,\""+strings.ReplaceAll(t.value, `"`, `""`)+"\"\n", `require("./a.csv")[0].jwt`
	},
	"a JSON file": func(t *trial) {
		t.files["a.json"], t.login = fmt.Sprintf(`[{"user": "ada", "auth": {"pins": [%q]}}]`, t.value), `require("./a.json")[0].auth.pins[0]`
	},
}

func refuse(conn net.Conn, body string) {
	fmt.Fprintf(conn, "HTTP/1.1 401 Unauthorized\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
}

func accept(conn net.Conn, r *http.Request, frame ws.Frame) {
	var request strings.Builder
	_ = r.Write(&request)
	_, _ = ws.Upgrade(struct {
		io.Reader
		io.Writer
	}{strings.NewReader(request.String()), conn})
	_ = ws.WriteFrame(conn, frame)
	_, _ = io.Copy(io.Discard, conn)
}

// fitted returns as much of the end of the text, where the credential is, as fits in a frame.
func (t *trial) fitted(limit int) string { return t.text[max(0, len(t.text)-limit):] }

const connect = `await bot.connect("ws://game/play");`

// echoes are the ways in which a credential comes back. Those that leave the script empty work for arena's own protocol too.
var echoes = map[string]func(*trial){
	"a refusal": func(t *trial) { t.answer = func(conn net.Conn, _ *http.Request) { refuse(conn, t.text) } },
	"an error page": func(t *trial) {
		t.answer = func(conn net.Conn, _ *http.Request) { refuse(conn, html.EscapeString(t.text)) }
	},
	"no HTTP": func(t *trial) {
		t.answer = func(conn net.Conn, _ *http.Request) { fmt.Fprintf(conn, "%s\r\n\r\n", t.text) }
	},
	"a bad header": func(t *trial) {
		t.answer = func(conn net.Conn, _ *http.Request) { fmt.Fprintf(conn, "HTTP/1.1 400 Bad\r\n%s\r\n\r\n", t.text) }
	},
	"a close frame": func(t *trial) {
		t.answer = func(conn net.Conn, r *http.Request) {
			accept(conn, r, ws.NewCloseFrame(ws.NewCloseFrameBody(4001, t.fitted(120))))
		}
	},
	"a Close": func(t *trial) {
		t.answer = func(conn net.Conn, r *http.Request) {
			accept(conn, r, ws.NewBinaryFrame(proto.Close{Reason: proto.ReasonDenied, Text: t.fitted(120)}.Append(nil)))
		}
		if t.login != "" {
			t.script = connect + "bot.refused(TEXT)" // a script sees this one only as bytes, in its trace
		}
	},
	"a message": func(t *trial) {
		t.script = connect + "bot.joined('1'); await new Promise(() => {})"
		t.answer = func(conn net.Conn, r *http.Request) { accept(conn, r, ws.NewTextFrame([]byte(t.text))) }
	},
	"an SDK's error": func(t *trial) {
		t.script = `throw Error(await (await fetch("http://game/play")).text())`
		t.answer = func(conn net.Conn, _ *http.Request) { refuse(conn, t.text) }
	},
	"bot.fail":       func(t *trial) { t.script = "bot.joined('1'); bot.fail({ reason: TEXT })" },
	"bot.refused":    func(t *trial) { t.script = "bot.refused(TEXT)" },
	"console.log":    func(t *trial) { t.script = "console.log(TEXT, new TextEncoder().encode(TEXT))" },
	"an exception":   func(t *trial) { t.script = "throw Error(TEXT)" },
	"a wrong option": func(t *trial) { t.script = "bot.fetch('http://game', { [TEXT]: 1 })" },
}

func newTrial(value, text string) *trial {
	return &trial{value: value, text: text, addr: "ws://game/play", files: map[string]string{}}
}

func (t *trial) serve(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			switch r, err := http.ReadRequest(bufio.NewReader(conn)); {
			case err != nil:
			case r.URL.Path == "/play":
				t.answer(conn, r)
			case r.URL.Path == "/cookie":
				fmt.Fprintf(conn, "HTTP/1.1 204 OK\r\nConnection: close\r\nSet-Cookie: sid=%s; Path=/\r\n\r\n", t.value)
			default:
				fmt.Fprint(conn, "HTTP/1.1 204 OK\r\nConnection: close\r\n\r\n")
			}
		}()
	}
}

// group writes the trial's files, and returns its bot.
func (t *trial) group(test *testing.T) scenarios.Group {
	if t.login+t.script == "" {
		return scenarios.Group{Count: 1}
	}
	dir := test.TempDir()
	for name, content := range t.files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			test.Fatal(err)
		}
	}
	if t.script == "" {
		t.script = connect
	}
	const source = `const VALUE = %q, TEXT = %q;
		export async function onStart(bot) { globalThis.kept = %s; %s }
		export function onMessage(bot, data) { bot.fail(data); }`
	login := cmp.Or(t.login, "0")
	return scenarios.Group{Count: 1, Script: filepath.Join(dir, "bot.js"), Source: fmt.Sprintf(source, t.value, t.text, login, t.script)}
}

// run returns the reports that the live page gets, the final one last, and the log with the trace.
func (t *trial) run(test *testing.T, group scenarios.Group, onWorker bool) (all []*reports.Report, log string) {
	synctest.Test(test, func(test *testing.T) {
		defer time.Sleep(time.Second) // for a goroutine that esbuild leaves asleep
		listener := pipenet.Listen()
		defer listener.Close()
		go t.serve(listener)
		var output strings.Builder
		options := t.options
		options.Dial, options.Log, options.Trace = listener.Dial, &output, &output
		options.Interim = func(r *reports.Report) { all = append(all, r) }
		if onWorker {
			var working sync.WaitGroup
			nats := natspipe.Start(test)
			conn := nats.Connect()
			working.Go(func() {
				_ = botclient.Work(test.Context(), conn, "w", botclient.Options{Dial: listener.Dial, Log: &output, Trace: &output})
			})
			test.Cleanup(working.Wait)
			synctest.Wait()
			options.Workers, options.NATS = 1, nats.Connect()
		}
		group.Churn = scenarios.Churn{Stay: time.Minute, Away: time.Second} // so that the run lasts until it has a live page
		scenario := scenarios.Scenario{Addr: t.addr, Duration: 1500 * time.Millisecond, JoinTimeout: time.Second, Groups: []scenarios.Group{group}}
		report, err := botclient.Run(test.Context(), scenario, options)
		synctest.Wait()
		if log = output.String(); err != nil {
			log += err.Error()
		} else {
			all = append(all, report)
		}
	})
	return all, log
}

// outputs draws reports in every form.
func outputs(t *testing.T, server *live.Server, all []*reports.Report) string {
	var out strings.Builder
	for _, r := range all {
		text := func(w io.Writer) error { return r.WriteText(w, false) }
		for _, write := range []func(io.Writer) error{text, r.WriteJSON, r.WriteMarkdown, r.WriteJUnit, r.WriteHlog} {
			if r.Verdict != "" {
				_ = write(&out)
			}
		}
		server.Publish(r) // its page is the HTML report
		for _, path := range []string{"", "metrics"} {
			response, err := http.Get(server.URL + path)
			if err != nil {
				t.Fatal(err)
			}
			_, _ = io.Copy(&out, response.Body)
			_ = response.Body.Close()
		}
	}
	return out.String()
}

// piece is in every four bytes of a credential's core, so that even a small part of one is found. The others are it in hex and in base64.
var piece = regexp.MustCompile(`Zq\dZq|5a 71 3\d 5a 71|YWRhOlpx`)

func TestNoCredentialReachesAnyOutput(t *testing.T) {
	server, err := live.Start("127.0.0.1:0", &reports.Report{})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	defer server.Publish(&reports.Report{}) // a page with a verdict would linger
	values := rapid.StringMatching(`(Zq\d){3,8}[/+=&'<%"]{0,2}(Zq\d){2,8}`)
	// These put the credential across each length at which text is cut.
	paddings := rapid.OneOf(rapid.IntRange(0, 35), rapid.IntRange(180, 195), rapid.IntRange(230, 295), rapid.IntRange(3975, 3990))
	seed := 0
	for _, wayName := range slices.Sorted(maps.Keys(ways)) {
		for _, echoName := range slices.Sorted(maps.Keys(echoes)) {
			seed++
			value, onWorker := values.Example(seed), seed%3 == 0
			trial := newTrial(value, strings.Repeat("x", paddings.Example(seed))+value+".")
			ways[wayName](trial)
			echoes[echoName](trial)
			all, log := trial.run(t, trial.group(t), onWorker)
			out := log + outputs(t, server, all)
			if at := piece.FindStringIndex(out); at != nil {
				t.Errorf("%s, in %s (on a worker: %v): …%s", wayName, echoName, onWorker, out[max(0, at[0]-100):at[1]])
			}
			if strings.HasPrefix(trial.text, "xxxx") && !strings.Contains(out, "xxxx") {
				t.Errorf("%s, in %s: the text reached no output, so this proves nothing:\n%.500s", wayName, echoName, log)
			}
		}
	}
}

func TestArenasOwnWordsAreNeverMasked(t *testing.T) {
	for name, echo := range echoes {
		words := func(env map[string]string, trial *trial, group scenarios.Group) string {
			trial.options.Env = env
			all, log := trial.run(t, group, false)
			for _, r := range all[max(0, len(all)-1):] {
				log += fmt.Sprint(r.Diagnosis, r.Findings, r.Notes, r.Errors)
			}
			return log
		}
		trial := newTrial("", "Zq1 @ Zq2? #4")
		echo(trial)
		group := trial.group(t)
		plain, env := words(nil, trial, group), map[string]string{}
		for i, word := range regexp.MustCompile(`[a-zA-Z]{4,}`).FindAllString(plain, -1) {
			if !strings.Contains(group.Source+"game Error TypeError", word) { // these are the script's words
				env[fmt.Sprint("W", i)] = word
			}
		}
		if masked := words(env, trial, group); masked != plain || !strings.Contains(plain, "@") {
			t.Errorf("%s: got\n%s\nwant\n%s", name, masked, plain)
		}
	}
}

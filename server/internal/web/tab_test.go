package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/scenarios"
	"github.com/arena/arena/server"
)

const patience = time.Minute

// site is a server behind a relay, whose connections a test can cut.
type site struct {
	*server.Server
	url, addr string // for browsers, and for bots

	mu      sync.Mutex
	relayed []net.Conn
}

func newSite(t *testing.T, config server.Config) *site {
	config.Logger, config.Seed = slog.New(slog.DiscardHandler), 1
	s := &site{Server: must(server.New(config))(t)}
	origin := httptest.NewServer(s.Handler())
	relay := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	s.url, s.addr = "http://"+relay.Addr().String()+"/", "ws://"+origin.Listener.Addr().String()+"/ws"
	t.Cleanup(func() {
		relay.Close()
		s.cut()
		must(0, s.Shutdown(context.Background()))(t)
		origin.Close()
	})
	go func() {
		for near, err := relay.Accept(); err == nil; near, err = relay.Accept() {
			s.forward(near, origin.Listener.Addr())
		}
	}()
	return s
}

func (s *site) forward(near net.Conn, to net.Addr) {
	far, err := net.Dial("tcp", to.String())
	if err != nil {
		near.Close()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.relayed = append(s.relayed, near)
	for from, to := range map[net.Conn]net.Conn{near: far, far: near} {
		go func() {
			defer to.Close()
			_, _ = io.Copy(to, from)
		}()
	}
}

func (s *site) cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.relayed {
		conn.Close()
	}
}

// addBots plays some bots in the open room, until stop is called.
func (s *site) addBots(t *testing.T, count int) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var playing sync.WaitGroup
	playing.Go(func() {
		scenario := scenarios.Scenario{Addr: s.addr, Duration: time.Hour, Groups: []scenarios.Group{{Count: count, Behavior: "chaser"}}}
		if _, err := botclient.Run(ctx, scenario, botclient.Options{}); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(playing.Wait)
	return func() {
		cancel()
		playing.Wait()
	}
}

// tab is one person at the page. Anything that the page writes to its console fails the test.
type tab struct {
	*testing.T
	ctx context.Context
}

func open(browser context.Context, t *testing.T, url string) tab {
	ctx, cancel := chromedp.NewContext(browser)
	p := tab{t, ctx}
	p.do(chromedp.EmulateViewport(1000, 720))
	console := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range console {
			if err == nil && message.Type != "debug" && message.Type != "info" {
				t.Errorf("on the console: %s", message)
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		listening.Wait()
	})
	// Each person has a screen of their own, so no tab takes another's focus.
	must(chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))(t)
	p.do(chromedp.Navigate(url))
	return p
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	must(0, chromedp.Do(p.ctx, actions...))(p.T)
}

func eval[T any](p tab, expression string) T {
	p.Helper()
	return must(chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise)))(p.T)
}

// await waits until a JavaScript condition holds. Its arguments are put in as JSON.
func (p tab) await(condition string, args ...any) {
	p.Helper()
	for i, arg := range args {
		args[i] = must(json.Marshal(arg))(p.T)
	}
	condition = fmt.Sprintf(condition, args...)
	// chromedp.Poll never starts on a page that the Back button has thawed.
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		holds, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if holds {
			return
		} else if time.Now().After(deadline) {
			p.Fatalf("%s does not hold (%v); the page says:\n%s", condition, err, eval[string](p, "document.body.innerText"))
		}
	}
}

// sees waits until a visible element has the text, however its white space falls.
func (p tab) sees(selector, text string) {
	p.Helper()
	p.await(`[...document.querySelectorAll(%s)].some((e) => e.checkVisibility() && e.innerText.replace(/\s+/g, " ").includes(%s))`, selector, text)
}

// enter types over the field that has the focus, and presses Enter.
func (p tab) enter(field, text string) {
	p.Helper()
	p.await("document.activeElement.id == %s && !document.activeElement.select()", field)
	must(chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text}))(p.T)
	p.do(chromedp.KeyEvent("\r"))
}

func (p tab) key(kind input.DispatchKeyEventType, code string) {
	must(chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code}))(p.T)
}

func (p tab) touch(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
	must(chromedp.Call(p.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)}))(p.T)
}

func (p tab) onDarkPhone() tab {
	must(chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}},
	}))(p.T)
	p.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateTouch))
	return p
}

// looksRight checks the layout. With "go test -artifacts", its screenshot is kept.
func (p tab) looksRight(name string) {
	p.Helper()
	if eval[bool](p, "document.documentElement.scrollWidth > document.documentElement.clientWidth") {
		p.Errorf("%s is wider than the screen", name)
	}
	if eval[bool](p, "document.querySelector('main img') != null") {
		p.Errorf("%s has turned a name into markup", name)
	}
	image := must(chromedp.Run(p.ctx, chromedp.CaptureScreenshot()))(p.T)
	must(0, os.WriteFile(filepath.Join(p.ArtifactDir(), name+".png"), image, 0o600))(p.T)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

const timeout = time.Minute

// tab is one person at the page. Anything on its console fails the test, but for a connection that failed.
type tab struct {
	*testing.T
	ctx   context.Context
	close func()
}

func open(browser context.Context, t *testing.T, url string) tab {
	ctx, cancel := chromedp.NewContext(browser)
	p := tab{t, ctx, cancel}
	p.do(chromedp.EmulateViewport(1000, 720))
	console := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range console {
			if err != nil || strings.Contains(fmt.Sprint(message), "WebSocket connection to") {
				continue
			}
			if message.Type != "debug" && message.Type != "info" {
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
	// Without a GPU, a few tabs at 60 frames a second would take all the processors.
	must(chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: "requestAnimationFrame = (draw) => setTimeout(draw, 200); cancelAnimationFrame = clearTimeout",
	}))(t)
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
	for deadline := time.Now().Add(timeout); ; time.Sleep(50 * time.Millisecond) {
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
	p.await(`[...document.querySelectorAll(%s)]
		.some((e) => e.checkVisibility() && e.innerText.replace(/\s+/g, " ").includes(%s))`, selector, text)
}

// seesOnScreen waits until all of an element is in view, with no scrolling and nothing over it.
func (p tab) seesOnScreen(selector string) {
	p.Helper()
	p.await(`((e) => {
		const { top, bottom, left, right } = e.getBoundingClientRect();
		const other = notice.innerText && e != notice && notice.getBoundingClientRect();
		const covered = other && other.top < bottom && other.bottom > top;
		const clipped = !e.contains(document.elementFromPoint((left + right) / 2, bottom - 2)) && e != notice;
		return e.checkVisibility() && !covered && !clipped && top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
	})(document.querySelector(%s))`, selector)
}

// join opens a room's invitation under a name, and waits for its seat.
func join(browser context.Context, s *site, room, name string) tab {
	s.t.Helper()
	p := open(browser, s.t, s.url+"?room="+room)
	p.enter("name", name)
	p.isIn("playing")
	return p
}

// isIn waits for a state of the session.
func (p tab) isIn(state string) {
	p.Helper()
	p.await("document.body.dataset.state == %s", state)
}

// set types a setting, and presses Enter.
func (p tab) set(field, text string) {
	p.Helper()
	p.sees("#host-hint", "You are the host")
	p.do(chromedp.Focus("#" + field))
	p.enter(field, text)
}

func (p tab) startMatch(seconds string) {
	p.Helper()
	p.await("!start.disabled")
	p.set("seconds", seconds)
	p.do(chromedp.Click("#start"))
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
	params := input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)}
	must(chromedp.Call(p.ctx, input.DispatchTouchEvent, params))(p.T)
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

package live

import (
	"context"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/reports"
)

// tab is one viewer's page.
type tab struct {
	*testing.T
	ctx context.Context
}

func open(browser context.Context, t *testing.T, s *Server) tab {
	ctx, cancel := chromedp.NewContext(browser)
	t.Cleanup(cancel)
	p := tab{t, ctx}
	p.do(chromedp.EmulateViewport(1280, 4000), chromedp.Navigate(s.URL))
	return p
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.Fatal(err)
	}
}

func eval[T any](p tab, script string) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script))
	if err != nil {
		p.Fatal(err)
	}
	return value
}

// awaits waits until a script's text holds all of want.
func (p tab) awaits(script string, want ...string) {
	p.Helper()
	await(p.T, func() string { return eval[string](p, script) }, want...)
}

func (p tab) sees(want ...string) {
	p.Helper()
	p.awaits("document.body.innerText", want...)
}

// isHeaded waits for a word in the heading and in the tab's title, and for a colour of the page's palette.
func (p tab) isHeaded(word, colour string) {
	p.Helper()
	p.awaits(`(() => {
		const style = getComputedStyle(document.querySelector("header"));
		const wanted = Object.assign(new Option().style, { color: style.getPropertyValue("--`+colour+`") }).color;
		return [, document.querySelector("h1").innerText, document.title.split(":")[0], style.borderLeftColor == wanted].join("|");
	})()`, "|"+word+"|"+word+"|true")
}

// pointAt moves the mouse to a share of an element's width, and presses or releases its button there.
func (p tab) pointAt(element string, share float64, events ...input.DispatchMouseEventType) {
	p.Helper()
	box := eval[struct{ X, Y, Width, Height float64 }](p, element+".getBoundingClientRect().toJSON()")
	for _, event := range append([]input.DispatchMouseEventType{"mouseMoved"}, events...) {
		params := input.DispatchMouseEventParams{Type: event, X: box.X + share*box.Width, Y: box.Y + box.Height/2}
		if len(events) > 0 {
			params.Button, params.ClickCount = "left", 1
		}
		if _, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, params); err != nil {
			p.Fatal(err)
		}
	}
}

// failing returns a run that goes on and misses arrival.max.
func failing(t *testing.T) *reports.Report {
	r := sample(t, "")
	r.Diagnosis, r.Findings = []string{"The server froze."}, []string{"A gap took 9s."}
	r.Checks[3].OK, r.Timeline[2].Metrics["arrival"] = false, reports.Metric{Count: 1, P50Ms: 50, P99Ms: 9000, MaxMs: 9000}
	return r
}

func TestInABrowser(t *testing.T) {
	browser := testtool.Browser(t)
	tab{t, browser}.do(chromedp.Navigate("about:blank")) // or each tab would start a browser, with six connections of its own
	for name, test := range map[string]func(context.Context, *testing.T){
		"ThePageGrowsAndShowsTheVerdict": testThePageGrowsAndShowsTheVerdict,
		"TheHeaderSaysHowTheRunStands":   testTheHeaderSaysHowTheRunStands,
		"UpdatesKeepWhatTheReaderDid":    testUpdatesKeepWhatTheReaderDid,
		"ALostArenaIsExplainedAndFound":  testALostArenaIsExplainedAndFound,
		"ManyTabsAllGetTheVerdict":       testManyTabsAllGetTheVerdict,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

func testThePageGrowsAndShowsTheVerdict(browser context.Context, t *testing.T) {
	s := start(t, &reports.Report{})
	p := open(browser, t, s)
	eval[string](p, `window.loaded = "only once"`)
	p.sees("RUNNING", "The bots are starting.")

	hostile := sample(t, "")
	hostile.Rooms.Worst[0].Name = "<img src=x>"
	s.Publish(hostile)
	p.sees("So far, 9 checks held.", "Worst rooms", "<img src=x>")

	s.Publish(sample(t, reports.Pass))
	s.Close()
	p.isHeaded("PASS", "good")
	p.sees("9 checks held, and")
	p.awaits(`[window.loaded, document.querySelectorAll("canvas").length > 5].join()`, "only once,true")
}

func testTheHeaderSaysHowTheRunStands(browser context.Context, t *testing.T) {
	s := start(t, sample(t, ""))
	p := open(browser, t, s)
	p.isHeaded("RUNNING", "faint")

	paused := sample(t, "")
	for i := range 4 {
		paused.Checks[i].OK, paused.Checks[i].Doubtful = false, true
	}
	paused.Findings, paused.Unknown = []string{"arena was paused."}, &reports.Unknown{Share: 0.4}
	s.Publish(paused)
	p.isHeaded("IN DOUBT", "unsure")
	p.sees("arena was paused.\n\narena cannot tell whether the server missed 4 checks", "in 40% of the play", "What is in doubt")

	s.Publish(failing(t))
	p.isHeaded("FAILING", "bad")
	p.sees("The server froze.\n\nThe server missed 1 check so far: arrival.max.", "A gap took 9s.", "What is failing", "9s, from")

	behindALink := failing(t)
	behindALink.Pace, behindALink.Checks[3].Felt = behindALink.Metrics, true
	s.Publish(behindALink)
	p.sees("The server kept its pace.", "the players missed 1 check so far")

	s.Publish(sample(t, ""))
	p.isHeaded("RUNNING", "faint")
}

func testUpdatesKeepWhatTheReaderDid(browser context.Context, t *testing.T) {
	const (
		chart    = `[...document.querySelectorAll("figure")].find((f) => f.firstChild.innerText.startsWith("Arrival"))`
		area     = chart + `.querySelector(".u-over")`
		maxLabel = chart + `.querySelectorAll(".u-series th")[1]`
		legend   = `[...` + chart + `.querySelectorAll(".u-series")]
			.map((line) => (getComputedStyle(line.firstChild).opacity < 1 ? "hidden " : "") + [...line.cells].map((c) => c.innerText).join(" ")).join("|")`
	)
	s := start(t, sample(t, ""))
	p := open(browser, t, s)
	p.pointAt(maxLabel, 0.5, "mousePressed", "mouseReleased")
	p.pointAt(area, 0.65, "mousePressed") // zoom in on the fourth second
	p.pointAt(area, 0.9, "mouseReleased")
	p.pointAt(area, 0.1)
	eval[bool](p, `((text) => !getSelection().setBaseAndExtent(text, 0, text, 7))(document.querySelector("header .note").firstChild)`)
	p.awaits(legend, "3.5s|hidden max")

	longer := sample(t, "")
	longer.Run.DurationS = 6
	longer.Timeline = append(longer.Timeline, reports.Interval{StartS: 5, LengthS: 100, Metrics: longer.Metrics})
	longer.Timeline[3].Metrics["arrival"] = reports.Metric{Count: 1, P50Ms: 44, P99Ms: 66, MaxMs: 66}
	s.Publish(longer)
	p.sees("for 6s")
	p.awaits(legend, "3.5s|hidden max", "p99 66ms|p50 44ms")
	p.awaits("`[${getSelection()}]`", "[20 bots]")

	s.Publish(failing(t)) // the chart moves to the top, and gets a log scale
	p.sees("What is failing")
	p.awaits(legend, "hidden max")
	p.awaits("`[${getSelection()}]`", "[20 bots]")
	p.pointAt(area, 0.1)
	p.awaits(legend, "3.5s|")
}

func testALostArenaIsExplainedAndFound(browser context.Context, t *testing.T) {
	s := start(t, sample(t, ""))
	p := open(browser, t, s)
	s.Close() // with no verdict, as when arena is killed
	address, _ := url.Parse(s.URL)
	p.isHeaded("NO CONTACT", "unsure")
	p.sees("Nothing answers at "+address.Host+": arena has exited", "tries again every second", "Worst rooms")

	again, err := Start(address.Host, failing(t))
	if err != nil {
		t.Fatal(err)
	}
	defer again.Close()
	p.isHeaded("FAILING", "bad")
	if text := eval[string](p, "document.body.innerText"); strings.Contains(text, "Nothing answers") {
		t.Errorf("the reason is still shown:\n%s", text)
	}
}

func testManyTabsAllGetTheVerdict(browser context.Context, t *testing.T) {
	s := start(t, &reports.Report{})
	stall(t, s, 40, "GET /?after="+s.newest.Load().tag+" HTTP/1.1\r\nHost: arena\r\n\r\n")
	var tabs []tab
	for range 8 {
		tabs = append(tabs, open(browser, t, s))
	}
	s.Publish(&reports.Report{Verdict: reports.Invalid})
	for _, p := range tabs {
		p.isHeaded("INVALID", "unsure")
	}
}

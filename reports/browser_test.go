package reports

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/arena/arena/internal/testkit/testtool"
)

// shown is what inspect finds on a page.
type shown struct {
	Head     string   `json:"head"`
	Drawn    []string `json:"drawn"` // the charts that have coloured lines, from the top
	Figures  int      `json:"figures"`
	Labels   []string `json:"labels"`   // on and under the charts
	Overlaps int      `json:"overlaps"` // between those
	Hidden   []string `json:"hidden"`   // cells, labels and charts that reach past their section or the window
	Broken   []string `json:"broken"`   // words of ordinary length that run over two lines
	Marked   []string `json:"marked"`   // the rows that have a colour of their own
	Foreign  int      `json:"foreign"`  // images and fetches
	Dark     bool     `json:"dark"`
	Splits   bool     `json:"splits"` // a chart may part from its title at the end of a sheet
}

const inspect = `(() => {
	const all = (selector) => [...document.querySelectorAll(selector)];
	const box = (element) => element.getBoundingClientRect();
	const coloured = (canvas) => canvas?.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
		.some((red, i, all) => i % 4 == 0 && all[i + 3] > 100 && Math.abs(red - all[i + 2]) > 60);
	const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom - 1 && b.top < a.bottom - 1;
	const labels = all(".label").map(box);
	const edge = (element) => Math.min(document.documentElement.clientWidth, box(element.closest("section, header")).right) + 1;
	const isSplit = (text, { 0: word, index }) => {
		const range = new Range();
		range.setStart(text, index);
		range.setEnd(text, index + word.length);
		return word.length < 25 && range.getClientRects().length > 1;
	};
	const texts = all((innerWidth < 1280 ? "td:not(.long)" : "td") + ", th, h1, h2, header p, li, figcaption").map((e) => e.firstChild).filter((node) => node instanceof Text);
	return {
		broken: texts.flatMap((text) => [...text.data.matchAll(/[\w.]+/g)].filter((match) => isSplit(text, match)).map(([word]) => word)),
		head: document.querySelector("header").innerText,
		drawn: all("figure").filter((f) => coloured(f.querySelector("canvas"))).map((f) => f.firstChild.innerText),
		figures: all("figure").length,
		labels: all(".label, figure .note").map((label) => label.innerText),
		overlaps: labels.filter((a, i) => labels.slice(0, i).some((b) => meet(a, b))).length,
		hidden: all("td, canvas, .label, header p").filter((e) => box(e).right > edge(e)).map((e) => e.innerText || e.tagName),
		marked: all(".figures tr").filter((row) => getComputedStyle(row).backgroundColor != "rgba(0, 0, 0, 0)")
			.map((row) => row.cells[0].innerText),
		foreign: document.images.length + performance.getEntriesByType("resource").length,
		dark: parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128,
		splits: all("figure").some((f) => getComputedStyle(f).breakInside != "avoid"),
	};
})()`

func emulate(ctx context.Context, t *testing.T, media, scheme string, width int64) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	must(chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media, Features: features}))(t)
	must(0, chromedp.Do(ctx, chromedp.EmulateViewport(width, 800)))(t)
}

func released(t *testing.T, kind string) *Report {
	return must(ReadFile("testdata/format1-" + kind + ".json"))(t)
}

// crowded is a failed run with long names, errors, a percentile with a dot, and many groups with rates of their own.
func crowded(t *testing.T) *Report {
	r := failing(t, Fail)
	name := strings.Repeat("a_very_long_name_", 6)
	r.Metrics["custom."+name], r.Rooms.Worst[0].Name = r.Metrics["tick"], name
	r.Errors = []Cause{{Kind: "drop", Cause: name, Count: 320, Detail: name, Room: name}}
	r.Checks = append(r.Checks, Check{Name: "arrival.p99.9", Limit: "<= 400ms", Value: "51ms", OK: true, LimitMs: 400})
	r.Checks = append(r.Checks, Check{Name: "generator_lag.p99", Limit: "<= 5ms", Value: "4ms, but 100% over for one bot from 3.0s to 3.8s"})
	for i := range 8 {
		r.Checks = append(r.Checks, Check{Name: "arrival.p99", Group: fmt.Sprint("group ", i), OK: true, LimitMs: float64(76 + i)})
	}
	return r
}

// leaking is a soak whose memory grows slowly, and whose scrapes failed for a while.
func leaking(t *testing.T, perHour float64) *Report {
	r := sample(t)
	trend := Trend{Name: "memory", Source: "process_resident_memory_bytes", Bytes: true, PerHour: perHour}
	r.Verdict, r.Watch = Fail, &Watch{FailedScrapes: 30, FromS: 120, ToS: 600}
	for s := 0.0; s < 600; s += 2 {
		if s < 300 || s > 360 {
			trend.Points = append(trend.Points, Point{s, 900e6 + perHour*s/3600})
			r.Watch.CPU = append(r.Watch.CPU, Point{s, 0.4})
		}
	}
	for i := range r.Timeline {
		r.Timeline[i].StartS, r.Timeline[i].LengthS = 120*float64(i), 120
	}
	r.Watch.Trends = []Trend{trend}
	r.Checks = append(r.Checks, Check{Name: "leak.memory", Limit: "no steady growth", Value: "+" + trend.word(perHour) + " an hour"})
	return r
}

func TestPagesInChromium(t *testing.T) {
	ctx := testtool.Browser(t)
	search := released(t, "capacity")
	nothing := &Report{Verdict: Invalid}
	for name, c := range map[string]struct {
		write                      func(io.Writer) error
		verdict, first, label, row string
	}{
		"pass":       {sample(t).WriteHTML, "PASS", "Bots", "p99 limit 75ms", ""},
		"crowded":    {crowded(t).WriteHTML, "FAIL", "Arrival", "p99.9 limit 400ms", "arrival.max"},
		"leak":       {leaking(t, 290e6).WriteHTML, "FAIL", "Server memory", "judged", "leak.memory"},
		"search":     {search.WriteHTML, "Capacity: at least 4 bots", "Arrival", "", ""},
		"comparison": {must(Compare(sample(t), failing(t, Fail), usual))(t).WriteHTML, "REGRESSION", "Arrival", "", "arrival.max"},
		"networks":   {released(t, "networks").WriteHTML, "FAIL", "Input to ack, as felt", "", "input_ack.p90 (felt by mobile)"},
		"two links":  {must(Compare(released(t, "loss"), released(t, "networks"), usual))(t).WriteHTML, "REGRESSION", "Input to ack, as felt", "", ""},
		"stalled":    {stalled(t).WriteHTML, "INVALID", "Arrival", "unknown", "arrival.max"},
		"hostile":    {hostileReport(t).WriteHTML, "FAIL", "Tick", "", "arrival.max"},
		"no samples": {nothing.WriteHTML, "INVALID", "", "", ""},
	} {
		html := drawn(t, c.write)
		if dir := os.Getenv("KEEP_PAGES"); dir != "" { // for a look at them
			must(0, os.WriteFile(filepath.Join(dir, name+".html"), []byte(html), 0o600))(t)
		}
		check := func(where string, dark bool) shown {
			got := must(chromedp.Run(ctx, chromedp.Evaluate[shown](inspect)))(t)
			has := func(texts []string, want string) bool { return strings.Contains(strings.Join(texts, "\n"), want) }
			isSound := got.Foreign == 0 && got.Overlaps == 0 && len(got.Hidden)+len(got.Broken) == 0 && got.Dark == dark && len(got.Drawn) == got.Figures
			opensRight := strings.HasPrefix(got.Head, c.verdict) && strings.HasPrefix(strings.Join(got.Drawn, "\n"), c.first)
			if !isSound || !opensRight || !has(got.Labels, c.label) || (c.row != "" && !slices.Contains(got.Marked, c.row)) {
				t.Errorf("%s %s: %+v", name, where, got)
			}
			return got
		}
		open := chromedp.Navigate("file://" + saved(t, "run.html", html))
		emulate(ctx, t, "screen", "light", 390)
		must(0, chromedp.Do(ctx, open))(t)
		check("on a phone", false)
		emulate(ctx, t, "screen", "dark", 1280)
		must(0, chromedp.Do(ctx, open))(t)
		check("in a wide, dark window", true)

		// The browser lays a sheet out after this event, and runs no script in between.
		must(chromedp.Run(ctx, chromedp.Evaluate[bool](`dispatchEvent(new Event("beforeprint"))`)))(t)
		emulate(ctx, t, "print", "dark", 700)
		if check("on paper", false).Splits {
			t.Errorf("%s: a chart may part from its title", name)
		}
	}
}

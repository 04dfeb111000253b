package reports

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/arena/arena/internal/testkit/testtool"
)

// shown is what inspect finds on a page.
type shown struct {
	Verdict  string   `json:"verdict"`
	Drawn    []string `json:"drawn"` // the charts that have coloured lines
	Figures  int      `json:"figures"`
	Foreign  int      `json:"foreign"` // images and fetches
	Overflow bool     `json:"overflow"`
	Dark     bool     `json:"dark"`
}

const inspect = `(() => {
	const coloured = (canvas) => canvas?.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
		.some((red, i, all) => i % 4 == 0 && all[i + 3] > 100 && Math.abs(red - all[i + 2]) > 60);
	const figures = [...document.querySelectorAll("figure")];
	return {
		verdict: document.body.innerText.split("\n")[0],
		drawn: figures.filter((f) => coloured(f.querySelector("canvas"))).map((f) => f.firstChild.innerText),
		figures: figures.length,
		foreign: document.images.length + performance.getEntriesByType("resource").length,
		overflow: document.documentElement.scrollWidth > document.documentElement.clientWidth,
		dark: parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128,
	};
})()`

func TestPagesInChromium(t *testing.T) {
	ctx := testtool.Browser(t)
	capacity := sample(t)
	capacity.Capacity = &Capacity{Bots: 20, Limit: ServerLimit, Steps: []Step{
		{Bots: 20, Verdict: Pass, P99Ms: map[string]float64{"tick": 5}},
		{Bots: 40, Verdict: Fail, P99Ms: map[string]float64{"tick": 50}},
		{Bots: 20, Verdict: Pass, P99Ms: map[string]float64{"tick": 6}},
	}}
	nothing := &Report{Verdict: Invalid}
	for name, c := range map[string]struct {
		write   func(io.Writer) error
		verdict string
		charts  int
	}{
		"pass":       {sample(t).WriteHTML, "PASS", 11},
		"capacity":   {capacity.WriteHTML, "PASS", 12},
		"comparison": {must(Compare(sample(t), failing(t, Fail), usual))(t).WriteHTML, "REGRESSION", 11},
		"hostile":    {hostileReport(t).WriteHTML, "FAIL", 14},
		"no samples": {nothing.WriteHTML, "INVALID", 0},
	} {
		url := "file://" + saved(t, "run.html", drawn(t, c.write))
		for scheme, width := range map[string]int64{"light": 1280, "dark": 360} {
			must(chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			}))(t)
			must(0, chromedp.Do(ctx, chromedp.EmulateViewport(width, 800), chromedp.Navigate(url)))(t)
			got := must(chromedp.Run(ctx, chromedp.Evaluate[shown](inspect)))(t)
			if got.Verdict != c.verdict || got.Foreign > 0 || got.Overflow || got.Dark != (scheme == "dark") {
				t.Errorf("%s in %s: %+v", name, scheme, got)
			}
			hasArrival := slices.ContainsFunc(got.Drawn, func(title string) bool { return strings.HasPrefix(title, "Arrival") })
			if len(got.Drawn) != got.Figures || got.Figures < c.charts || hasArrival != (c.charts > 0) {
				t.Errorf("%s in %s: %d figures, want %d; drawn are %q", name, scheme, got.Figures, c.charts, got.Drawn)
			}
		}
	}
}

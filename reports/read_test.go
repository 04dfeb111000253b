package reports

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/text/encoding/unicode"
)

const samplePath = "testdata/format1.json"

// sample returns the report of a real run that passed.
func sample(t testing.TB) *Report {
	return must(ReadFile(samplePath))(t)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func drawn(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	return must(&out, write(&out))(t).String()
}

func saved(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	return must(path, os.WriteFile(path, []byte(content), 0o600))(t)
}

func TestReadsAFileHoweverAShellSavedIt(t *testing.T) {
	want := sample(t)
	plain := drawn(t, want.WriteJSON)
	for name, content := range map[string]string{
		"as written": plain,
		"BOM":        "\ufeff" + plain,
		"CRLF":       strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16LE":   must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain))(t),
		"UTF-16BE":   must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(plain))(t),
		"new field":  strings.Replace(plain, "{", `{"added_later": [1],`, 1),
	} {
		if got, err := ReadFile(saved(t, "run.json", content)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: read differently: %v", name, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	good := drawn(t, sample(t).WriteJSON)
	edit := func(old, with string) string { return strings.Replace(good, old, with, 1) }
	for name, c := range map[string]struct{ content, want string }{
		"empty":             {" \n", "empty"},
		"the HTML":          {"<!doctype html>", "not an arena report"},
		"other JSON":        {`{"name": "x", "format": "esm"}`, "not an arena report"},
		"no verdict":        {`{"format": 1}`, "not an arena report"},
		"only a verdict":    {`{"format": 1, "verdict": "PASS"}`, "neither metrics nor checks"},
		"newer":             {`{"format": 2, "verdict": {"word": "PASS"}}`, "format 2, and this arena reads up to format 1: upgrade"},
		"cut off":           {good[:len(good)/2], "damaged"},
		"written twice":     {good + good, "damaged"},
		"wrong type":        {edit(`"requested": `, `"requested": "x", "y": `), "bots.requested cannot be this string"},
		"unknown verdict":   {edit(`"PASS"`, `"FINE"`), `"FINE" is no verdict`},
		"PASS that failed":  {edit(`"ok": true`, `"ok": false`), "holds a failed check"},
		"negative time":     {edit(`"p99_ms": `, `"p99_ms": -`), "below zero"},
		"broken histogram":  {edit(`"HIST`, `"HIST!`), "histogram"},
		"countless objects": {`{"checks": [` + strings.Repeat("{},", maxObjects) + `{}]}`, "too many entries"},
	} {
		if _, err := ReadFile(saved(t, "run.json", c.content)); err == nil || !strings.Contains(err.Error(), c.want) ||
			!strings.Contains(err.Error(), "run.json") {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestRefusesAHugeFile(t *testing.T) {
	path := saved(t, "run.json", "{")
	if err := os.Truncate(path, maxFileMiB<<20+1); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestHistogramCannotClaimMemory(t *testing.T) {
	greedy := Metric{Histogram: string(must(hdr.New(1, 1<<62, 5).Encode(hdr.V2CompressedEncodingCookieBase))(t))}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := greedy.decode()
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || allocated > 1<<20 {
		t.Errorf("%d bytes of input took %d of memory: %v", len(greedy.Histogram), allocated, err)
	}
}

// FuzzRead checks that whatever is read can be drawn and compared.
func FuzzRead(f *testing.F) {
	short := sample(f)
	short.Timeline = short.Timeline[:1]
	f.Add([]byte(drawn(f, short.WriteJSON)))
	f.Add([]byte(`{"format":1,"verdict":"FAIL","checks":[{"name":"tick.","limit_ms":1e308}],"capacity":{"steps":[{"p99_ms":{"tick":1}}]},` +
		`"watch":{"trends":[{}]},"timeline":[{"start_s":1e308,"length_s":1.7e308}],"workers":[{}],"rooms":{"worst":[{}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := parse(data)
		if err != nil {
			return
		}
		for _, write := range formats(r) {
			drawn(t, write)
		}
		if c, err := Compare(r, r, Thresholds{}); err == nil {
			drawn(t, c.WriteHTML)
		}
		if _, err := parse([]byte(drawn(t, r.WriteJSON))); err != nil && len(data) < maxObjects/10 {
			t.Errorf("cannot read what was written: %v", err)
		}
	})
}

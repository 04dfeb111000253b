package reports

import (
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/arena/arena/internal/testkit/testtool"
)

func formats(r *Report) map[string]func(io.Writer) error {
	return map[string]func(io.Writer) error{
		"text":     func(w io.Writer) error { return r.WriteText(w, true) },
		"markdown": r.WriteMarkdown, "html": r.WriteHTML, "junit": r.WriteJUnit, "hlog": r.WriteHlog,
	}
}

// failing returns the sample with its arrival.max check failed, under the given verdict.
func failing(t *testing.T, verdict Verdict) *Report {
	r := sample(t)
	r.Verdict, r.Findings = verdict, []string{"The longest gap took 2s."}
	for i, c := range r.Checks {
		if c.Name == "arrival.max" {
			r.Checks[i].OK, r.Checks[i].Value = false, "2s"
		}
	}
	return r
}

const hostile = "</script><img src=x onerror=alert(1)>|[a](b)\x1b[2J\n# @all"

// hostileReport has a server's text in every place that can hold some.
func hostileReport(t *testing.T) *Report {
	r := failing(t, Fail)
	r.Findings, r.Diagnosis, r.ServerLog, r.Off = []string{hostile}, []string{hostile}, []string{hostile}, []string{hostile}
	r.Run.Name, r.Run.Addr, r.Run.Version = hostile, hostile, hostile
	r.Checks[0].Group, r.Rooms.Worst[0].Name = hostile, hostile
	r.Metrics[hostile], r.Timeline[0].Metrics[hostile] = r.Metrics["arrival"], r.Metrics["arrival"]
	r.Errors = []Cause{{Kind: "drop", Cause: hostile, Detail: hostile, Room: hostile}}
	r.Workers, r.Unknown = []Worker{{Name: hostile}}, &Unknown{Reason: hostile}
	r.Watch = &Watch{Trends: []Trend{{Name: hostile, Source: hostile, Points: []Point{{1, 1}}}}}
	r.Capacity = &Capacity{Steps: []Step{{Bots: 1, Verdict: hostile, Reason: hostile, P99Ms: map[string]float64{"tick": 1}}}}
	return r
}

func TestOnlyAConclusiveRunLooksGreen(t *testing.T) {
	green := map[string]string{"text": "\x1b[1;32m", "markdown": "✅", "html": `class="good"`, "junit": `errors="0"`, "hlog": "PASS"}
	for _, verdict := range []Verdict{Pass, Invalid, Interrupted} {
		r := sample(t)
		r.Verdict, r.Capacity = verdict, &Capacity{Bots: 20, Steps: []Step{{Bots: 20, Verdict: Pass}}}
		for format, write := range formats(r) {
			out := drawn(t, write)
			if looksGreen := strings.Contains(out, green[format]); looksGreen != (verdict == Pass) {
				t.Errorf("%s as %s: green is %v", verdict, format, looksGreen)
			}
			if verdict != Pass && !strings.Contains(out, string(verdict)) {
				t.Errorf("%s as %s does not say so", verdict, format)
			}
		}
	}
}

func TestForeignTextStaysText(t *testing.T) {
	r := hostileReport(t)
	r.ServerLog = nil // Markdown has it in a code block, where it needs no escapes
	for format, write := range formats(r) {
		out := drawn(t, write)
		banned := []string{"\x1b[2J", "\n# @all"}
		if format != "text" {
			banned = append(banned, "><img")
		}
		if format == "markdown" {
			banned = append(banned, "[a](b)", ">|", " @all")
		}
		for _, text := range banned {
			if strings.Contains(out, text) {
				t.Errorf("%s holds %q", format, text)
			}
		}
	}
}

func TestOnlyWhatIsCertainIsBlamed(t *testing.T) {
	r := failing(t, Fail)
	r.Checks = append(r.Checks, Check{Name: "join.p99", Doubtful: true})
	for _, format := range []string{"text", "markdown", "html", "junit"} {
		out := drawn(t, formats(r)[format])
		if strings.Count(out, "join.p99") != 1 || !strings.Contains(out, "doubtful") || strings.Count(out, "<failure") > 1 {
			t.Errorf("%s blames the doubtful check, or does not mark it", format)
		}
	}
}

func TestWorkersAreShown(t *testing.T) {
	r := sample(t)
	r.Workers = []Worker{{Name: "east", Bots: 10}, {Name: "west", Bots: 10, Lost: true}}
	for _, format := range []string{"text", "markdown", "html"} {
		if out := drawn(t, formats(r)[format]); !strings.Contains(out, "west") || !strings.Contains(out, "lost") {
			t.Errorf("%s does not name the lost worker", format)
		}
	}
}

func TestJUnit(t *testing.T) {
	n := len(sample(t).Checks) // of which the one on leaks could not be judged
	unchecked, noCheckFailed := sample(t), sample(t)
	unchecked.Checks[0].OK, unchecked.Checks[0].NotReported, unchecked.Off = false, true, []string{"join"}
	noCheckFailed.Verdict = Fail
	for name, c := range map[string]struct {
		report *Report
		want   [4]int // tests, failures, errors, skipped
	}{
		"pass":            {sample(t), [4]int{n, 0, 0, 1}},
		"fail":            {failing(t, Fail), [4]int{n, 1, 0, 1}},
		"invalid":         {failing(t, Invalid), [4]int{n + 1, 0, 1, n}},
		"unchecked":       {unchecked, [4]int{n + 1, 0, 0, 3}},
		"no check failed": {noCheckFailed, [4]int{n + 1, 1, 0, 1}},
	} {
		out := drawn(t, c.report.WriteJUnit)
		var file struct {
			Suite junitSuite `xml:"testsuite"`
		}
		s := &must(&file, xml.Unmarshal([]byte(out), &file))(t).Suite
		claimed := [4]int{s.Tests, s.Failures, s.Errors, s.Skipped}
		held := [4]int{len(s.Cases), strings.Count(out, "<failure "), strings.Count(out, "<error "), strings.Count(out, "<skipped ")}
		if claimed != c.want || held != c.want {
			t.Errorf("%s: claims %v and holds %v, want %v", name, claimed, held, c.want)
		}
	}
}

func TestJavaReadsTheHlog(t *testing.T) {
	jars, _ := filepath.Glob("/usr/share/java/[Hh]dr[Hh]istogram*.jar")
	_, noJava := exec.LookPath("javac")
	testtool.Need(t, "a JDK with libhdrhistogram-java", noJava == nil && len(jars) > 0)

	r := sample(t)
	log := saved(t, "run.hlog", drawn(t, r.WriteHlog))
	out, err := exec.CommandContext(t.Context(), "java", "-cp", jars[0], "testdata/ReadLog.java", log).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if lines := strings.Count(string(out), "\n"); lines != len(r.Metrics) {
		t.Errorf("Java found %d measures, want %d:\n%s", lines, len(r.Metrics), out)
	}
	for line := range strings.Lines(string(out)) {
		var name string
		var count, startedMs int64
		var ns [4]float64
		must(fmt.Sscan(line, &name, &count, &startedMs, &ns[0], &ns[1], &ns[2], &ns[3]))(t)
		m := r.Metrics[name]
		if offset := startedMs - r.Run.Started.UnixMilli(); count != m.Count || offset < -1 || offset > 1 {
			t.Errorf("%s: Java has %d samples from %dms on, want %d from 0", name, count, offset, m.Count)
		}
		for i, want := range []float64{m.P50Ms, m.P90Ms, m.P99Ms, m.MaxMs} {
			// The report's maximum is exact, and Java's is the end of its bucket.
			if got := ns[i] / 1e6; math.Abs(got-want) > max(0.001, want/1000) {
				t.Errorf("%s: figure %d is %vms in Java, want %v", name, i, got, want)
			}
		}
	}
}

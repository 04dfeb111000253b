//go:build linux

package main

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"github.com/arena/arena/reports"
)

// aroundARun measures the work before and after a run: loading a large script, and drawing and comparing a long run's report.
func aroundARun(h *harness) (targets []target, err error) {
	if err := writeLongReport(h, filepath.Join(h.bin, "long.json")); err != nil {
		return nil, err
	}
	arena := func(arguments string) program { return program{name: "arena", command: "{bin}/arena " + arguments} }
	for _, job := range []struct {
		what     string
		programs []program
	}{
		{"CPU to load a client of 3 MB", []program{
			arena("client --script bench/wide/large-client.mjs --duration 1ms"), {name: "Node", command: "node bench/wide/large-client.mjs"},
		}},
		{"CPU to draw a long run's report", []program{arena("report {bin}/long.json --html {bin}/long.html")}},
		{"CPU to compare two such reports", []program{arena("compare {bin}/long.json {bin}/long.json --html {bin}/long.html")}},
	} {
		t, err := h.besideNode(job.what, job.programs, h.cpuToFinish)
		if err != nil {
			return nil, err
		}
		targets = append(targets, t)
	}
	return targets, nil
}

func (h *harness) cpuToFinish(p program) (time.Duration, error) {
	words := strings.Fields(p.command)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "{bin}", h.bin)
	}
	cmd := exec.CommandContext(h.ctx, words[0], words[1:]...)
	cmd.Dir = h.root
	if output, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w: %s", err, bytes.TrimSpace(output))
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

// writeLongReport stretches a short run's report to one of nine hours: a full timeline, with widely spread samples.
func writeLongReport(h *harness, path string) error {
	const intervals, intervalS = 128, 256
	report, err := h.report(arenaServer, "bots --count 20 --duration 2s --network 4g")
	if err != nil {
		return err
	}
	histogram, err := spreadHistogram()
	if err != nil {
		return err
	}
	spread := func(metrics map[string]reports.Metric) map[string]reports.Metric {
		metrics = maps.Clone(metrics)
		for name, metric := range metrics {
			metric.Histogram = histogram
			metrics[name] = metric
		}
		return metrics
	}
	report.Verdict = reports.Pass // compare refuses a run that a busy machine made INVALID
	report.Metrics, report.Pace = spread(report.Metrics), spread(report.Pace)
	interval := report.Timeline[0]
	interval.Metrics, interval.Pace, interval.LengthS = report.Metrics, report.Pace, intervalS
	report.Timeline, report.Run.DurationS = nil, intervals*intervalS
	for i := range intervals {
		interval.StartS = float64(i * intervalS)
		report.Timeline = append(report.Timeline, interval)
	}
	var file bytes.Buffer
	if err := report.WriteJSON(&file); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o600)
}

// spreadHistogram encodes a million samples from 0.1 ms to 1 s.
func spreadHistogram() (string, error) {
	histogram, random := hdr.New(int64(time.Microsecond), int64(time.Minute), 3), rand.New(rand.NewPCG(1, 1))
	for range 1_000_000 {
		if err := histogram.RecordValue(int64(math.Pow(10, 5+4*random.Float64()))); err != nil {
			return "", err
		}
	}
	encoded, err := histogram.Encode(hdr.V2CompressedEncodingCookieBase)
	return string(encoded), err
}

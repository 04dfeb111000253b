//go:build linux

// Bench measures what arena's server and bots cost, beside the kernel's floor
// and beside Colyseus, and how often the verdict is wrong. It holds each figure against its target.
// docs/performance.md explains the method.
//
//	go run ./bench                               # everything, in about 40 minutes
//	go run ./bench -only cost -runs 1 -window 2s # a first look, in under a minute
//
// It needs Linux, taskset, two idle cores and, for Colyseus, Node.js with npm.
// It exits with 1 unless every target is met.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/page"
)

// options are the flags that every section follows.
type options struct {
	runs     int
	window   time.Duration
	awake    bool
	baseline string
}

func main() {
	log.SetFlags(0)
	var o options
	only := flag.String("only", "", "the `sections` to run, from "+strings.Join(sectionNames(), ",")+" (default: all)")
	flag.IntVar(&o.runs, "runs", 3, "how many runs each median is taken from")
	flag.DurationVar(&o.window, "window", 5*time.Second, "how long each run is measured")
	flag.BoolVar(&o.awake, "awake", false, "keep both cores from halting, for a virtual machine whose host is slow to wake them")
	flag.StringVar(&o.baseline, "baseline", "", "another arena `binary`, for the sections baseline and capacity to compare with")
	flag.Parse()

	chosen, err := choose(*only, o)
	if flag.NArg() > 0 || o.runs < 1 || o.window < time.Second {
		err = errors.New("give only flags, with -runs of 1 or more and -window of 1s or more")
	}
	if err != nil {
		log.Print("bench: ", err)
		os.Exit(2)
	}
	if err := run(chosen, o); err != nil {
		log.Fatal("bench: ", err)
	}
}

func sectionNames() (names []string) {
	for _, s := range sections {
		names = append(names, s.name)
	}
	return names
}

// choose returns the sections in a list, or for an empty list all that can be run.
func choose(list string, o options) (chosen []section, err error) {
	if list == "" {
		return slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return s.name == "baseline" && o.baseline == "" }), nil
	}
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(sectionNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("there is no section %q: choose from %s", name, strings.Join(sectionNames(), ", "))
		}
		chosen = append(chosen, sections[i])
	}
	return chosen, nil
}

// outcome is a target with the share of steal time while it was measured.
type outcome struct {
	target
	stolen float64
}

func run(chosen []section, o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "arena-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	h, err := newHarness(ctx, dir, o)
	if err != nil {
		return err
	}
	if o.awake {
		if err := h.keepAwake(); err != nil {
			return err
		}
	}
	var outcomes []outcome
	for _, s := range chosen {
		stolen := startStealMeter()
		found, err := s.measure(h)
		if err != nil {
			log.Printf("%s: %v", s.name, err)
			found = append(found, target{what: s.name})
		}
		for _, t := range found {
			outcomes = append(outcomes, outcome{t, stolen()})
		}
	}
	if err := printResults(os.Stdout, h, outcomes); err != nil {
		return err
	}
	if slices.ContainsFunc(outcomes, func(o outcome) bool { return !o.met }) {
		return errors.New("not every target is met")
	}
	return nil
}

func printResults(w io.Writer, h *harness, outcomes []outcome) error {
	costs := page.NewTable("llrrrrrr", "server", "generator", "bots", "server µs", "generator µs", "server MB", "generator MB", "segments")
	verdicts := page.NewTable("lrrlr", "figure", "target", "measured", "result", "steal")
	for _, r := range h.results {
		costs.Add(page.Plain, r.server.name, r.bots.name, fmt.Sprint(r.count),
			fmt.Sprintf("%.1f", r.serverMicros), fmt.Sprintf("%.1f", r.botsMicros),
			fmt.Sprintf("%.1f", r.serverMB), fmt.Sprintf("%.1f", r.botsMB), fmt.Sprintf("%.2f", r.segments))
	}
	for _, t := range outcomes {
		result := "MISSED"
		if t.met {
			result = "met"
		} else if t.measured == "" {
			result = "NOT MEASURED"
		}
		verdicts.Add(page.Plain, t.what, t.goal, t.measured, result, fmt.Sprintf("%.0f%%", 100*t.stolen))
	}
	fmt.Fprintf(w, "%s, one core a side. Medians of %s of %s.\n", h.machine, display.Plural(h.runs, "run"), h.window)
	if slices.ContainsFunc(h.results, func(r result) bool { return r.segments > maxSegments }) {
		fmt.Fprintln(w, "Other programs sent TCP traffic meanwhile, so do not rely on these figures.")
	}
	if len(costs.Rows) > 0 {
		fmt.Fprintln(w, "CPU time and TCP segments are for one bot-tick: an input up and a state down.")
		if err := costs.WriteText(w, false); err != nil {
			return err
		}
	}
	return verdicts.WriteText(w, false)
}

//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// execLoad is a number of bots that processes of bench/client play.
type execLoad struct {
	count, perProcess int
	flags             string
}

func (l execLoad) String() string {
	return fmt.Sprintf("%d bots in %d processes", l.count, l.count/l.perProcess)
}

// ownClients measures arena alone, without its clients, which run on the other core.
func ownClients(h *harness) ([]target, error) {
	if _, err := h.tool("go", "build", "-o", h.bin, "./bench/client"); err != nil {
		return nil, err
	}
	native, err := h.cached(generatorOnly)
	if err != nil {
		return nil, err
	}
	usual := execLoad{usualCount, 50, ""}
	windows, err := h.observeExec(usual, h.runs)
	if err != nil {
		return nil, err
	}
	micros := medianResult(windows).botsMicros
	what := fmt.Sprintf("--exec CPU (%s µs) ÷ a native bot's, %s", display.Number(micros), usual)
	targets := []target{atMost(what, micros/native.botsMicros, 1, "×")}

	// The clients share one core, so the 200 run fewer frames, and the 5,000 bots share datagrams.
	for _, load := range []execLoad{{200, 1, "-frames 1"}, {5000, 100, "-batch"}} {
		const count = 8
		if windows, err = h.observeExec(load, count); err != nil {
			return nil, err
		}
		middle, end := windows[count/2-1], windows[count-1]
		what := fmt.Sprintf("growth in the last %s, %s (%s µs, %.0f MB)",
			count/2*h.window, load, display.Number(medianResult(windows).botsMicros), end.botsMB)
		targets = append(targets, atMost(what, end.botsMB-middle.botsMB, 1, " MB"))
	}
	return targets, nil
}

// observeExec measures windows one after another.
func (h *harness) observeExec(load execLoad, windows int) (results []result, err error) {
	log.Printf("%s, for %s", load, time.Duration(windows)*h.window)
	const text = "duration: 1h\ngroups: [{count: %d, per_process: %d, exec: \"taskset -c %d '%s' %s\"}]\n"
	scenario := fmt.Appendf(nil, text, load.count, load.perProcess, h.serverCore, filepath.Join(h.bin, "client"), load.flags)
	if err := os.WriteFile(filepath.Join(h.bin, "exec.yaml"), scenario, 0o600); err != nil {
		return nil, err
	}
	t := pairing{bots: program{"arena --exec", "{bin}/arena run {bin}/exec.yaml --allow-exec --json -", 3 * time.Second}, count: load.count}
	bots, err := h.start(t.bots, h.botsCore, 0, 0)
	if err != nil {
		return nil, err
	}
	defer bots.stop()
	err = bots.await("the clients to start", func() bool {
		descriptors, _ := bots.FileDescriptorsLen()
		return descriptors >= 3*load.count/load.perProcess // each has a socket, a pipe and a pidfd
	})
	if err != nil {
		return nil, err
	}
	var before reading
	for i, wait := 0, t.bots.warmUp; i <= windows; i, wait = i+1, h.window {
		if err := bots.runFor(wait); err != nil {
			return nil, err
		}
		now := reading{at: time.Now()}
		if now.botsCPU, now.botsMB, err = bots.usage(); err != nil {
			return nil, err
		}
		if i > 0 {
			results = append(results, t.between(before, now))
		}
		before = now
	}
	return results, load.keptUp(bots)
}

// keptUp ends the run, and checks by its report that the clients made the whole load. With less, arena's cost would look too low.
func (l execLoad) keptUp(bots *process) error {
	_ = syscall.Kill(bots.PID, syscall.SIGINT)
	<-bots.exited
	var report reports.Report
	if json.Unmarshal(bots.stdout.Bytes(), &report) != nil {
		return bots.failure()
	}
	if rate := report.Rates["state_rate"].Mean; report.Bots.Joined < l.count || rate < 0.95*tickRate {
		return fmt.Errorf("%s: %d got in, and had %.1f states a second; is the machine idle?", l, report.Bots.Joined, rate)
	}
	return nil
}

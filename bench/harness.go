//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"github.com/arena/arena/reports"
)

// harness is the machine, the built programs, and what has been measured on them so far.
type harness struct {
	options
	ctx                  context.Context
	root, bin            string
	machine              string
	serverCore, botsCore int
	results              []result
}

// newHarness builds arena and the floor into bin.
func newHarness(ctx context.Context, bin string, o options) (*harness, error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return nil, err
	}
	var cores []int
	for core := 0; len(cores) < allowed.Count(); core++ {
		if allowed.IsSet(core) {
			cores = append(cores, core)
		}
	}
	if len(cores) < 2 {
		return nil, errors.New("two cores are needed, one for each side")
	}
	h := &harness{ctx: ctx, bin: bin, machine: describeMachine(), serverCore: cores[0], botsCore: cores[1], options: o}
	root, err := h.tool("go", "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return nil, err
	}
	h.root = strings.TrimSpace(root)
	if err := h.linkBaseline(); err != nil {
		return nil, err
	}
	log.Print("building arena and the floor")
	_, err = h.tool("go", "build", "-o", bin, "./cmd/arena", "./bench/floor")
	return h, err
}

// linkBaseline puts the other build, if there is one, beside the programs that are built here.
func (h *harness) linkBaseline() error {
	if h.baseline == "" {
		return nil
	}
	path, err := filepath.Abs(h.baseline)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath(path); err != nil {
		return fmt.Errorf("-baseline must name an arena binary: %w", err)
	}
	return os.Symlink(path, filepath.Join(h.bin, "baseline"))
}

func describeMachine() string {
	model := runtime.GOARCH
	if fs, err := procfs.NewDefaultFS(); err == nil {
		if cpus, _ := fs.CPUInfo(); len(cpus) > 0 && cpus[0].ModelName != "" {
			model = cpus[0].ModelName
		}
	}
	return model + ", " + runtime.Version()
}

// startStealMeter returns a function that gives the share of the cores' time, since this call, in which
// they had work but a hypervisor did not run them. That is no process's CPU time, yet it makes ticks late.
func startStealMeter() func() float64 {
	stolen := func() float64 {
		fs, _ := procfs.NewDefaultFS()
		stat, _ := fs.Stat() // without /proc, every section fails with the reason
		return stat.CPUTotal.Steal
	}
	start, before := time.Now(), stolen()
	return func() float64 { return (stolen() - before) / time.Since(start).Seconds() / float64(runtime.NumCPU()) }
}

// keepAwake spins on both cores until the benchmark ends, in the scheduling class that yields to all other work.
func (h *harness) keepAwake() error {
	for _, core := range []int{h.serverCore, h.botsCore} {
		spinner, err := h.start(program{name: "the idle loop", command: "chrt --idle 0 awk BEGIN{while(1){}}"}, core, 0, 0)
		if err != nil {
			return err
		}
		if err := spinner.runFor(100 * time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

// tool runs a command in the repository's root, and returns what it printed.
func (h *harness) tool(name string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(h.ctx, name, args...)
	cmd.Dir, cmd.Stderr = h.root, &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", name, args[0], err, stderr.String())
	}
	return string(out), err
}

func (h *harness) installColyseus() error {
	_, err := h.tool("npm", "ci", "--prefix", "bench/colyseus", "--prefer-offline", "--ignore-scripts", "--no-audit")
	return err
}

// report runs an arena command against a server to its end, and returns the report, whatever its verdict.
func (h *harness) report(against program, verb string) (*reports.Report, error) {
	log.Printf("arena %s, against the %s server", verb, against.name)
	server, port, err := h.serve(against)
	if err != nil {
		return nil, err
	}
	defer server.stop()
	return h.reportOn(port, verb)
}

func (h *harness) reportOn(port int, verb string) (*reports.Report, error) {
	return h.reportOf("arena", port, verb)
}

func (h *harness) reportOf(build string, port int, verb string) (*reports.Report, error) {
	command := "{bin}/" + build + " " + verb + " --addr 127.0.0.1:{port} --json -"
	bots, err := h.start(program{name: build, command: command}, h.botsCore, port, 0)
	if err != nil {
		return nil, err
	}
	defer bots.stop()
	<-bots.exited
	var report reports.Report
	if json.Unmarshal(bots.stdout.Bytes(), &report) != nil {
		return nil, bots.failure()
	}
	return &report, nil
}

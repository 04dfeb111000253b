package deploy

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/arena/arena/internal/testkit/natstest"
)

const natsToken = "t0123abcd"

// rehearsal runs the manifests' containers as processes, with their addresses turned to loopback.
type rehearsal struct {
	*testing.T
	arena    string
	objects  map[string]manifest
	services map[string]string // the loopback address of each SERVICE:PORT
}

// addressArg matches a flag that holds an address, and parts it into its start and [HOST]:PORT.
var addressArg = regexp.MustCompile(`^(--\w+=(?:nats://)?)([\w.-]*:\d+)$`)

// command returns a pod's command, and the loopback address of each port on which it listens.
func (r *rehearsal) command(workload string) (*exec.Cmd, map[int]string) {
	c, listening := r.objects[workload].Spec.Template.Spec.Containers[0], map[int]string{}
	cmd := exec.CommandContext(r.Context(), r.arena)
	for _, arg := range c.Args {
		if parts := addressArg.FindStringSubmatch(arg); parts != nil {
			address := r.services[parts[2]]
			for _, p := range c.Ports {
				if parts[2] == fmt.Sprintf(":%d", p.Number) {
					address = "127.0.0.1:" + freePorts(r.T, 1)[0]
					listening[p.Number] = address
				}
			}
			if address == "" {
				r.Fatalf("%s: %s is neither a Service's port nor the container's", workload, arg)
			}
			arg = parts[1] + address
		} else if strings.Contains(arg, ":") {
			r.Fatalf("%s: cannot turn %s to loopback", workload, arg)
		}
		cmd.Args = append(cmd.Args, arg)
	}
	cmd.Env = append(os.Environ(), "NATS_TOKEN=")
	for _, variable := range c.Env {
		if variable.Name == "NATS_TOKEN" {
			cmd.Env = append(cmd.Env, "NATS_TOKEN="+natsToken)
		}
	}
	return cmd, listening
}

// expose points the Services that select a workload at its ports.
func (r *rehearsal) expose(workload string, listening map[int]string) {
	pod := r.objects[workload].Spec.Template
	for _, service := range r.objects {
		if service.Kind == "Service" && service.Spec.Selector.App == pod.Metadata.Labels.App {
			for _, p := range service.Spec.Ports {
				r.services[fmt.Sprintf("%s:%d", service.Metadata.Name, p.Port)] = listening[pod.Spec.Containers[0].port(p.TargetPort)]
			}
		}
	}
}

func (r *rehearsal) awaitReady(workload string, listening map[int]string, output func() string, exited <-chan struct{}) {
	c := r.objects[workload].Spec.Template.Spec.Containers[0]
	address := listening[c.port(c.Readiness.HTTP.Port)]
	for deadline := time.After(time.Minute); address != ""; {
		if response, err := http.Get("http://" + address + c.Readiness.HTTP.Path); err == nil {
			_ = response.Body.Close()
			if response.StatusCode == http.StatusOK {
				r.expose(workload, listening)
				return
			}
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-exited:
			address = ""
		case <-deadline:
			address = ""
		}
	}
	r.Fatalf("%s never passes its readiness probe:\n%s", workload, output())
}

func (r *rehearsal) startNATS() {
	r.Setenv("NATS_TOKEN", natsToken)
	var config natsserver.Options
	must(r.T, config.ProcessConfigString(r.objects["ConfigMap/nats"].Data["nats.conf"]))
	if config.Authorization != natsToken {
		r.Fatalf("NATS wants the token %q", config.Authorization)
	}
	monitor := freePorts(r.T, 1)[0]
	bus := natstest.Start(r.T, func(o *natsserver.Options) {
		o.Authorization, o.HTTPHost = config.Authorization, "127.0.0.1"
		o.HTTPPort, _ = strconv.Atoi(monitor)
	})
	listening := map[int]string{config.Port: strings.TrimPrefix(bus.URL(), "nats://"), config.HTTPPort: "127.0.0.1:" + monitor}
	r.awaitReady("Deployment/nats", listening, bus.URL, nil)
}

func TestTheContainersCommandsWorkTogether(t *testing.T) {
	r := &rehearsal{T: t, arena: filepath.Join(t.TempDir(), "arena.exe"), objects: readManifests(t), services: map[string]string{}}
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", r.arena, "../cmd/arena").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	r.startNATS()
	for _, workload := range []string{"Deployment/nodes", "Deployment/server", "Deployment/workers"} {
		for range r.objects[workload].Spec.Replicas {
			cmd, listening := r.command(workload)
			output, exited := start(t, cmd)
			r.awaitReady(workload, listening, output, exited)
		}
	}
	run, _ := r.command("Job/run")
	run.Args = append(run.Args, "--count=30", "--duration=1s", "--json=-") // the later flag wins
	var log strings.Builder
	run.Stderr = &log
	// The verdict depends on how busy this machine is. That all bots get in does not.
	if report, _ := run.Output(); !regexp.MustCompile(`"joined":\s*30\b`).Match(report) {
		t.Errorf("the Job ended with %v:\n%s\n%.2000s", run.ProcessState, &log, report)
	}
}

//go:build unix

package main

import (
	"bufio"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/arena/arena/internal/testkit/natstest"
	"github.com/arena/arena/proto"
)

// runningService is "arena node" or "arena worker" in a process of its own.
type runningService struct {
	*exec.Cmd
	t      *testing.T
	log    *bufio.Reader
	health string
}

func startService(t *testing.T, verb, natsURL string) *runningService {
	cmd := exec.CommandContext(t.Context(), "arena", verb, "--nats", natsURL, "--http", "127.0.0.1:0")
	log, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	s := &runningService{Cmd: cmd, t: t, log: bufio.NewReader(log)}
	line, _ := s.log.ReadString('\n')
	address := regexp.MustCompile(`http=(\S+)`).FindStringSubmatch(line)
	if address == nil {
		t.Fatalf("the log starts with %q", line)
	}
	s.health = address[1] + "/healthz"
	return s
}

func (s *runningService) awaitHealth(status int) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		response, err := http.Get(s.health)
		if err != nil {
			s.t.Fatal(err)
		}
		_ = response.Body.Close()
		if response.StatusCode == status {
			return
		}
	}
	s.t.Fatalf("/healthz never answers %d", status)
}

func TestSmokePassesOverNATSAndNoLogHasItsPassword(t *testing.T) {
	const password = "opensesame"
	bus := natstest.Start(t, func(o *natsserver.Options) { o.Username, o.Password = "arena", password })
	url := strings.Replace(bus.URL(), "//", "//arena:"+password+"@", 1)
	smoke := func(url string) (string, int) {
		cmd := exec.CommandContext(t.Context(), "arena", "smoke", "--players", "3", "--seconds", "2", "--nats", url)
		out, _ := cmd.CombinedOutput()
		if strings.Contains(string(out), password) {
			t.Errorf("the password shows:\n%s", out)
		}
		return string(out), cmd.ProcessState.ExitCode()
	}
	if out, code := smoke(strings.Replace(url, "@", "x@", 1)); code != int(exitUsage) || !strings.Contains(out, "Authorization Violation") {
		t.Errorf("with a wrong password, exit %d:\n%s", code, out)
	}
	if out, code := smoke(url); code != int(exitFail) || !strings.Contains(out, "no node has space") {
		t.Errorf("with no node, exit %d:\n%s", code, out)
	}
	node := startService(t, "node", url)
	if out, code := smoke(url); code != int(exitPass) {
		t.Errorf("with a node, exit %d:\n%s", code, out)
	}
	_ = node.Process.Signal(syscall.SIGTERM)
	if log, _ := io.ReadAll(node.log); strings.Contains(string(log), password) || !strings.Contains(string(log), "server linked") {
		t.Errorf("the node's log:\n%s", log)
	}
}

func TestASignalledNodeEndsItsMatchAndAKilledOneFailsIt(t *testing.T) {
	bus := natstest.Start(t)
	s := startServe(t, "", "--nats", bus.URL())
	node := startService(t, "node", bus.URL())
	conn := s.dial(proto.Join{Name: "a", Room: "match/x"}, proto.Configure{Settings: proto.Settings{Seconds: 2, Coins: 1}}, proto.Start{})
	s.await(conn, proto.TypeState)
	_ = node.Process.Signal(syscall.SIGTERM)
	s.await(conn, proto.TypeResults)
	if err := node.Wait(); err != nil {
		t.Errorf("the node ended with %v", err)
	}

	node = startService(t, "node", bus.URL())
	_, _ = conn.Write(proto.Start{}.Append(nil))
	s.await(conn, proto.TypeState)
	_ = node.Process.Kill()
	if reason := proto.Reason(s.await(conn, proto.TypeClose)[0]); reason != proto.ReasonRoomFailed {
		t.Errorf("Close(%s)", reason)
	}
}

func TestHealthFollowsNATS(t *testing.T) {
	for _, verb := range []string{"node", "worker"} {
		bus := natstest.Start(t)
		s := startService(t, verb, bus.URL())
		s.awaitHealth(http.StatusOK)
		bus.Stop()
		s.awaitHealth(http.StatusServiceUnavailable)
		bus.Restart()
		s.awaitHealth(http.StatusOK)
	}
}

func TestNodeFlagsAreChecked(t *testing.T) {
	url := natstest.Start(t).URL()
	wantCommand(t, exitUsage, "say where NATS is", "node")
	wantCommand(t, exitUsage, "say where NATS is", "serve", "--listen", "127.0.0.1:0", "--nats-ca", "ca.pem")
	wantCommand(t, exitUsage, "--max-rooms must be above 0", "node", "--nats", url, "--max-rooms", "0")
	wantCommand(t, exitUsage, "the limit of rooms must be from 1", "node", "--nats", url, "--max-rooms", "-1")
	wantCommand(t, exitUsage, "the drain time must be from", "node", "--nats", url, "--drain", "-1s")
	wantCommand(t, exitUsage, "is not HOST:PORT", "node", "--nats", url, "--http", "8080")
}

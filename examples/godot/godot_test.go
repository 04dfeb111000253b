package godot_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

const bots = 10

// startGodot runs server.gd until the test ends, and returns its address.
func startGodot(t *testing.T, workMs int) string {
	_, err := exec.LookPath("godot3-server")
	testtool.Need(t, "godot3-server", err == nil)
	probe, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	addr := probe.LocalAddr().String()
	probe.Close()
	_, port, _ := net.SplitHostPort(addr)

	script, err := filepath.Abs("server.gd")
	if err != nil {
		t.Fatal(err)
	}
	godot := exec.CommandContext(t.Context(), "godot3-server", "-s", script)
	godot.Dir = t.TempDir() // it writes its logs there
	godot.Env = append(os.Environ(), "HOME="+godot.Dir, "PORT="+port, "WORK_MS="+strconv.Itoa(workMs))
	godot.Stderr = t.Output()
	if err := godot.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = godot.Wait() })
	awaitListener(t, addr)
	return addr
}

// awaitListener sends a byte, which ENet ignores, until the port stops refusing it.
func awaitListener(t *testing.T, addr string) {
	socket, err := net.Dial("udp", addr)
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		_, _ = socket.Write([]byte{0})
		_ = socket.SetReadDeadline(time.Now().Add(200 * time.Millisecond))
		if _, err := socket.Read(make([]byte, 1)); os.IsTimeout(err) {
			return
		}
	}
	t.Fatal("Godot did not start listening")
}

// expect runs bot.js until a report is as wanted. It tries again because a busy machine can spoil any one run.
func expect(t *testing.T, addr string, require []string, wanted func(*reports.Report, string) bool) {
	source, err := scenarios.ReadScript("bot.js")
	if err != nil {
		t.Fatal(err)
	}
	group := scenarios.Group{Count: bots, Script: "bot.js", Source: source}
	scenario := scenarios.Scenario{Addr: addr, Duration: 3 * time.Second, Groups: []scenarios.Group{group}, Require: require}
	for range 5 {
		report, err := botclient.Run(t.Context(), scenario, botclient.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		_ = report.WriteText(&text, false)
		if report.Bots.Joined == bots && wanted(report, text.String()) {
			return
		}
		t.Log(text.String())
	}
	t.Error("no report was as wanted")
}

func TestAHealthyServerPasses(t *testing.T) {
	t.Parallel()
	// The gaps are this machine's. The rates and the acks show that both sides read each other's calls.
	require := []string{"arrival off", "tick.p99 <= 1s", "input_ack.p99 <= 1s"}
	expect(t, startGodot(t, 0), require, func(report *reports.Report, text string) bool {
		return report.Verdict == reports.Pass && !strings.Contains(text, "not reported")
	})
}

func TestASlowedServerFails(t *testing.T) {
	t.Parallel()
	expect(t, startGodot(t, 60), nil, func(report *reports.Report, text string) bool {
		if report.Verdict == reports.Pass {
			t.Fatalf("it passed:\n%s", text)
		}
		return report.Verdict == reports.Fail && report.Rates["tick_rate"].Mean < 17 && strings.Contains(text, "Ticks take too long")
	})
}

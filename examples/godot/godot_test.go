package godot_test

import (
	_ "embed"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/examples/internal/sharedmachine"
	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

const bots = 10

//go:embed bot.js
var script string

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

	server, err := filepath.Abs("server.gd")
	if err != nil {
		t.Fatal(err)
	}
	godot := exec.CommandContext(t.Context(), "godot3-server", "-s", server)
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

// play runs bot.js once, and returns the report and its text.
func play(t *testing.T, addr, source string, require ...string) (*reports.Report, string) {
	return playWith(t, addr, scenarios.Group{Count: bots, Script: "bot.js", Source: source}, require...)
}

func playWith(t *testing.T, addr string, group scenarios.Group, require ...string) (*reports.Report, string) {
	scenario := scenarios.Scenario{
		Addr: addr, Duration: 4 * time.Second, JoinTimeout: 4 * time.Second, Groups: []scenarios.Group{group}, Require: require,
	}
	options := botclient.Options{AllowExec: true, Env: map[string]string{"HOME": t.TempDir()}} // Godot makes folders there
	report, err := botclient.Run(t.Context(), sharedmachine.Relax(scenario, true), options)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	_ = report.WriteText(&text, false)
	return report, strings.Join(strings.Fields(text.String()), " ")
}

func TestAHealthyServerPasses(t *testing.T) {
	t.Parallel()
	report, text := play(t, startGodot(t, 0), script, "tick.p99 <= 500ms")
	if report.Verdict != reports.Pass || report.Bots.Joined != bots || strings.Contains(text, "not reported") {
		t.Errorf("want a PASS, with every measure:\n%s", text)
	}
}

func TestASlowedServerFails(t *testing.T) {
	t.Parallel()
	report, text := play(t, startGodot(t, 80), script)
	if report.Verdict != reports.Fail || report.Rates["tick_rate"].Mean > 14 || !strings.Contains(text, "Ticks take too long") {
		t.Errorf("want a FAIL for ticks of 80 ms:\n%s", text)
	}
}

func TestABotWithoutAnIDIsToldWhatGodotNeeds(t *testing.T) {
	t.Parallel()
	addr := startGodot(t, 0)
	for data, want := range map[string]reports.Verdict{"": reports.Invalid, ", data: 7": reports.Fail} { // with one id for all, one bot plays
		t.Run(string(want), func(t *testing.T) {
			t.Parallel()
			report, text := play(t, addr, strings.Replace(script, ", data: id", data, 1))
			if report.Verdict != want || report.Bots.Joined > 1 || !strings.Contains(text, "Godot does that unless the data option") {
				t.Errorf("want %s, with advice on the data option:\n%s", want, text)
			}
		})
	}
}

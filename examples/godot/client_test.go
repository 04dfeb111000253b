package godot_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// ownClients returns bots that Godot itself plays, from a copy of the client's project with the reporter added.
func ownClients(t *testing.T) scenarios.Group {
	project := t.TempDir()
	if err := os.CopyFS(project, os.DirFS("client")); err != nil {
		t.Fatal(err)
	}
	reporter, err := os.ReadFile("../../cmd/arena/reporters/arena.gd")
	if err == nil {
		err = os.WriteFile(filepath.Join(project, "arena.gd"), reporter, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return scenarios.Group{Count: 4, Exec: "godot3-server --path '" + project + "'"}
}

func TestAHealthyServerPassesWithGodotAsTheClient(t *testing.T) {
	t.Parallel()
	report, text := playWith(t, startGodot(t, 0), ownClients(t), "tick.p99 <= 500ms")
	if report.Verdict != reports.Pass || report.Bots.Joined != 4 || report.Metrics["input_ack"].Count == 0 {
		t.Errorf("want a PASS, with acks:\n%s", text)
	}
}

func TestASlowedServerFailsWithGodotAsTheClient(t *testing.T) {
	t.Parallel()
	report, text := playWith(t, startGodot(t, 80), ownClients(t))
	if report.Verdict != reports.Fail || len(report.Errors) > 0 || report.Rates["tick_rate"].Mean > 14 {
		t.Errorf("want a FAIL for ticks of 80 ms:\n%s", text)
	}
}

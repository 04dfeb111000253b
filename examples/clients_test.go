package examples_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/arena/arena/examples/internal/sharedmachine"
	"github.com/arena/arena/scenarios"
)

func TestOneNodeProcessPlays200Bots(t *testing.T) {
	addr := serve(t, "socketio/server.js", "--port", "0", "--ticks", "80")
	dir := t.TempDir()
	for from, to := range map[string]string{
		"serve.js": "serve.js", "socketio/clients.js": "socketio/clients.js", "socketio/accounts.csv": "socketio/accounts.csv",
		"../cmd/arena/reporters/arena.cjs": "socketio/arena.cjs",
	} {
		text, err := os.ReadFile(from)
		if err := errors.Join(err, os.MkdirAll(filepath.Join(dir, "socketio"), 0o700), os.WriteFile(filepath.Join(dir, to), text, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	packages, err := filepath.Abs("node_modules")
	if err != nil {
		t.Fatal(err)
	}
	group := scenarios.Group{Count: 200, PerProcess: 200, Exec: "node '" + filepath.Join(dir, "socketio/clients.js") + "'"}
	scenario := sharedmachine.Relax(scenarios.Scenario{Addr: addr, Duration: 5 * time.Second, Groups: []scenarios.Group{group}}, true)
	run(t, scenario, map[string]string{"NODE_PATH": packages}).played(200, 150, true)
}

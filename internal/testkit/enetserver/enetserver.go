// Package enetserver has two ENet servers for tests. [Start] builds and runs one on the real libenet, whose modes
// testdata/server.c describes. [Peer] is one in Go, for the fake clock.
package enetserver

import (
	_ "embed"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/arena/arena/internal/testkit/testtool"
)

//go:embed testdata/server.c
var source string

// Server is a running server.
type Server struct {
	Addr  string
	Lines <-chan string // the first 1,000 that it prints after its port
}

// Start runs a server until the test ends.
func Start(t *testing.T, mode string) Server {
	t.Helper()
	testtool.Need(t, "a C compiler with libenet-dev", compiler("#include <enet/enet.h>", "-E").Run() == nil)
	program := filepath.Join(t.TempDir(), "server")
	if output, err := compiler(source, "-o", program, "-lenet").CombinedOutput(); err != nil {
		t.Fatalf("building the ENet server: %v\n%s", err, output)
	}

	lines := testtool.Start(t, program, "0", mode)
	port, ok := <-lines
	if !ok {
		t.Fatal("the ENet server did not start")
	}
	return Server{Addr: "127.0.0.1:" + port, Lines: lines}
}

func compiler(source string, args ...string) *exec.Cmd {
	cmd := exec.Command("cc", append([]string{"-x", "c", "-"}, args...)...)
	cmd.Stdin = strings.NewReader(source)
	return cmd
}

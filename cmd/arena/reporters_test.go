package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/arena/arena/internal/testkit/testtool"
)

// reported is what "arena client" shows of each program in testdata/reporters.
var reported = regexp.MustCompile(`^frame .*
0 waiting
1 joined café 7 finished
1 input 12
1 ticked tick=9007199254740993 ack=12 tickMs=0.750*
0 ticked ack=0
0 ticked
0 record login 41.250*
0 count kills 1
0 fail €{600}€*
0 refused full
1 finished
`)

func TestReporters(t *testing.T) {
	for name, c := range map[string]struct{ language, needs, build, run string }{
		"Mono":          {"csharp", "mcs", "mcs -langversion:6 -warnaserror -out:client.exe client.cs Arena.cs", "mono client.exe"},
		"Unity's names": {"csharp", "mcs", "mcs -define:UNITY_2019_3_OR_NEWER -out:client.exe client.cs unity.cs Arena.cs", "mono client.exe"},
		"g++":           {"cpp", "g++", "g++ -std=c++17 -Wall -Wextra -Wshadow -Werror -fno-exceptions -o client client.cpp", "./client"},
		"Godot":         {"gdscript", "godot3-server", "", "godot3-server -s client.gd"},
		"Node":          {"node", "node", "", "node client.mjs"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.language == "cpp" && runtime.GOOS == "windows" {
				c.build += " -lws2_32" // only Microsoft's compiler reads the header's pragma
			}
			_, err := exec.LookPath(c.needs)
			testtool.Need(t, c.needs, err == nil)
			dir := t.TempDir()
			run := func(words ...string) (string, error) {
				cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir) // Godot writes logs there
				out, err := cmd.CombinedOutput()
				return string(out), err
			}
			reporter := wantCommand(t, exitPass, "ARENA_EVENTS", "client", "--reporter", c.language)
			if err := os.WriteFile(filepath.Join(dir, reporterFiles[c.language]), []byte(reporter), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := os.CopyFS(dir, os.DirFS("testdata/reporters")); err != nil {
				t.Fatal(err)
			}
			if c.build != "" {
				if out, err := run(strings.Fields(c.build)...); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
			}

			if out, err := run(strings.Fields(c.run)...); err != nil || !strings.Contains(out, "active=false") || strings.Contains(out, "SCRIPT ERROR") {
				t.Errorf("without arena: %v\n%s", err, out)
			}

			out, _ := run("arena", "client", "--exec", c.run, "--per-process", "2", "--addr", "game:7", "--tick-rate", "7.5", "--duration", "100ms")
			var events strings.Builder
			for _, event := range regexp.MustCompile(`client 0  event +(.*\n)`).FindAllStringSubmatch(out, -1) {
				events.WriteString(event[1])
			}
			if !reported.MatchString(events.String()) || !strings.Contains(out, "active=true game:7 0 2 7.5") || strings.Contains(out, "cannot use") {
				t.Errorf("under arena:\n%s", out)
			}
		})
	}
}

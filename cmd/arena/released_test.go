package main

// These tests hold today's program to the lists in testdata/released. A release adds lines to those, and none is ever removed.

import (
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/cmd/arena/internal/natsconn"
	"github.com/arena/arena/cmd/arena/internal/run/live"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

func readReleased(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", "released", name))
	if err != nil || len(text) == 0 {
		t.Fatalf("%s is missing or empty: %v", name, err)
	}
	return string(text)
}

func releasedLines(t *testing.T, name string) []string {
	return strings.Split(strings.TrimSpace(readReleased(t, name)), "\n")
}

// wantReleased fails for each line of a released list that today's list lacks.
func wantReleased(t *testing.T, name string, today []string) {
	t.Helper()
	for _, line := range releasedLines(t, name) {
		if !slices.Contains(today, line) {
			t.Errorf("%s: %q was released, and has gone or changed", name, line)
		}
	}
	if t.Failed() {
		t.Logf("today's list:\n%s", strings.Join(today, "\n"))
	}
}

func TestReleasedVerbsAndFlags(t *testing.T) {
	var today []string
	var list func(*cobra.Command)
	list = func(cmd *cobra.Command) {
		cmd.InitDefaultHelpFlag()
		cmd.InitDefaultVersionFlag()
		today = append(today, cmd.CommandPath())
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			line := fmt.Sprintf("%s --%s %s default=%q", cmd.CommandPath(), flag.Name, flag.Value.Type(), flag.DefValue)
			if flag.Shorthand != "" {
				line += " -" + flag.Shorthand
			}
			today = append(today, line)
		})
		for _, verb := range cmd.Commands() {
			list(verb)
		}
	}
	root := (&process{&console.Console{Getenv: os.Getenv}}).rootCommand()
	root.InitDefaultHelpCmd()
	list(root)
	wantReleased(t, "flags.txt", today)
}

func TestReleasedExitCodes(t *testing.T) {
	got := []exitCode{exitPass, exitFail, exitUsage, exitInvalid, exitInterrupted}
	if want := []exitCode{0, 1, 2, 3, 130}; !slices.Equal(got, want) {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestReleasedScenarioNames(t *testing.T) {
	wantReleased(t, "scenarios.txt", scenarios.Names())
}

func TestReleasedEnvironmentVariablesAreRead(t *testing.T) {
	var read []string
	c := &console.Console{Stdout: io.Discard, Stderr: io.Discard, Getenv: func(name string) string {
		read = append(read, name)
		return ""
	}}
	s := startServe(t, "")
	(&process{c}).execute(t.Context(), []string{"bots", "--addr", s.addr, "--count", "1", "--duration", "100ms"})
	if _, err := (natsconn.Options{URL: "nats://not a host"}).Connect(c, "test"); err == nil {
		t.Error("connected to a host that cannot exist")
	}
	wantReleased(t, "environment.txt", read)
}

func get(t *testing.T, url string) (status int, mediaType, body string) {
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	mediaType, _, _ = mime.ParseMediaType(response.Header.Get("Content-Type"))
	return response.StatusCode, mediaType, string(data)
}

func TestReleasedRoutesAndMetrics(t *testing.T) {
	s := startServe(t, "", "--http", "127.0.0.1:0", "--pprof")
	var routes []string
	for _, line := range releasedLines(t, "routes.txt") {
		path := strings.Fields(line)[0]
		status, mediaType, _ := get(t, "http://"+s.http+path)
		routes = append(routes, fmt.Sprint(path, " ", status, " ", mediaType))
	}
	wantReleased(t, "routes.txt", routes)

	_, _, metrics := get(t, "http://"+s.http+"/metrics")
	wantReleased(t, "metrics.txt", metricNames.FindAllString(metrics, -1))
}

var metricNames = regexp.MustCompile(`(?m)^(# TYPE .*|\w+\{.*\})`)

func TestReleasedLiveMetrics(t *testing.T) {
	report, err := reports.ReadFile("../../reports/testdata/format1-networks.json")
	if err != nil {
		t.Fatal(err)
	}
	report.Verdict = "" // the run goes on
	s, err := live.Start("127.0.0.1:0", report)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	_, _, metrics := get(t, s.URL+"metrics")
	wantReleased(t, "live-metrics.txt", metricNames.FindAllString(metrics, -1))
}

func TestReleasedScriptAPI(t *testing.T) {
	s := startServe(t, "", "--http", "127.0.0.1:0")
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
	join := strings.ReplaceAll(fmt.Sprintf("%d", proto.Join{Name: "a"}.Append(nil)), " ", ",")
	script := strings.Replace(readReleased(t, "script-api.js"), "JOIN", join, 1)

	var today []string
	for addr, source := range map[string]string{
		s.addr + "," + s.http + "," + udp.LocalAddr().String(): script,
		s.addr: strings.Replace(script, "function onStart", "function unused", 1),
	} {
		path := filepath.Join(t.TempDir(), "bot.js")
		if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		out := wantCommand(t, exitFail, "that was all", "client", "--addr", addr, "--script", path, "--duration", "1m")
		for _, logged := range regexp.MustCompile(`bot 0: (.*)`).FindAllStringSubmatch(out, -1) {
			today = append(today, logged[1])
		}
	}
	wantReleased(t, "script-api.txt", today)
}

// Package codectest compares the codecs with protobufjs, @msgpack/msgpack and Go's protobuf, and fuzzes them.
package codectest

import (
	"bufio"
	"encoding/hex"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/field"
	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/internal/testkit/testtool"
)

func init() { _ = flag.Set("rapid.seed", "1") }

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// node evaluates an expression in testdata/peer.js.
type node func(t failer, format string, args ...any) string

func startNode(t *testing.T) node {
	_, noNode := exec.LookPath("node")
	_, noModules := os.Stat("testdata/node_modules")
	testtool.Need(t, "Node with testdata/node_modules", noNode == nil && noModules == nil)
	peer := exec.Command("node", "testdata/peer.js")
	peer.Stderr = os.Stderr
	in, _ := peer.StdinPipe()
	out, _ := peer.StdoutPipe()
	if err := peer.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = in.Close(), peer.Wait() })
	answers := bufio.NewReader(out)
	return func(t failer, format string, args ...any) string {
		t.Helper()
		fmt.Fprintf(in, format+"\n", args...)
		answer, err := answers.ReadString('\n')
		if err != nil || strings.HasPrefix(answer, "Node threw") {
			t.Fatalf("%s: %s %v", fmt.Sprintf(format, args...), answer, err)
		}
		return strings.TrimSuffix(answer, "\n")
	}
}

// codec is one of arena's, in a runtime of its own.
type codec struct {
	*lazy.Builder
	decode func([]byte) (goja.Value, error)
	encode func(goja.Value) ([]byte, error)
	fields field.Codec
}

func newBuilder(t testing.TB) *lazy.Builder {
	b := lazy.NewBuilder(goja.New())
	source, err := os.ReadFile("testdata/show.js")
	if err == nil {
		_, err = b.VM.RunString(string(source))
	}
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func (c codec) evaluate(t failer, expression string) goja.Value {
	t.Helper()
	value, err := c.VM.RunString("(" + expression + ")")
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// read decodes hex, and evaluates an expression in which the result is v. It returns the error's text if there is one.
func (c codec) read(t failer, encoded, expression string) string {
	t.Helper()
	data, err := hex.DecodeString(strings.ReplaceAll(encoded, " ", ""))
	if err != nil {
		t.Fatalf("%v", err)
	}
	value, err := c.decode(data)
	if err != nil {
		return err.Error()
	}
	clear(data) // a script may reuse its buffer
	_ = c.VM.Set("v", value)
	return c.evaluate(t, expression).String()
}

// write encodes an expression as hex. It returns the error's text if there is one.
func (c codec) write(t failer, expression string) string {
	t.Helper()
	data, err := c.encode(c.evaluate(t, expression))
	if err != nil {
		return err.Error()
	}
	return hex.EncodeToString(data)
}

func same(t failer, what, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %s\nwant %s", what, got, want)
	}
}

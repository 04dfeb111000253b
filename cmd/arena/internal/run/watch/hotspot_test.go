package watch

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/arena/arena/internal/testkit/testtool"
)

// keeper keeps 20 MB more for each byte that it reads.
const keeper = `class Keeper {
	static java.util.List<byte[]> kept = new java.util.ArrayList<>();

	public static void main(String[] args) throws Exception {
		while (System.in.read() >= 0) {
			kept.add(new byte[20_000_000]);
			System.gc();
			System.out.println();
		}
	}
}`

func TestAJVMsHeapIsReadByItsProcessID(t *testing.T) {
	_, err := exec.LookPath("javac")
	testtool.Need(t, "a JDK", err == nil)
	source := filepath.Join(t.TempDir(), "Keeper.java")
	if err := os.WriteFile(source, []byte(keeper), 0o600); err != nil {
		t.Fatal(err)
	}
	java := exec.CommandContext(t.Context(), "java", "-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch", source) // so its resident memory stays level
	stdin, _ := java.StdinPipe()
	stdout, _ := java.StdoutPipe()
	if err := java.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = stdin.Close(), java.Wait() }()
	tree, err := openTree(t.Context(), int32(java.Process.Pid))
	if err != nil {
		t.Fatal(err)
	}
	answers := bufio.NewScanner(stdout)
	keepMore := func() float64 {
		fmt.Fprint(stdin, "+")
		answers.Scan()
		s, _ := tree.read(t.Context(), known)
		return s.values[slices.IndexFunc(known, func(m metric) bool { return m.name == processOldGeneration })]
	}
	if before, after := keepMore(), keepMore(); after-before < 18e6 || after-before > 24e6 {
		t.Errorf("the old generation went from %v to %v bytes", before, after)
	}
}

func TestPerformanceDataThatIsCutShortHasNoCounter(t *testing.T) {
	data := []byte("\xca\xfe\xc0\xc0" + string(make([]byte, 20)) + "\x20\x00\x00\x00\x01\x00\x00\x00" +
		"\x20\x00\x00\x00\x14\x00\x00\x00\x00\x00\x00\x00J\x00\x00\x00\x18\x00\x00\x00" + "abc\x00" + "\x07\x00\x00\x00\x00\x00\x00\x00")
	for n := range len(data) + 1 {
		if value, found := perfCounter(data[:n], "abc"); found != (n == len(data)) || found && value != 7 {
			t.Errorf("%d bytes: got %v, %v", n, value, found)
		}
	}
}

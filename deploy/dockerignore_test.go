package deploy

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/arena/arena/internal/testkit/testtool"
)

// Go adds "+dirty" to the version if a tracked file is missing, and a coordinator refuses workers of another version.
// Git reads the patterns here. It matches every path that Docker would.
func TestDockerignoreKeepsEveryTrackedFile(t *testing.T) {
	_, err := exec.LookPath("git")
	testtool.Need(t, "Git", err == nil)
	if _, err := os.Stat("../.git"); err != nil {
		t.Skip("this is not a Git checkout")
	}
	git := exec.CommandContext(t.Context(), "git", "ls-files", "--cached", "--ignored", "--exclude-from=.dockerignore")
	git.Dir = ".."
	if dropped, err := git.CombinedOutput(); err != nil || len(dropped) > 0 {
		t.Errorf("the image's build would lack %s (%v)", strings.TrimSpace(string(dropped)), err)
	}
}

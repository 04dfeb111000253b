package subprocess

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func TestABatchFileTakesNoArgumentThatCmdWouldSplit(t *testing.T) {
	batch := filepath.Join(t.TempDir(), "client.bat")
	if err := os.WriteFile(batch, []byte("@exit 0\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Run(t.Context(), Command{Args: []string{batch, "host&ver"}, Output: io.Discard})
	if err == nil || !strings.Contains(err.Error(), "run the program itself") {
		t.Errorf("got %v", err)
	}
}

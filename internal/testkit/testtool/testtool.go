// Package testtool gives tests the outside programs that they need.
package testtool

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// Need skips the test unless the tool was found. Under CI it fails the test instead.
func Need(t *testing.T, tool string, found bool) {
	t.Helper()
	if !found && os.Getenv("CI") != "" {
		t.Fatalf("%s is missing", tool)
	} else if !found {
		t.Skipf("%s is missing", tool)
	}
}

// NeedUDPRefusals skips the test on Windows. Go turns SIO_UDP_CONNRESET off there, so a closed UDP port is only silent.
func NeedUDPRefusals(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Go does not report a closed UDP port on Windows")
	}
}

// Browser returns the context of a headless Chromium, which ends with the test.
func Browser(t *testing.T) context.Context {
	var path string
	for _, name := range []string{"google-chrome", "chromium", "chromium-browser"} {
		path, _ = exec.LookPath(name)
		if path != "" {
			break
		}
	}
	Need(t, "Chromium", path != "")
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(context.Background(), 9*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

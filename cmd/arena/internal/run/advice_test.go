package run

import (
	"fmt"
	"strings"
	"testing"

	"github.com/arena/arena/reports"
)

func TestLateInputsBesideAServerOfItsOwn(t *testing.T) {
	for want, c := range map[string]struct {
		missed string
		late   int64
	}{
		"INVALID [With --serve, the bots and the server share this machine": {"tick.p99", 50},
		"FAIL [The server's fault.] [With --serve":                          {"violations", 50},
		"FAIL [The server's fault.] []":                                     {"tick.p99", 1},
	} {
		report := &reports.Report{
			Verdict: reports.Fail, Diagnosis: []string{"The server's fault."},
			Checks: []reports.Check{{Name: c.missed}}, Generator: reports.Generator{Inputs: 1000, LateInputs: c.late},
		}
		allowForSharedMachine(report)
		if got := fmt.Sprint(report.Verdict, " ", report.Diagnosis, report.Findings); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

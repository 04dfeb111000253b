package run

import (
	"strings"
	"testing"

	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

func TestLateInputsBesideAServerOfItsOwn(t *testing.T) {
	for _, c := range []struct {
		ownServer bool
		late      int64
		says      bool
	}{{true, 50, true}, {false, 50, false}, {true, 0, false}} {
		report := &reports.Report{Verdict: reports.Invalid, Generator: reports.Generator{Inputs: 100, LateInputs: c.late}}
		if got := advice(scenarios.Scenario{}, report, c.ownServer); strings.Contains(strings.Join(got, ""), "share this machine") != c.says {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

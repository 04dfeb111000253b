package botclient_test

import (
	"testing"
	"time"

	"github.com/arena/arena/reports"
)

func TestRareInputsDoNotGetABotClosedAsIdle(t *testing.T) {
	for _, name := range []string{"steady", "match", "mud"} {
		s := builtin(t, name).WithPeak(4)
		s.Duration = 2 * time.Minute
		for i := range s.Groups {
			s.Groups[i].InputRate = 0.08
		}
		if r := (trial{serve: serveArena, scenario: s}).run(t); r.Bots.Dropped > 0 || r.Verdict != reports.Pass {
			t.Errorf("%s:\n%s", name, r)
		}
	}
}

func TestAFloodThatTheScenarioAsksForIsNotBlamedOnTheServer(t *testing.T) {
	s := bots(2, 10*time.Second)
	s.Groups[0].InputRate = 500
	trial{serve: serveArena, scenario: s}.run(t).is(reports.Invalid).says("lower it to 200 or less")
	s.Groups[0].InputRate = 200
	trial{serve: serveArena, scenario: s}.run(t).is(reports.Pass)
}

// Package diagnose says what kind of fault the figures of a failed run point to.
// Where they fit more than one, it names them all.
package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// Explain returns a paragraph for each fault that it can tell, or
// nothing. It does not look at failures that the generator may have caused.
// widespread says whether most rooms that were open at the worst moment did not keep pace.
func Explain(report *reports.Report, widespread bool) []string {
	if report.Verdict != reports.Fail {
		return nil
	}
	e := evidence{
		Report: report, widespread: widespread,
		arrival: report.Metrics[measure.Arrival], tick: report.Metrics[measure.Tick], ack: report.Metrics[measure.InputAck],
		periodMs: 1000 / report.Run.TickRate, gapMs: 1000 / report.Run.StateRate,
	}
	paragraphs := slices.DeleteFunc(append(e.play(), e.queue()), func(s string) bool { return s == "" })
	if len(paragraphs) == 0 {
		return nil
	}
	return paragraphs
}

type evidence struct {
	*reports.Report
	widespread         bool
	arrival, tick, ack reports.Metric
	periodMs           float64 // of a tick
	gapMs              float64 // between two states
}

// paceChecks are the starts of the names of the checks on play.
var paceChecks = []string{"tick_rate", "state_rate", "arrival.", "tick.", "input_ack."}

// play explains what went wrong while bots played: first to whom, and else how.
func (e evidence) play() []string {
	if e.Rates[measure.StateRate].Mean == 0 || !e.failed(paceChecks...) {
		return nil
	}
	if loss := e.loss(); loss != "" && e.lossExplainsLongestGap() {
		return []string{loss}
	} else if loss != "" {
		return []string{loss, cmp.Or(e.badPlayers(), e.badRooms(), e.freeze())}
	}
	if bad := e.badPlayers(); bad != "" {
		return []string{bad}
	}
	// Rooms that come and go all share a fault of the whole server, if it falls in their time.
	if bad := e.badRooms(); bad != "" && !e.widespread && !e.silentTogether() {
		return []string{bad}
	}
	if pace, freeze := e.pace(), e.freeze(); pace+freeze != "" {
		return []string{pace, freeze}
	}
	return []string{cmp.Or(e.badRooms(), e.slowRound())}
}

// missed returns the checks that the server missed whose names have one of the prefixes.
func (e evidence) missed(prefixes ...string) []reports.Check {
	return slices.DeleteFunc(slices.Clone(e.Checks), func(c reports.Check) bool {
		named := slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(c.Name, prefix) })
		return !named || !c.Failed() || c.Doubtful || c.Felt || c.Value == measure.NoSamples
	})
}

func (e evidence) failed(prefixes ...string) bool { return len(e.missed(prefixes...)) > 0 }

// queue explains bots that did not get to play, or not soon enough.
func (e evidence) queue() string {
	wait := e.Metrics[measure.Wait]
	if !e.failed(measure.Played, "wait.") || wait.Count == 0 {
		return ""
	}
	return fmt.Sprintf("Players are kept waiting: up to %s, from %s, in a queue or a lobby. Look at what starts a match.",
		display.Ms(wait.MaxMs), display.MomentS(wait.MaxAtS))
}

func perSecond(rate float64) string { return display.Number(rate) + "/s" }

func during(s *reports.Stretch) string {
	return fmt.Sprintf("from %s to %s", display.MomentS(s.FromS), display.MomentS(s.ToS))
}
